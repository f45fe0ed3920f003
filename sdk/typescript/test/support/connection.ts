import type { Store } from "@bide/api-client";
import { postgresStore } from "@bide/api-client/postgres";
import { sqliteStore } from "@bide/api-client/sqlite";
import Database from "better-sqlite3";
import pg from "pg";

/** Either database, as an application would use it. */
export interface Connection {
  address: string;
  store: Store;
  sql(text: string): Promise<Record<string, unknown>[]>;
  /** Records an effect in a handler's transaction, and then calls `next` in it. */
  effect(tx: unknown, runKey: string, next?: () => unknown): unknown;
  close(): unknown;
}

export function connect(address: string): Connection {
  if (address.startsWith("postgres:")) {
    const pool = new pg.Pool({ connectionString: address });
    return {
      address,
      store: postgresStore(pool),
      sql: async (text) => (await pool.query(text)).rows,
      effect: (tx: pg.PoolClient, runKey, next) =>
        tx.query("INSERT INTO effects VALUES ($1)", [runKey]).then(next),
      close: () => pool.end(),
    };
  }
  const db = new Database(address);
  return {
    address,
    store: sqliteStore(db) as Store,
    async sql(text) {
      const statement = db.prepare<[], Record<string, unknown>>(text);
      if (statement.reader) return statement.all();
      statement.run();
      return [];
    },
    effect(tx: Database.Database, runKey, next) {
      tx.prepare("INSERT INTO effects VALUES (?)").run(runKey);
      return next?.();
    },
    close: () => db.close(),
  };
}

export async function effects(db: Connection) {
  return (await db.sql("SELECT run_key FROM effects")).map((row) => row.run_key).sort();
}
