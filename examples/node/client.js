// Calls a running server: node client.js [TARGET]
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

/** @import { ProtoGrpcType } from "./types/solver.js" */
/** @import { SolveResponse__Output } from "./types/mulgame/v1/SolveResponse.js" */
/** @import { SolveStreamResponse__Output } from "./types/mulgame/v1/SolveStreamResponse.js" */

const QUERIES = 1_000_000;

const proto = fileURLToPath(new URL("../../proto/mulgame/v1/solver.proto", import.meta.url));
// 64-bit fields must be strings: a JavaScript number loses digits above 2^53.
const definition = protoLoader.loadSync(proto, { longs: String, enums: String, defaults: true });
/** @type {unknown} */
const loaded = grpc.loadPackageDefinition(definition);
const { SolverService } = /** @type {ProtoGrpcType} */ (loaded).mulgame.v1;
const serviceConfig = readFileSync(new URL("../../deploy/service-config.json", import.meta.url), "utf8");
const client = new SolverService(process.argv[2] ?? "127.0.0.1:50051", grpc.credentials.createInsecure(), {
  "grpc.service_config": serviceConfig,
});

/** @type {SolveResponse__Output} */
const { verdict } = await new Promise((resolve, reject) => {
  const query = { game: /** @type {const} */ ("GAME_REACH"), target: "1000" };
  client.solve({ query }, (error, response) => (response ? resolve(response) : reject(error)));
});
console.log(`reach 1000: ${verdict?.outcome}, best move ${verdict?.bestMove}`);

const call = client.solveStream();

/** Writes only as fast as the server reads. Target 0 is invalid. */
async function write() {
  for (let target = 0; target < QUERIES; target++) {
    const id = String(target);
    if (!call.write({ query: { game: "GAME_EXACT", target: id }, id })) {
      await once(call, "drain");
    }
  }
  call.end();
}

/** @param {AsyncIterable<SolveStreamResponse__Output>} responses */
async function read(responses) {
  let answered = 0;
  let wins = 0;
  for await (const response of responses) {
    answered++;
    if (response.error) {
      // One query failed, and the stream goes on.
      console.log(`query ${response.id} failed: ${response.error.reason}`);
    } else if (response.verdict?.outcome === "OUTCOME_FIRST_PLAYER_WINS") {
      wins++;
    }
  }
  console.log(`${answered} queries answered; the first player wins ${wins}`);
}

await Promise.all([write(), read(call)]);
client.close();
