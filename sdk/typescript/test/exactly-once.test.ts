import assert from "node:assert/strict";
import { request } from "node:http";
import { startBide } from "./support/bide.js";
import { effects } from "./support/connection.js";
import { testOnBoth } from "./support/databases.js";
import { eventually, kill, serve } from "./support/harness.js";
import { forkReceiver } from "./support/inbox.js";

const OCCURRENCES = Number(process.env.BIDE_TEST_OCCURRENCES ?? 500);
const KILLS = 2 + Math.floor(OCCURRENCES / 1000);
const PATIENCE_MS = 150_000;

testOnBoth(
  "with answers dropped and the receiver killed, every effect happens exactly once",
  async (t, db) => {
    const { client } = await startBide(t, "serve");
    let requests = 0;
    const proxy = await serve(t, (incoming, outgoing) => {
      const drop = ++requests % 7 === 0;
      const onward = request(
        receiver.url,
        { method: incoming.method, headers: incoming.headers },
        (answer) => {
          answer.resume();
          if (drop) outgoing.destroy();
          else outgoing.writeHead(answer.statusCode ?? 500).end();
        },
      );
      // A 500 rather than a 502, to keep the endpoint's breaker out of it.
      incoming.pipe(onward.on("error", () => outgoing.headersSent || outgoing.writeHead(500).end()));
    });
    const { endpoint, signingSecret = "" } = await client.endpoints.create({
      url: proxy,
      retry: { initialSeconds: 1, maxSeconds: 1 },
    });
    const plan = { address: db.address, secret: signingSecret };
    let receiver = await forkReceiver(t, plan);

    const expected: string[] = [];
    async function schedule(total: number) {
      while (expected.length < total) {
        const items = Array(Math.min(total - expected.length, 1000)).fill({
          endpoint: endpoint.id,
          delaySeconds: 0,
        });
        const { results } = await client.schedules.batch({ items });
        expected.push(...results.map((result) => result.occurrence?.id ?? assert.fail(result.error?.detail)));
      }
    }
    const done = async () => Number((await db.sql("SELECT count(*) AS n FROM effects"))[0]?.n);

    for (let round = 1; round <= KILLS; round++) {
      const before = await done();
      await schedule(Math.ceil((OCCURRENCES * round) / KILLS));
      await eventually("the receiver is at work", async () => (await done()) > before);
      await kill(receiver.child);
      receiver = await forkReceiver(t, plan);
    }

    const settled = async () =>
      (await client.schedules.list({ status: "active", limit: 500 })).items.length === 0;
    await eventually("every schedule is completed", settled, PATIENCE_MS);
    for (const id of expected.slice(0, 5)) {
      await client.occurrences.redeliver(id);
      expected.push(`${id}-r1`);
    }
    const idle = async () =>
      (await db.sql("SELECT 1 FROM bide_inbox WHERE state <> 'succeeded'")).length === 0;
    await eventually(
      "all work is done",
      async () => (await done()) >= expected.length && idle(),
      PATIENCE_MS,
    );
    assert.deepEqual(await effects(db), expected.sort());
    assert.ok(requests > expected.length);
  },
);
