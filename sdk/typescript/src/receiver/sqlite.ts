import { isPromise } from "node:util/types";
import type { Database } from "better-sqlite3";
import { SetupError } from "../errors.js";
import { EscapedTransaction, type Statement, type Store } from "./store.js";

// biome-ignore lint/suspicious/noConfusingVoidType: a plain void would admit an async handler.
type Nothing = undefined | void;

/**
 * Keeps an inbox in your SQLite database, and makes that connection's commits durable.
 * The connection stays yours to close, after the inbox has stopped.
 */
export function sqliteStore(db: Database): Store<Database, Nothing> {
  if (!db?.name) {
    throw new SetupError("sqliteStore takes a better-sqlite3 Database that was opened with a file name.");
  }
  // better-sqlite3 skips the fsync of a commit in WAL mode, and FULL skips a rollback journal's last one.
  db.pragma("synchronous = EXTRA");

  function transaction<T>(work: () => T): T {
    // Nested in a transaction that the application left open, a write would be acknowledged uncommitted.
    if (db.inTransaction)
      throw new Error("The application has a transaction open on the inbox's connection.");
    return db.transaction(work).immediate();
  }

  function rows<Row>({ sql, params }: Statement): Row[] {
    const prepared = db.prepare<unknown[], Row>(sql);
    if (prepared.reader) return prepared.all(params);
    prepared.run(params);
    return [];
  }

  return {
    dialect: { bytes: "BLOB", now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)", skipLocked: "" },
    synchronous: true,
    define: async (sql) => void transaction(() => db.exec(sql)),
    query: async (statement) => transaction(() => rows(statement)),
    transact: async (guard, work) =>
      transaction(() => {
        const result: unknown = rows(guard).length > 0 && work(db);
        if (!isPromise(result)) return;
        result.catch(() => {});
        throw new EscapedTransaction(
          "The transactional handler returned a promise. On SQLite it must finish without awaiting.",
        );
      }),
  };
}
