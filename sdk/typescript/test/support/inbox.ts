import { fork } from "node:child_process";
import { once } from "node:events";
import type { TestContext } from "node:test";
import {
  type Callback,
  type FakeCallbackOptions,
  fakeCallback,
  type InboxOptions,
  openInbox,
  type RunState,
} from "@bide/api-client";
import type { Connection } from "./connection.js";
import { defer, eventually, kill, secret } from "./harness.js";
import type { ReceiverPlan } from "./receiver-process.js";

/** Opens an inbox that by default only notes what it runs. */
export async function openTestInbox(t: TestContext, db: Connection, options: Partial<InboxOptions> = {}) {
  const ran: Callback[] = [];
  const logs: string[] = [];
  const ownHandler = options.transactionalHandler || options.mode === "store-only";
  const inbox = await openInbox({
    store: db.store,
    secret,
    retryDelayMs: 10,
    logger: { error: (line) => logs.push(line) },
    ...(!ownHandler && { handler: (callback) => ran.push(callback) }),
    ...options,
  });
  defer(t, () => inbox.stop({ timeoutMs: 1000 }));
  const send = (init: RequestInit) => inbox.fetch(new Request("http://127.0.0.1/", init));
  const keys = async (state: RunState) => (await inbox.list({ state, limit: 1e6 })).map((run) => run.runKey);
  return {
    inbox,
    ran,
    logs,
    send,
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
