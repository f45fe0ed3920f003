import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../../../..", import.meta.url));
export const secret = "whsec_dGVzdC1vbmx5LXNlY3JldA==";

const root = mkdtempSync(join(tmpdir(), "bide-ts-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

export const scratch = () => mkdtempSync(join(root, "t"));

/** The skip option for a test that needs a program. In CI a missing one is a failure. */
export function skipUnless(found: unknown, program: string): string | false {
  if (found) return false;
  if (process.env.CI) throw new Error(`${program} is not installed, and CI skips nothing.`);
  return `${program} is not installed`;
}

const cleanups = new WeakMap<TestContext, (() => unknown)[]>();

/** Like t.after, but last in, first out: an inbox must stop before its database closes. */
export function defer(t: TestContext, cleanup: () => unknown) {
  const stack = cleanups.get(t) ?? [];
  if (stack.unshift(cleanup) > 1) return;
  cleanups.set(t, stack);
  t.after(async () => {
    for (const each of stack) await each();
  });
}

export async function eventually(what: string, holds: () => unknown, timeoutMs = 20_000) {
  const deadline = Date.now() + timeoutMs;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`Still waiting until ${what}.`);
    await sleep(10);
  }
}

/** A promise that the test resolves by calling `open`. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** Serves on loopback until the test ends, and returns the URL. */
export async function serve(t: TestContext, listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  defer(t, () => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export async function kill(child: ChildProcess, signal: NodeJS.Signals = "SIGKILL") {
  if (child.kill(signal)) await once(child, "exit");
}
