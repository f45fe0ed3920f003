import type { Pool, PoolClient } from "pg";
import { SetupError } from "../errors.js";
import { EscapedTransaction, type Statement, type Store } from "./store.js";

// Under a stricter default, renewing a lease would abort a handler's transaction. A database tuned with
// synchronous_commit=off would acknowledge callbacks that a crash then loses. bide.open ends with the transaction.
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL bide.open = on;
  SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`;

// Short of a sender's usual 30 seconds, so that it hears the 503.
const TIMEOUT_MS = 15_000;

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
      await bounded(pool, (client) =>
        client.query(`SELECT pg_advisory_xact_lock(hashtext('${table}')); ${sql}`),
      );
    },
    query: (statement) => bounded(pool, (client) => rows(client, statement)),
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

/** A transaction of the inbox's own. Others queue behind it, so it may not wait for ever on a silent connection. */
async function bounded<T>(pool: Pool, work: (client: PoolClient) => Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_, reject) => {
    timer = setTimeout(
      () => reject(new Error(`PostgreSQL did not answer within ${TIMEOUT_MS} ms`)),
      TIMEOUT_MS,
    );
  });
  try {
    return await transaction(pool, work, expiry);
  } finally {
    clearTimeout(timer);
  }
}

/** Commits unless `work` throws or returns nothing. It gives up, and destroys its client, if `expiry` rejects. */
async function transaction<T>(
  pool: Pool,
  work: (client: PoolClient) => Promise<T>,
  expiry?: Promise<never>,
): Promise<T> {
  const inTime = <Result>(step: Promise<Result>) => (expiry ? Promise.race([expiry, step]) : step);
  const connecting = pool.connect();
  const client = await inTime(connecting).catch((error: unknown) => {
    connecting.then((late) => late.release(), ignore);
    throw error;
  });
  let broken = false;
  client.on("error", ignore);
  try {
    await inTime(client.query(BEGIN));
    const result = await inTime(work(client));
    await inTime(client.query(result ? "COMMIT" : "ROLLBACK"));
    return result;
  } catch (error) {
    await inTime(client.query("ROLLBACK")).catch(() => {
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
