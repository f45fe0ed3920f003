import type { Pool, PoolClient } from "pg";
import { SetupError } from "../errors.js";
import { EscapedTransaction, type Statement, type Store } from "./store.js";

// Under a stricter default, renewing a lease would abort a handler's transaction. A database tuned with
// synchronous_commit=off would acknowledge callbacks that a crash then loses. bide.open ends with the transaction.
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL bide.open = on;
  SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`;

/** Keeps an inbox in your PostgreSQL database. The pool stays yours to end, after the inbox. */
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
      bytes: "bytea",
      now: "(extract(epoch FROM statement_timestamp()) * 1000)::bigint",
      skipLocked: "FOR UPDATE SKIP LOCKED",
    },
    synchronous: false,
    async define(table, sql) {
      await transaction(pool, (client) =>
        client.query(`SELECT pg_advisory_xact_lock(hashtext('${table}')); ${sql}`),
      );
    },
    query: (statement) => transaction(pool, (client) => rows(client, statement)),
    async transact(work, mark) {
      await transaction(pool, async (client) => {
        await work(client);
        // After an error that the handler swallowed, this fails too.
        const { rowCount } = await client.query("SELECT WHERE current_setting('bide.open', true) = 'on'");
        if (rowCount === 0) throw new EscapedTransaction();
        return (await rows(client, mark))[0];
      });
    },
  };
}

async function rows<Row>(client: PoolClient, { sql, params }: Statement): Promise<Row[]> {
  let position = 0;
  const numbered = sql.replaceAll("?", () => `$${++position}`);
  return (await client.query(numbered, params)).rows;
}

/** Commits unless `work` throws or returns nothing. */
async function transaction<T>(pool: Pool, work: (client: PoolClient) => Promise<T>): Promise<T> {
  const client = await pool.connect();
  let broken = false;
  client.on("error", ignore);
  try {
    await client.query(BEGIN);
    const result = await work(client);
    await client.query(result ? "COMMIT" : "ROLLBACK");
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
