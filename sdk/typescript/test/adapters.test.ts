import assert from "node:assert/strict";
import type { RequestListener } from "node:http";
import { test } from "node:test";
import { fakeCallback, type Inbox } from "@bide/api-client";
import { sqliteStore } from "@bide/api-client/sqlite";
import Database from "better-sqlite3";
import express from "express";
import { newDatabase } from "./support/databases.js";
import { secret, serve } from "./support/harness.js";
import { openTestInbox } from "./support/inbox.js";

const keepRaw = express.json({
  limit: "2mb",
  verify: (request, _, rawBody) => Object.assign(request, { rawBody }),
});

const routes: [string, (inbox: Inbox) => RequestListener][] = [
  ["node:http", (inbox) => inbox.node],
  ["Express, before the JSON parser", (inbox) => express().post("/", inbox.node).use(express.json())],
  [
    "Express, after express.raw",
    (inbox) => express().post("/", express.raw({ type: "*/*", limit: "2mb" }), inbox.node),
  ],
  ["Express, after a parser that keeps rawBody", (inbox) => express().use(keepRaw).post("/", inbox.node)],
];

for (const [name, route] of routes) {
  test(`${name} receives callbacks`, async (t) => {
    const { inbox, reaches, ran } = await openTestInbox(t, await newDatabase(t, "SQLite"));
    const url = await serve(t, route(inbox));
    assert.equal((await fetch(url, fakeCallback({ secret: "other" }))).status, 401);
    assert.equal((await fetch(url, fakeCallback({ secret, data: "x".repeat(1 << 20) }))).status, 413);
    assert.equal(
      (await fetch(url, fakeCallback({ secret, data: ["日本"], bodyMode: "direct" }))).status,
      204,
    );
    await reaches("succeeded");
    assert.deepEqual(
      ran.map(({ data, occurrenceId }) => [data, occurrenceId]),
      [[["日本"], undefined]],
    );
  });
}

test("a body that was already parsed gets an error that says how to fix the route", async (t) => {
  const { inbox, logs } = await openTestInbox(t, await newDatabase(t, "SQLite"));
  const url = await serve(t, express().use(express.json()).post("/", inbox.node));
  const used = new Request(url, fakeCallback({ secret }));
  await used.json();
  for (const response of [await fetch(url, fakeCallback({ secret })), await inbox.fetch(used)]) {
    assert.equal(response.status, 500);
    assert.match(await response.text(), /before express\.json\(\)/);
  }
  assert.equal(logs.length, 2);
});

test("an id that a database would refuse does not fail the batch it would join", async (t) => {
  const { send, deliver } = await openTestInbox(t, await newDatabase(t, "SQLite"), {
    idPath: "occurrenceId",
  });
  const { body, headers } = fakeCallback({ secret, data: { occurrenceId: "a\0b" }, bodyMode: "direct" });
  const [bad, good] = await Promise.all([send({ method: "POST", body, headers }), deliver("occ_1")]);
  assert.deepEqual([bad.status, good], [400, 204]);
});

test("a secret that was read from a file works", async (t) => {
  const { deliver } = await openTestInbox(t, await newDatabase(t, "SQLite"), { secrets: `${secret}\r\n` });
  assert.equal(await deliver("occ_1"), 204);
});

const mistakes: [string, object, RegExp][] = [
  ["an unset secret", { secrets: undefined }, /secret is empty/],
  ["no store", { store: undefined }, /store must be/],
  ["no handler", { handle: undefined }, /exactly one/],
  ["two handlers", { handle() {}, handleTx() {} }, /exactly one/],
  ["an async transaction on SQLite", { async handleTx() {} }, /cannot be async/],
  ["a handler that would never run", { acceptOnly: true, handle() {} }, /acceptOnly runs nothing/],
  ["a JSONPath", { idPath: "$.id" }, /joined by dots/],
  ["a misspelt option", { idempotant: true }, /no option called idempotant/],
  ["no concurrency", { concurrency: 0 }, /concurrency must be/],
  ["a table name that is not a plain one", { table: "my inbox" }, /table must be/],
];

for (const [name, options, message] of mistakes) {
  test(`set-up error: ${name}`, async (t) => {
    await assert.rejects(openTestInbox(t, await newDatabase(t, "SQLite"), options), {
      name: "SetupError",
      message,
    });
  });
}

test("set-up error: a database that SQLite would throw away", () => {
  for (const name of [undefined, "", ":memory:"]) {
    assert.throws(() => sqliteStore(new Database(name)), /must be a file/);
  }
});
