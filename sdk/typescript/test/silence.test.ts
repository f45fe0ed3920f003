// These wait out the inbox's real limit, so they run side by side.
import assert from "node:assert/strict";
import { describe, type TestContext, test } from "node:test";
import type { InboxOptions } from "@bide/api-client";
import { postgresStore } from "@bide/api-client/postgres";
import pg from "pg";
import { newDatabase, skipPostgres } from "./support/databases.js";
import { defer, eventually } from "./support/harness.js";
import { openTestInbox } from "./support/inbox.js";

/** Opens an inbox on a pool of one connection, and takes that connection. */
async function setUp(t: TestContext, options: Partial<InboxOptions>) {
  const db = await newDatabase(t, "PostgreSQL");
  const pool = new pg.Pool({ connectionString: db.address, max: 1 });
  defer(t, () => pool.end());
  const inbox = await openTestInbox(t, db, { ...options, store: postgresStore(pool) });
  const client = await pool.connect();
  const silence = () => {
    client.connection.stream.cork();
    client.release();
  };
  return { ...inbox, db, client, silence };
}

describe("PostgreSQL", { skip: skipPostgres, concurrency: true, timeout: 60_000 }, () => {
  test("intake answers 503 on a silent connection, and goes on with another", async (t) => {
    const { deliver, silence, client, logs } = await setUp(t, { acceptOnly: true });
    silence();
    assert.equal(await deliver("occ_1"), 503);
    assert.match(logs.join(), /did not answer/);
    assert.equal(await deliver("occ_1"), 204);
    assert.ok(client.connection.stream.destroyed);
  });

  test("intake answers 503 while the pool has no connection to give", async (t) => {
    const { deliver, client } = await setUp(t, { acceptOnly: true });
    assert.equal(await deliver("occ_1"), 503);
    client.release();
    assert.equal(await deliver("occ_1"), 204);
  });

  test("the worker outlasts a silent connection", async (t) => {
    const { db, silence } = await setUp(t, {});
    silence();
    const intake = await openTestInbox(t, db, { acceptOnly: true });
    await intake.deliver("occ_1");
    await eventually("the run succeeds", async () => (await intake.keys("succeeded")).length, 50_000);
  });
});
