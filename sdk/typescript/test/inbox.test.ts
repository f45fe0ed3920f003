import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fakeCallback, InterruptedError, PermanentError, RawJson } from "@bide/api-client";
import type { PoolClient } from "pg";
import { effects } from "./support/connection.js";
import { newDatabase, reconnect, skipPostgres, testOnBoth } from "./support/databases.js";
import { eventually, gate, secret } from "./support/harness.js";
import { forkReceiver, openTestInbox } from "./support/inbox.js";

const numbered = (count: number) => Array.from({ length: count }, (_, n) => `occ_${n}`).sort();

testOnBoth("a handler gets exact data, and only the key outlives success", async (t, db) => {
  const { deliver, reaches, ran } = await openTestInbox(t, db);
  const rawData = '{"id":9007199254740993,"price":1.50,"who":"Zoë\\u0000"}';
  assert.equal(await deliver("occ_1", { data: new RawJson(rawData), scheduleName: "nightly" }), 204);
  await reaches("succeeded");
  assert.equal(ran[0]?.rawData, rawData);
  assert.deepEqual(ran[0]?.data, { id: 9007199254740993n, price: 1.5, who: "Zoë\0" });
  assert.equal(ran[0]?.scheduleName, "nightly");
  assert.deepEqual(await db.sql("SELECT body FROM bide_inbox"), [{ body: null }]);
});

testOnBoth("concurrent duplicates on inboxes that share a table run once", async (t, db) => {
  const inboxes = await Promise.all([1, 2, 3].map(() => openTestInbox(t, reconnect(t, db.address))));
  const keys = numbered(300);
  const statuses = await Promise.all(
    inboxes.flatMap(({ deliver }, n) => (n % 2 ? keys.toReversed() : keys).map((key) => deliver(key))),
  );
  assert.deepEqual(new Set(statuses), new Set([204]));
  await inboxes[0]?.reaches("succeeded", keys.length);
  assert.deepEqual(inboxes.flatMap(({ ran }) => ran.map((callback) => callback.runKey)).sort(), keys);
});

testOnBoth("callbacks that arrive together share a commit, and wait for a worker", async (t, db) => {
  const intake = await openTestInbox(t, db, { acceptOnly: true });
  const query = t.mock.method(db.store, "query");
  await Promise.all(numbered(100).map((key) => intake.deliver(key)));
  assert.equal(query.mock.callCount(), 1);
  await intake.inbox.close();
  const { deliver, reaches, ran } = await openTestInbox(t, reconnect(t, db.address));
  assert.equal(await deliver("occ_1"), 204);
  await reaches("succeeded", 100);
  assert.equal(ran.length, 100);
});

testOnBoth("stopping waits for the handlers at work, and starts no more", async (t, db) => {
  const { open, opened } = gate();
  const { inbox, deliver, reaches, keys } = await openTestInbox(t, db, {
    concurrency: 2,
    handle: () => opened,
  });
  for (const key of numbered(5)) assert.equal(await deliver(key), 204);
  await reaches("running", 2);
  const stopped = inbox.close();
  assert.equal(await deliver("occ_late"), 503);
  open();
  await stopped;
  assert.equal((await keys("succeeded")).length, 2);
  assert.equal((await keys("pending")).length, 3);
});

testOnBoth("failures roll back, are retried, and then are parked until someone retries", async (t, db) => {
  let broken = true;
  const { inbox, deliver, reaches, runs, logs } = await openTestInbox(t, db, {
    maxAttempts: 3,
    handleTx: ({ runKey }, tx) =>
      db.effect(tx, runKey, () => {
        if (broken) throw new Error("no\nstock\0");
      }),
  });
  await deliver("occ_1");
  await reaches("failed");
  assert.equal(await deliver("occ_1"), 204);
  const [run] = await runs();
  assert.deepEqual([run?.runKey, run?.attempts, run?.lastError], ["occ_1", 3, "no\nstock"]);
  assert.deepEqual(await effects(db), []);
  assert.match(
    logs.at(-1) ?? "",
    /^a run is parked .* run=occ_1 state=failed attempts=3 error="no\\nstock"$/,
  );

  broken = false;
  await inbox.retry("occ_1");
  await reaches("succeeded");
  await assert.rejects(inbox.retry("occ_1"), /state is succeeded/);
  await assert.rejects(inbox.retry("occ_2"), /no run with that key/);
  assert.deepEqual(await effects(db), ["occ_1"]);
});

for (const { name, idempotent, state, runs } of [
  { name: "a handler that is cut off is parked", idempotent: false, state: "interrupted", runs: 0 },
  { name: "an idempotent handler that is cut off runs again", idempotent: true, state: "succeeded", runs: 1 },
] as const) {
  testOnBoth(name, async (t, db) => {
    const first = await openTestInbox(t, db, {
      idempotent,
      leaseMs: 100,
      handle: ({ signal }) => sleep(60_000, null, { signal }),
    });
    await first.deliver("occ_1");
    await first.reaches("running");
    await first.inbox.close({ timeoutMs: 0 });
    const second = await openTestInbox(t, db, { idempotent: true, leaseMs: 1000 });
    await second.reaches(state);
    assert.equal(second.ran.length, runs);
    assert.match([...first.logs, ...second.logs].join(), /run=occ_1 .*aborted/);
  });
}

testOnBoth("a list leaves out what its loop parks again", async (t, db) => {
  const verdicts = [new PermanentError("no"), new InterruptedError("perhaps")];
  const { inbox, deliver, reaches } = await openTestInbox(t, db, {
    handle: () => Promise.reject(verdicts.shift()),
  });
  await deliver("occ_1");
  await reaches("failed");
  let listed = 0;
  for await (const run of inbox.list("failed", "interrupted")) {
    assert.equal(++listed, 1);
    await inbox.retry(run.runKey);
    await reaches("interrupted");
  }
  assert.equal(listed, 1);
  await db.sql("UPDATE bide_inbox SET state_at = state_at + 86400000");
  for await (const _ of inbox.list("interrupted")) listed++;
  assert.equal(listed, 2, "a run that was parked before the clock was set back");
});

testOnBoth("a handler at work keeps renewing its lease", async (t, db) => {
  const { open, opened } = gate();
  const { deliver, reaches } = await openTestInbox(t, db, { leaseMs: 600, handle: () => opened });
  await deliver("occ_1");
  await reaches("running");
  const leaseEnd = async () => Number((await db.sql("SELECT state_at FROM bide_inbox"))[0]?.state_at);
  const first = await leaseEnd();
  await eventually("the lease is renewed", async () => (await leaseEnd()) > first);
  open();
  await reaches("succeeded");
});

testOnBoth("a transactional handler whose process is killed has its effect once", async (t, db) => {
  const { child, url } = await forkReceiver(t, { address: db.address, secret, crash: true });
  const died = once(child, "exit");
  await fetch(url, fakeCallback({ secret, occurrenceId: "occ_1" })).catch(() => {});
  await died;
  const { reaches, runs } = await openTestInbox(t, db, {
    leaseMs: 300,
    handleTx: ({ runKey }, tx) => db.effect(tx, runKey),
  });
  await reaches("succeeded");
  assert.deepEqual(await effects(db), ["occ_1"]);
  assert.equal((await runs("succeeded"))[0]?.attempts, 2);
});

testOnBoth("a failing store answers 503, and loses no outcome", async (t, db) => {
  const { open, opened } = gate();
  const { deliver, reaches, logs } = await openTestInbox(t, db, { leaseMs: 300, handle: () => opened });
  await deliver("occ_1");
  await reaches("running");
  await db.sql("ALTER TABLE bide_inbox RENAME TO away");
  assert.equal(await deliver("occ_2"), 503);
  open();
  await eventually("recording fails", () => logs.some((line) => line.includes("could not record")));
  await db.sql("ALTER TABLE away RENAME TO bide_inbox");
  assert.equal(await deliver("occ_2"), 204);
  await reaches("succeeded", 2);
});

testOnBoth("keys are forgotten after 30 days, and parked runs never", async (t, db) => {
  const { deliver } = await openTestInbox(t, db, { acceptOnly: true });
  for (const [key, state, days] of [
    ["old", "succeeded", 31],
    ["recent", "succeeded", 29],
    ["parked", "failed", 400],
  ] as const) {
    await deliver(key);
    const at = Date.now() - days * 86_400_000;
    await db.sql(`UPDATE bide_inbox SET state = '${state}', state_at = ${at} WHERE run_key = '${key}'`);
  }
  const { reaches, keys } = await openTestInbox(t, db);
  await reaches("succeeded", 1);
  assert.deepEqual([await keys("succeeded"), await keys("failed")], [["recent"], ["parked"]]);
});

testOnBoth("an inbox in another format is refused", async (t, db) => {
  await openTestInbox(t, db, { acceptOnly: true });
  await db.sql("UPDATE bide_inbox_format SET version = 2");
  await assert.rejects(openTestInbox(t, db), { name: "SetupError", message: /has format 2/ });
});

testOnBoth(
  "inline, the sender retries until the work is done, and then it is not done again",
  async (t, db) => {
    const { open, opened } = gate();
    const { deliver, send, reaches, keys, runs } = await openTestInbox(t, db, {
      inline: true,
      maxAttempts: 1,
      handle: ({ runAttempt }) => (runAttempt === 1 ? Promise.reject(new Error("not yet")) : opened),
    });
    assert.equal(await deliver("occ_1"), 500);
    assert.deepEqual(await keys("pending"), ["occ_1"]);
    const working = deliver("occ_1");
    await reaches("running");
    const impatient = { ...fakeCallback({ secret, occurrenceId: "occ_1" }), signal: AbortSignal.abort() };
    const patient = deliver("occ_1");
    assert.equal((await send(impatient)).status, 503);
    open();
    assert.deepEqual([await working, await patient], [204, 204]);
    assert.equal((await runs("succeeded"))[0]?.attempts, 2);
  },
);

testOnBoth("inline, a run that is cut off is parked, and retry runs it at once", async (t, db) => {
  const { open, opened } = gate();
  const frozen = await openTestInbox(t, db, { inline: true, leaseMs: 100, handle: () => opened });
  void frozen.deliver("occ_1");
  await frozen.reaches("running");
  await db.sql("UPDATE bide_inbox SET claim = 9007199254740993"); // Its process renews it no more.
  const { inbox, deliver, ran } = await openTestInbox(t, db, { inline: true, leaseMs: 100 });
  assert.equal(await deliver("occ_1"), 204);
  assert.equal(ran.length, 0);
  await inbox.retry("occ_1");
  assert.equal(ran.length, 1);
  open();
});

for (const [name, mishap] of [
  ["a swallowed SQL error is not a success", "SELECT 1/0"],
  ["a connection lost in a handler is survived", "SELECT pg_terminate_backend(pg_backend_pid())"],
] as const) {
  test(`PostgreSQL: ${name}`, { skip: skipPostgres }, async (t) => {
    const db = await newDatabase(t, "PostgreSQL");
    const { deliver, reaches, logs } = await openTestInbox(t, db, {
      handleTx: ({ runKey, runAttempt }, tx) =>
        db.effect(tx, runKey, () => runAttempt === 1 && (tx as PoolClient).query(mishap).catch(() => {})),
    });
    await deliver("occ_1");
    await reaches("succeeded");
    assert.deepEqual(await effects(db), ["occ_1"]);
    assert.match(logs.join(), /tried again: run=occ_1 state=pending attempts=1/);
  });
}

test("PostgreSQL: commits are durable on a database tuned otherwise", { skip: skipPostgres }, async (t) => {
  const { address } = await newDatabase(t, "PostgreSQL");
  const db = reconnect(t, `${address}%20-csynchronous_commit%3Doff`);
  const sql = "SHOW synchronous_commit";
  assert.deepEqual(await db.sql(sql), [{ synchronous_commit: "off" }]);
  assert.deepEqual(await db.store.query({ sql, params: [] }), [{ synchronous_commit: "on" }]);
});

test("SQLite: commits are durable, and never join the application's transaction", async (t) => {
  const db = await newDatabase(t, "SQLite");
  const { deliver } = await openTestInbox(t, db);
  assert.deepEqual(await db.sql("PRAGMA synchronous"), [{ synchronous: 2 }]);
  await db.sql("BEGIN");
  assert.equal(await deliver("occ_1"), 503);
  await db.sql("ROLLBACK");
});

test("SQLite: a transactional handler that returns a promise is parked, not repeated", async (t) => {
  const { deliver, reaches, logs } = await openTestInbox(t, await newDatabase(t, "SQLite"), {
    handleTx: () => Promise.resolve(),
  });
  await deliver("occ_1");
  await reaches("failed");
  assert.match(logs.join(), /without awaiting/);
});
