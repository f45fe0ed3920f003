import { execFileSync, spawn } from "node:child_process";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { BideClient } from "@bide/api-client";
import { defer, eventually, freePort, kill, repository, scratch } from "./harness.js";

const apiKey = `bide_${"0123456789abcdef".repeat(3)}`;

/** Returns $BIDE_BIN, after building the server if that is unset. */
export function bideBinary(): string {
  if (!process.env.BIDE_BIN) {
    const binary = join(scratch(), "bide");
    execFileSync("go", ["build", "-o", binary, "./cmd/bide"], { cwd: repository, stdio: "inherit" });
    process.env.BIDE_BIN = binary;
  }
  return process.env.BIDE_BIN;
}

/** Runs a real server until the test ends. */
export async function startBide(t: TestContext, command: "dev" | "serve" = "dev") {
  const binary = bideBinary();
  const address = `127.0.0.1:${await freePort()}`;
  const flags = command === "serve" ? ["--allow-destinations", "127.0.0.0/8"] : [];
  const server = spawn(binary, [command, "--data", scratch(), "--listen", address, ...flags], {
    env: { BIDE_BOOTSTRAP_KEY: apiKey },
    stdio: ["ignore", "ignore", "pipe"],
  });
  defer(t, () => kill(server));
  let log = "";
  server.stderr.on("data", (chunk) => {
    log += chunk;
  });
  const baseUrl = `http://${address}`;
  await eventually("the server is ready", async () => {
    if (server.exitCode !== null) throw new Error(`bide ${command} exited: ${log}`);
    return (await fetch(`${baseUrl}/readyz`).catch(() => undefined))?.ok;
  });
  return { baseUrl, apiKey, client: new BideClient({ baseUrl, apiKey }) };
}
