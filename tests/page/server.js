// Runs `mulgame serve` on free loopback ports.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const BINARY = process.env.BINARY ?? join(import.meta.dirname, "../../target/debug/mulgame");

export const TOKEN = "0123456789abcdef0123456789abcdef";

/** @param {{ flags?: string[], wantsToken?: boolean, address?: string }} options */
export async function startServer({ flags = [], wantsToken, address = "127.0.0.1:0" } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "mulgame-"));
  writeFileSync(join(folder, "tokens"), TOKEN);
  const access = wantsToken ? ["--token-file", join(folder, "tokens")] : [];
  const listen = ["--listen", "127.0.0.1:0", "--http-listen", address, "--log-format", "json"];
  const child = spawn(BINARY, ["serve", ...listen, ...access, ...flags], { env: {} });
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };

  let log = "";
  for await (const line of createInterface(child.stderr)) {
    log += `${line}\n`;
    const [, bound] = /"address":"(.*?)"/.exec(line) ?? [];
    if (line.includes("serving HTTP")) return { address: bound, url: `http://${bound}`, stop };
  }
  await stop();
  throw new Error(`the server did not start:\n${log}`);
}
