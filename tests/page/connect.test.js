// Calls the server with Connect's own client, in each encoding and each version of HTTP.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";

import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";

import { Game, Outcome, SolverService } from "./generated/mulgame/v1/solver_pb.js";
import { TOKEN, startServer } from "./server.js";

const server = await startServer({ wantsToken: true });
after(server.stop);

const authorized = { headers: { authorization: `Bearer ${TOKEN}` } };

/**
 * @param {Promise<unknown>} call
 * @param {Code} code
 * @param {string} reason
 */
function assertFails(call, code, reason) {
  return assert.rejects(call, (error) => {
    assert.ok(error instanceof ConnectError);
    assert.equal(error.code, code);
    assert.match(error.rawMessage, new RegExp(`^${reason}: `));
    const [detail] = error.details;
    assert.ok("type" in detail && detail.type === "google.rpc.ErrorInfo");
    assert.ok(Buffer.from(detail.value).includes(reason));
    return true;
  });
}

for (const httpVersion of /** @type {const} */ (["1.1", "2"])) {
  for (const useBinaryFormat of [false, true]) {
    describe(`HTTP/${httpVersion}, ${useBinaryFormat ? "protobuf" : "JSON"}`, () => {
      const transport = createConnectTransport({
        baseUrl: server.url,
        httpVersion,
        useBinaryFormat,
      });
      const client = createClient(SolverService, transport);

      test("Solve", async () => {
        const query = { game: Game.REACH, target: "18", details: { grundy: true } };
        const { verdict } = await client.solve({ query }, authorized);
        assert.deepEqual(
          [verdict?.outcome, verdict?.plies, verdict?.bestMove, verdict?.grundy],
          [Outcome.SECOND_PLAYER_WINS, 2, "2", 0],
        );
      });

      test("BatchSolve", async () => {
        const prime = 2n ** 64n - 59n;
        const request = { game: Game.EXACT, targets: [prime, 0n, 24n], bestMoves: true };
        const { outcomes, bestMoves, errors } = await client.batchSolve(request, authorized);
        assert.deepEqual(outcomes, [Outcome.FIRST_PLAYER_WINS, Outcome.UNSPECIFIED, Outcome.TIE]);
        assert.deepEqual(bestMoves, [prime, 0n, 3n]);
        assert.equal(errors[1].reason, "INVALID_TARGET");
      });

      test("Survey", async () => {
        const counts = await client.survey({ game: Game.EXACT, maxTarget: "1000" }, authorized);
        const { firstPlayerWins, secondPlayerWins, ties } = counts;
        assert.deepEqual([firstPlayerWins, secondPlayerWins, ties], ["293", "315", "392"]);
      });

      test("Factor, with a large response", async () => {
        const targets = Array.from({ length: 5000 }, (_, index) => `${1_000_000 + index}`);
        const { factorizations } = await client.factor({ targets }, authorized);
        const products = factorizations.map(({ factors }) =>
          factors.reduce((product, { prime, exponent }) => product * Number(prime) ** exponent, 1),
        );
        assert.deepEqual(products.map(String), targets);
      });

      test("GetStats", async () => {
        assert.ok((await client.getStats({}, authorized)).verdicts > 0n);
      });

      test("errors keep their code, reason and details", async () => {
        const query = { game: Game.REACH, target: "x" };
        await assertFails(
          client.solve({ query }, authorized),
          Code.InvalidArgument,
          "INVALID_TARGET",
        );
        await assertFails(client.solve({ query }), Code.Unauthenticated, "UNAUTHENTICATED");
        const huge = { query: { ...query, target: "1".repeat(3 << 20) } };
        await assertFails(
          client.solve(huge, authorized),
          Code.ResourceExhausted,
          "MESSAGE_TOO_LARGE",
        );
      });
    });
  }
}
