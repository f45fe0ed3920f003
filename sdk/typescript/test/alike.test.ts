// What the Go package's tests ask of it, asked of this inbox, and one table shared with `bide inbox`.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { InterruptedError, PermanentError } from "@bide/api-client";
import type { Database } from "better-sqlite3";
import type { PoolClient } from "pg";
import { bideBinary } from "./support/bide.js";
import { effects } from "./support/connection.js";
import { newDatabase, reconnect, skipPostgres, testOnBoth } from "./support/databases.js";
import { defer, gate, kill, scratch, secret } from "./support/harness.js";
import { openTestInbox } from "./support/inbox.js";

for (const { name, error, idempotent, state, attempts } of [
  {
    name: "a permanent failure is not retried",
    error: new PermanentError("no"),
    state: "failed",
    attempts: 1,
  },
  {
    name: "work that may have happened is not repeated",
    error: new InterruptedError("no"),
    state: "interrupted",
    attempts: 1,
  },
  {
    name: "work that may have happened is repeated if idempotent",
    error: new InterruptedError("no"),
    idempotent: true,
    state: "failed",
    attempts: 2,
  },
] as const) {
  testOnBoth(name, async (t, db) => {
    const { deliver, reaches, runs } = await openTestInbox(t, db, {
      idempotent,
      maxAttempts: 2,
      handle: () => Promise.reject(error),
    });
    await deliver("occ_1");
    await reaches(state);
    assert.deepEqual(
      (await runs()).map((run) => [run.attempts, run.lastError]),
      [[attempts, "no"]],
    );
  });
}

testOnBoth("a handler that ends its transaction is not repeated", async (t, db) => {
  const { deliver, reaches, runs } = await openTestInbox(t, db, {
    handleTx: (_, tx) =>
      db.store.synchronous ? (tx as Database).exec("ROLLBACK") : (tx as PoolClient).query("ROLLBACK"),
  });
  await deliver("occ_1");
  await reaches("failed");
  assert.match((await runs())[0]?.lastError ?? "", /must leave open/);
});

testOnBoth(
  "inline, a parked run is answered 204 and waits for retry, which reports its failure",
  async (t, db) => {
    let calls = 0;
    const { inbox, deliver } = await openTestInbox(t, db, {
      inline: true,
      handle: () => Promise.reject(new PermanentError(`call ${++calls}`)),
    });
    assert.deepEqual([await deliver("occ_1"), await deliver("occ_1")], [204, 204]);
    await assert.rejects(inbox.retry("occ_1"), /call 2/);
  },
);

testOnBoth("list pages through runs that share a moment", async (t, db) => {
  const { deliver, runs } = await openTestInbox(t, db, { acceptOnly: true });
  await Promise.all(Array.from({ length: 600 }, (_, n) => deliver(`occ_${n}`)));
  const keys = (await runs()).map((run) => run.runKey);
  assert.deepEqual([keys.length, new Set(keys).size], [600, 600]);
});

test("PostgreSQL: transactions that overlap have one effect, and hold up no duplicate", {
  skip: skipPostgres,
}, async (t) => {
  const db = await newDatabase(t, "PostgreSQL");
  const [entered, leave] = [gate(), gate()];
  const slow = await openTestInbox(t, db, {
    concurrency: 1,
    leaseMs: 3_600_000,
    handleTx: ({ runKey }, tx) =>
      db.effect(tx, runKey, () => {
        entered.open();
        return leave.opened;
      }),
  });
  await slow.deliver("occ_1");
  await entered.opened;
  assert.equal(await slow.deliver("occ_1"), 204);
  await db.sql("UPDATE bide_inbox SET state_at = 0");
  const quick = await openTestInbox(t, db, { handleTx: ({ runKey }, tx) => db.effect(tx, runKey) });
  await quick.reaches("succeeded");
  leave.open();
  await slow.inbox.close();
  assert.deepEqual(await effects(db), ["occ_1"]);
});

test("bide inbox works on the table that this package made, and the other way round", async (t) => {
  const dir = scratch();
  const db = reconnect(t, join(dir, "inbox.db"));
  const intake = await openTestInbox(t, db, { acceptOnly: true });
  await intake.deliver("occ_1", { data: "naïve" });
  const sidecar = spawn(
    bideBinary(),
    [
      "inbox",
      "serve",
      "--data",
      dir,
      "--listen",
      "127.0.0.1:0",
      "--max-attempts",
      "1",
      "--",
      process.execPath,
      "-e",
      "process.exit(3)",
    ],
    { env: { BIDE_SIGNING_SECRET: secret }, stdio: "ignore" },
  );
  defer(t, () => kill(sidecar));
  await intake.reaches("failed");
  await kill(sidecar);

  const bide = (...args: string[]) => promisify(execFile)(bideBinary(), ["inbox", ...args, "--data", dir]);
  const listed = JSON.parse((await bide("list", "--json")).stdout).items;
  assert.deepEqual(listed, JSON.parse(JSON.stringify(await intake.runs())));
  await bide("retry", "occ_1");
  const { reaches, ran } = await openTestInbox(t, db);
  await reaches("succeeded");
  assert.deepEqual(
    ran.map(({ runKey, data }) => [runKey, data]),
    [["occ_1", "naïve"]],
  );
});
