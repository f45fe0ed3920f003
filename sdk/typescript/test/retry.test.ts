import assert from "node:assert/strict";
import type { ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import { inspect } from "node:util";
import { BideClient, type ClientOptions } from "@bide/api-client";
import { serve } from "./support/harness.js";

type Reply = (response: ServerResponse) => unknown;

const apiKey = "bide_not-to-be-shown";
const drop: Reply = (response) => response.destroy();
const hang: Reply = () => {};
const cut: Reply = (response) => response.writeHead(201).write("{", () => response.destroy());
const page =
  (status: number): Reply =>
  (response) =>
    response.writeHead(status, { Location: "/" }).end("<html>");
const refuse =
  (status: number, code: string, wait = "0"): Reply =>
  (response) =>
    response.writeHead(status, { "Retry-After": wait }).end(JSON.stringify({ status, code, detail: "No." }));
const limited = refuse(429, "rate_limited");
const unavailable = refuse(503, "service_unavailable");

/** A client of a server that gives these replies in turn, and then succeeds. */
async function scripted(t: TestContext, replies: Reply[], options?: Partial<ClientOptions>) {
  const seen: { key: unknown; body: string }[] = [];
  const baseUrl = await serve(t, async (request, response) => {
    const count = seen.push({ key: request.headers["idempotency-key"], body: await text(request) });
    (replies[count - 1] ?? (() => response.end("{}")))(response);
  });
  return { seen, client: new BideClient({ baseUrl, apiKey, retryDelayMs: 1, ...options }) };
}

const body = { endpoint: "ep_1", delaySeconds: 1 };
const create = (client: BideClient) => client.schedules.create(body);
const run = (client: BideClient) => client.schedules.run("sch_1");

const rows: [string, (client: BideClient) => Promise<unknown>, Reply[], number, string?][] = [
  ["a create outlasts every passing failure", create, [drop, cut, limited, unavailable, page(502)], 6],
  ["a create gives up in the end", create, Array(9).fill(drop), 6, "no_answer"],
  ["a create is not repeated after a bug", create, [refuse(500, "internal")], 1, "internal"],
  ["a create is not repeated after a refusal", create, [refuse(409, "name_taken")], 1, "name_taken"],
  [
    "a long Retry-After is left to the caller",
    create,
    [refuse(429, "rate_limited", "3600")],
    1,
    "rate_limited",
  ],
  ["a redirect is not followed", create, [page(302)], 1, "unexpected_response"],
  ["someone else's 200 is not a success", create, [page(200)], 1, "unexpected_response"],
  [
    "an endpoint's create is repeated",
    (client) => client.endpoints.create({ url: "https://example.com" }),
    [drop],
    2,
  ],
  ["a read is repeated", (client) => client.schedules.read("sch_1"), [drop, unavailable], 3],
  ["a batch of creates is repeated", (client) => client.schedules.batch({ items: [body] }), [drop], 2],
  ["so is an upsert", (client) => client.schedules.batch({ items: [body], upsert: true }), [drop], 2],
  ["another write is not repeated after no answer", run, [drop], 1, "no_answer"],
  ["another write is not repeated after a 503", run, [unavailable], 1, "service_unavailable"],
  ["another write is repeated when it was turned away", run, [limited], 2],
];

for (const [name, call, replies, requests, code] of rows) {
  test(name, async (t) => {
    const { client, seen } = await scripted(t, replies);
    if (code) await assert.rejects(call(client), { name: "BideError", code });
    else await call(client);
    assert.deepEqual(seen, Array(requests).fill(seen[0]));
  });
}

test("each create has a key of its own, which a failure hands back", async (t) => {
  const { client, seen } = await scripted(t, [drop], { maxRetries: 0 });
  const error = await create(client).catch((thrown) => thrown);
  await create(client);
  assert.equal(error.idempotencyKey, seen[0]?.key);
  assert.notEqual(seen[0]?.key, seen[1]?.key);
  assert.ok(!inspect([error, client], { depth: 9, showHidden: true }).includes(apiKey));
});

test("a batch that failed can be repeated with the key that it hands back", async (t) => {
  const { client, seen } = await scripted(t, [drop], { maxRetries: 0 });
  const { idempotencyKey } = await client.schedules.batch({ items: [body, body] }).catch((thrown) => thrown);
  await client.schedules.batch({ items: [body, body] }, { idempotencyKey });
  assert.deepEqual(seen[1], seen[0]);
  assert.ok(seen[0]?.body.includes(`"${idempotencyKey}:1"`));
});

test("a try that hangs ends as no answer", async (t) => {
  const { client } = await scripted(t, [hang], { timeoutMs: 20 });
  await assert.rejects(run(client), { code: "no_answer", message: /within 20 ms/ });
});

test("Retry-After is waited for, until the caller's signal ends the wait", async (t) => {
  const { client, seen } = await scripted(t, [refuse(429, "rate_limited", "50")]);
  await assert.rejects(client.schedules.create(body, { signal: AbortSignal.timeout(200) }), {
    name: "TimeoutError",
  });
  assert.ok(seen.length <= 1);
});

test("an empty page with a cursor does not end a list", async (t) => {
  const pages = [
    { items: [], nextCursor: "a" },
    { items: [{ id: "sch_1" }], nextCursor: null },
  ];
  const { client } = await scripted(
    t,
    pages.map((each) => (response) => response.end(JSON.stringify(each))),
  );
  assert.deepEqual((await client.schedules.all().next()).value, { id: "sch_1" });
});

test("an id that would reach another route is refused unsent", async (t) => {
  const { client, seen } = await scripted(t, []);
  for (const id of ["", "..", undefined])
    await assert.rejects(client.schedules.read(id as string), /id must be/);
  assert.deepEqual(seen, []);
});

for (const [name, options, message] of [
  ["an unset key", { apiKey: undefined }, /apiKey is empty/],
  ["a key with a line break in it", { apiKey: "bide_a\nb" }, /malformed/],
  ["an address without a scheme", { apiKey, baseUrl: "localhost:7420" }, /must start with http/],
  ["a misspelt option", { apiKey, baseURL: "http://127.0.0.1:1" }, /no option called baseURL/],
] as const) {
  test(`set-up error: ${name}`, () =>
    assert.throws(() => new BideClient({ ...options }), { name: "SetupError", message }));
}

test("a bulk filter with an undefined member is not sent", async (t) => {
  const { client, seen } = await scripted(t, []);
  const refusal = { name: "TypeError", message: /filter\.endpoint is undefined/ };
  const endpoint = undefined;
  const body = { action: "cancel", filter: { status: "active", endpoint } } as const;
  await assert.rejects(client.schedules.bulk(body), refusal);
  await assert.rejects(client.requestDetailed("schedules.bulk", { body }), refusal);
  const filter = JSON.parse('{"status":"active","endpoint":null}');
  await assert.rejects(client.schedules.bulk({ action: "cancel", filter }), /filter\.endpoint is null/);
  await assert.rejects(
    client.occurrences.bulk({ action: "cancel", filter: { state: "due", endpoint } }),
    refusal,
  );
  assert.equal(seen.length, 0);
});
