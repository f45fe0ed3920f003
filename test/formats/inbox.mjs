// The TypeScript inbox as a program, for inbox_test.go. It comes in on standard input, in
// sdk/typescript, so that it finds that package's sources and dependencies.
import { createServer } from "node:http";
import Database from "better-sqlite3";
import pg from "pg";
import { InterruptedError, openInbox, PermanentError } from "./src/index.ts";
import { postgresStore } from "./src/receiver/postgres.ts";
import { sqliteStore } from "./src/receiver/sqlite.ts";

const { ADDRESS, SECRET, PORT, HANDLER, RETENTION_MS } = process.env;
const inbox = await openInbox({
  store: ADDRESS.startsWith("postgres:")
    ? postgresStore(new pg.Pool({ connectionString: ADDRESS }))
    : sqliteStore(new Database(ADDRESS)),
  secrets: SECRET,
  concurrency: 1,
  leaseMs: 2000,
  retentionMs: Number(RETENTION_MS),
  // The test does the work, and its status says how that ended.
  async handle({ runKey, rawData }) {
    const { status } = await fetch(`${HANDLER}/${runKey}`, { method: "POST", body: rawData });
    if (status === 410) throw new PermanentError("as told");
    if (status === 504) throw new InterruptedError("as told");
  },
});
createServer(inbox.node).listen(Number(PORT), "127.0.0.1");
