import { fork } from "node:child_process";
import { once } from "node:events";
import type { TestContext } from "node:test";
import {
  type Callback,
  type FakeCallbackOptions,
  fakeCallback,
  type InboxOptions,
  openInbox,
  type Run,
  type RunState,
} from "@bide/api-client";
import type { Connection } from "./connection.js";
import { defer, eventually, kill, secret } from "./harness.js";
import type { ReceiverPlan } from "./receiver-process.js";

/** Opens an inbox that by default only notes what it runs. */
export async function openTestInbox(t: TestContext, db: Connection, options: Partial<InboxOptions> = {}) {
  const ran: Callback[] = [];
  const logs: string[] = [];
  const ownHandler = options.handleTx || options.acceptOnly;
  const inbox = await openInbox({
    store: db.store,
    secrets: secret,
    backoffMs: 10,
    logger: { warn: (line) => logs.push(line), error: (line) => logs.push(line) },
    ...(!ownHandler && { handle: (callback) => ran.push(callback) }),
    ...options,
  });
  defer(t, () => inbox.close({ timeoutMs: 1000 }));
  const send = (init: RequestInit) => inbox.fetch(new Request("http://127.0.0.1/", init));
  const runs = async (...states: RunState[]) => {
    const all: Run[] = [];
    for await (const run of inbox.list(...states)) all.push(run);
    return all;
  };
  const keys = async (state: RunState) => (await runs(state)).map((run) => run.runKey);
  return {
    inbox,
    ran,
    logs,
    send,
    runs,
    keys,
    deliver: async (occurrenceId: string, fields: Partial<FakeCallbackOptions> = {}) =>
      (await send(fakeCallback({ secret, occurrenceId, ...fields }))).status,
    reaches: (state: RunState, count = 1) =>
      eventually(`${count} runs are ${state}`, async () => (await keys(state)).length === count),
  };
}

/** Starts a receiver in a process of its own, for the test to kill. */
export async function forkReceiver(t: TestContext, plan: ReceiverPlan) {
  const child = fork(new URL("receiver-process.ts", import.meta.url), [JSON.stringify(plan)]);
  defer(t, () => kill(child));
  const [port] = await once(child, "message");
  return { child, url: `http://127.0.0.1:${port}` };
}
