import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import { BideClient, BideError, RawJson, verifyDelivery } from "@bide/api-client";
import { startBide } from "./support/bide.js";
import { eventually, repository, serve } from "./support/harness.js";

async function setUp(t: TestContext, status = 204) {
  const bide = await startBide(t);
  const calls: { body: string; headers: NodeJS.Dict<string | string[]> }[] = [];
  const url = await serve(t, async (request, response) => {
    calls.push({ body: await text(request), headers: request.headers });
    response.writeHead(status).end();
  });
  const { endpoint } = await bide.client.endpoints.create({ url });
  const advance = (advanceSeconds: number) => bide.client.clock.advance({ advanceSeconds });
  return {
    ...bide,
    calls,
    url,
    advance,
    endpoint: endpoint.id,
    later: { endpoint: endpoint.id, delaySeconds: 3600 },
  };
}

async function all<T>(items: AsyncIterable<T>) {
  const found: T[] = [];
  for await (const item of items) found.push(item);
  return found;
}

test("every operation in openapi.json is a method that calls its route", async () => {
  const { paths } = JSON.parse(readFileSync(`${repository}/openapi.json`, "utf8"));
  let sent = "";
  const client = new BideClient({
    apiKey: "bide_test",
    async fetch(url, init) {
      sent = `${init?.method?.toLowerCase()} ${new URL(String(url)).pathname}`;
      return Response.json({});
    },
  });
  for (const [path, methods] of Object.entries<Record<string, { operationId: string }>>(paths)) {
    for (const [method, { operationId }] of Object.entries(methods)) {
      const [noun = "", verb = ""] = operationId.split(".");
      const group = Reflect.get(client, noun);
      const call = group?.[verb];
      assert.equal(typeof call, "function", `${operationId} is missing from the client`);
      const route = path.replace(/\{\w+\}/g, "x");
      await call.call(group, route === path ? {} : "x", {});
      assert.equal(sent, `${method} ${route}`);
    }
  }
});

test("a create whose answer is lost makes one schedule, and a replay says so", async (t) => {
  const { baseUrl, apiKey, later } = await setUp(t);
  let lost = 0;
  const client = new BideClient({
    baseUrl: `${baseUrl}/`,
    apiKey: `${apiKey}\n`,
    retryDelayMs: 1,
    fetch: (url, init) =>
      fetch(url, init).then((answer) => (lost++ < 2 ? Promise.reject(new Error("lost")) : answer)),
  });
  await client.schedules.batch({ items: [later, later] });
  lost = 0;
  await client.schedules.create(later);
  assert.equal((await client.schedules.list()).items.length, 3);

  const request = { body: later, idempotencyKey: "order-17-reminder" };
  const first = await client.requestDetailed("schedules.create", request);
  const again = await client.requestDetailed("schedules.create", request);
  assert.deepEqual(
    [first.status, first.headers.get("ETag"), first.headers.get("Idempotency-Replayed")],
    [201, '"1"', null],
  );
  assert.equal(again.headers.get("Idempotency-Replayed"), "true");
  assert.equal(again.body.schedule.id, first.body.schedule.id);
  await assert.rejects(
    client.schedules.create({ ...later, data: 1 }, { idempotencyKey: request.idempotencyKey }),
    { code: "idempotency_mismatch" },
  );
});

test("a refusal has its code, its fields and its request id", async (t) => {
  const { client, endpoint } = await setUp(t);
  const error = await client.schedules.create({ endpoint, delaySeconds: -1 }).catch((thrown) => thrown);
  assert.ok(error instanceof BideError);
  assert.deepEqual(
    [error.status, error.code, error.errors[0]?.location],
    [400, "invalid_request", "body.delaySeconds"],
  );
  assert.ok(error.requestId);
});

test("conditional writes hold, and concurrent changes are all kept", async (t) => {
  const { client, later, endpoint } = await setUp(t);
  const { id } = (await client.schedules.create({ ...later, data: 0 })).schedule;
  await Promise.all(
    [1, 2, 3, 4, 5].map(() => client.schedules.modify(id, ({ data }) => ({ data: Number(data) + 1 }))),
  );
  const { schedule } = await client.schedules.modify(id, () => undefined);
  assert.deepEqual([schedule.data, schedule.version], [5, 6]);
  await assert.rejects(client.schedules.pause(id, { ifMatch: 5 }), { code: "version_conflict" });
  assert.equal((await client.schedules.pause(id, { ifMatch: '"6"' })).schedule.status, "paused");
  assert.equal((await client.schedules.resume(id, { ifMatch: 7 })).schedule.status, "active");

  await Promise.all(
    ["a", "b"].map((key) =>
      client.endpoints.modify(endpoint, ({ labels }) => ({ labels: { ...labels, [key]: "1" } })),
    ),
  );
  assert.deepEqual((await client.endpoints.read(endpoint)).endpoint.labels, { a: "1", b: "1" });
});

test("big integers and raw JSON survive a create, a change and the callback", async (t) => {
  const { client, later, calls, advance } = await setUp(t);
  const { schedule } = await client.schedules.create({ ...later, data: { id: 9007199254740993n } });
  assert.deepEqual(schedule.data, { id: 9007199254740993n });
  await client.schedules.modify(schedule.id, ({ data }) => ({ data: [data, new RawJson("1.50")] }));
  await advance(3600);
  assert.match(calls[0]?.body ?? "", /"data":\[\{"id":9007199254740993\},1\.50\]/);
});

test("schedules are put, listed, counted, cancelled and erased", async (t) => {
  const { client, later, endpoint } = await setUp(t);
  const name = "reports/日本 100%?";
  const { schedule } = await client.schedules.put(name, { endpoint, cron: "0 9 * * *", maxRuns: 3 });
  assert.equal((await client.schedules.list({ name })).items[0]?.id, schedule.id);
  assert.equal((await client.schedules.update(schedule.id, { name: null })).schedule.name, null);
  assert.equal((await client.schedules.preview({ cron: "@daily", count: 2 })).next.length, 2);

  const labels = { team: "a", tier: "b" };
  await client.schedules.batch({
    items: [...Array(5).fill({ ...later, labels }), { ...later, labels: { team: "a" } }],
  });
  const label = ["team:a", "tier:b"];
  assert.equal((await all(client.schedules.all({ label, limit: 2 }))).length, 5);
  assert.equal((await client.schedules.bulk({ action: "cancel", filter: { label } })).changed, 5);
  assert.ok((await client.forecast.read()).buckets.some((bucket) => bucket.count > 0));

  await client.schedules.cancel(schedule.id);
  assert.equal(await client.schedules.delete(schedule.id), undefined);
  await assert.rejects(client.schedules.read(schedule.id), { code: "not_found" });
});

test("history is read, and redelivered", async (t) => {
  const { client, later, endpoint, advance } = await setUp(t, 410);
  const { id } = (await client.schedules.create(later)).occurrence;
  await advance(3600);
  assert.equal((await client.occurrences.redeliver(id, { redelivery: 1 })).occurrence.redelivery, 1);
  await advance(1);
  const failed = await all(client.occurrences.all({ state: "terminal_failed" }));
  assert.deepEqual(
    failed.map((occurrence) => occurrence.id),
    [id],
  );
  const attempts = await all(client.attempts.all(id, { limit: 1 }));
  assert.deepEqual(
    attempts.map((attempt) => attempt.redelivery),
    [1, 0],
  );
  assert.equal((await client.attempts.feed({ endpoint })).items.length, 2);
  assert.equal((await client.stats.read()).backlog.due, 0);
});

test("a rotated secret signs an endpoint test", async (t) => {
  const { client, endpoint, calls } = await setUp(t);
  const { signingSecret } = await client.endpoints.rotateSecret(endpoint);
  assert.equal((await client.endpoints.test(endpoint)).attempt.outcome, "succeeded");
  assert.ok(verifyDelivery(calls[0]?.body ?? "", calls[0]?.headers["waiver-signature"], signingSecret));
  await client.endpoints.delete(endpoint);
  assert.deepEqual(await all(client.endpoints.all()), []);
});

test("a key works in its own environment until it is revoked", async (t) => {
  const { client, baseUrl, endpoint } = await setUp(t);
  const { environment } = await client.environments.create({
    organization: "acme",
    project: "shop",
    name: "test",
  });
  assert.equal((await all(client.environments.all({ limit: 1 }))).length, 2);
  const { key, token } = await client.keys.create({
    name: "ci",
    scopes: ["admin"],
    environment: environment.id,
  });
  const tenant = new BideClient({ baseUrl, apiKey: token });
  await assert.rejects(tenant.endpoints.read(endpoint), { code: "not_found" });
  await client.keys.revoke(key.id);
  await assert.rejects(tenant.endpoints.list(), { code: "unauthenticated" });
});

test("long work is acknowledged by its URL", async (t) => {
  const { client, endpoint, calls } = await setUp(t, 202);
  await client.endpoints.update(endpoint, { ackTimeoutSeconds: 600 });
  const { id } = (await client.schedules.create({ endpoint, delaySeconds: 0 })).occurrence;
  await eventually("the callback has come", () => calls[0]);
  await client.attempts.acknowledge(String(calls[0]?.headers["bide-ack-url"]), { outcome: "succeeded" });
  assert.equal((await client.occurrences.read(id)).occurrence.state, "succeeded");
});
