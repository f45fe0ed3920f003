import { SetupError } from "../errors.js";
import type { Store } from "./store.js";

const FORMAT = 1;

/** Creates an inbox's tables if they are missing. Their layout is that of the Go package `receiver`. */
export async function migrate(store: Store, table: string): Promise<void> {
  // Reading first lets a role that may not create tables use those that exist.
  const read = () =>
    store.query<{ version: number }>({
      sql: `SELECT max(version) AS version FROM ${table}_format`,
      params: [],
    });
  const [format] = await read().catch(async () => {
    // state_at is when a pending run is due, when a running one's lease ends, and when any other reached its state.
    await store.define(
      table,
      `CREATE TABLE IF NOT EXISTS ${table}_format (version integer PRIMARY KEY);
       INSERT INTO ${table}_format VALUES (${FORMAT}) ON CONFLICT DO NOTHING;
       CREATE TABLE IF NOT EXISTS ${table} (
         run_key     text    NOT NULL PRIMARY KEY,
         delivery_id text    UNIQUE,
         received_at bigint  NOT NULL,
         state       text    NOT NULL DEFAULT 'pending',
         state_at    bigint  NOT NULL,
         attempts    integer NOT NULL DEFAULT 0,
         claim       bigint,
         repeatable  boolean,
         last_error  text,
         body        ${store.dialect.bytes});
       CREATE INDEX IF NOT EXISTS ${table}_by_state ON ${table} (state, state_at)`,
    );
    return read();
  });
  if (Number(format?.version) !== FORMAT) {
    throw new SetupError(
      `The table ${table} has format ${format?.version}, and this @bide/api-client reads format ${FORMAT}: upgrade it.`,
    );
  }
}
