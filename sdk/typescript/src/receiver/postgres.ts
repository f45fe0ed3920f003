import type { Pool, PoolClient } from "pg";
import { SetupError } from "../errors.js";
import type { Statement, Store } from "./store.js";

// A database tuned with synchronous_commit=off would acknowledge callbacks that a crash then loses.
const DURABLY =
  "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'";
const BEGIN_OWN = "BEGIN ISOLATION LEVEL READ COMMITTED";
const SCHEMA_LOCK = Buffer.from("bide").readInt32BE();

/** Keeps an inbox in your PostgreSQL database. The pool stays yours to end, after the inbox has stopped. */
export function postgresStore(pool: Pool): Store<PoolClient, unknown> {
  if (typeof pool?.totalCount !== "number") {
    throw new SetupError(
      "postgresStore takes a pg.Pool, since each transaction needs a connection of its own.",
    );
  }
  // Unheard, the error from an idle connection ends the process when the database restarts.
  if (pool.listenerCount("error") === 0) pool.on("error", ignore);

  return {
    dialect: {
      bytes: "BYTEA",
      now: "(extract(epoch FROM now()) * 1000)::bigint",
      skipLocked: "FOR UPDATE SKIP LOCKED",
    },
    synchronous: false,
    async define(sql) {
      await transaction(pool, BEGIN_OWN, (client) =>
        client.query(`SELECT pg_advisory_xact_lock(${SCHEMA_LOCK}); ${sql}`),
      );
    },
    query: (statement) => transaction(pool, BEGIN_OWN, (client) => rows(client, statement)),
    transact: (guard, work) =>
      transaction(pool, "BEGIN", async (client) => {
        if ((await rows(client, guard)).length > 0) await work(client);
      }),
  };
}

async function rows<Row>(client: PoolClient, { sql, params }: Statement): Promise<Row[]> {
  let position = 0;
  const numbered = sql.replaceAll("?", () => `$${++position}`);
  return (await client.query(numbered, params)).rows;
}

async function transaction<T>(
  pool: Pool,
  begin: string,
  work: (client: PoolClient) => Promise<T>,
): Promise<T> {
  const client = await pool.connect();
  let broken = false;
  client.on("error", ignore);
  try {
    await client.query(`${begin}; ${DURABLY}`);
    const result = await work(client);
    // After an error that the handler swallowed, COMMIT succeeds but rolls back.
    if ((await client.query("COMMIT")).command !== "COMMIT") {
      throw new Error("A statement in the handler failed, so its transaction was rolled back.");
    }
    return result;
  } catch (error) {
    await client.query("ROLLBACK").catch(() => {
      broken = true;
    });
    throw error;
  } finally {
    client.off("error", ignore);
    client.release(broken);
  }
}

// The query in progress, or the next one, reports the same failure.
function ignore(): void {}
