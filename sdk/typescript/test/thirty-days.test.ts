import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { openInbox } from "@bide/api-client";
import { sqliteStore } from "@bide/api-client/sqlite";
import Database from "better-sqlite3";
import { startBide } from "./support/bide.js";
import { scratch, serve } from "./support/harness.js";

const DAY = 86_400;

test("a reminder arrives after 30 days, and not before", async (t) => {
  const { client } = await startBide(t, "dev");
  const url = await serve(t, (request, response) => inbox.node(request, response));
  const { endpoint, signingSecret } = await client.endpoints.create({ url });

  const reminded: unknown[] = [];
  const inbox = await openInbox({
    store: sqliteStore(new Database(join(scratch(), "inbox.db"))),
    secrets: signingSecret,
    inline: true, // Works before it answers, so the work is done when the clock stops.
    handle: ({ data }) => reminded.push(data),
  });

  await client.schedules.create({ endpoint: endpoint.id, delaySeconds: 30 * DAY, data: { user: 17 } });

  await client.clock.advance({ advanceSeconds: 29 * DAY });
  assert.deepEqual(reminded, []);

  await client.clock.advance({ advanceSeconds: DAY });
  assert.deepEqual(reminded, [{ user: 17 }]);
});
