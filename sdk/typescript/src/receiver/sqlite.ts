import { isPromise } from "node:util/types";
import type { Database } from "better-sqlite3";
import { SetupError } from "../errors.js";
import { EscapedTransaction, type Statement, type Store } from "./store.js";

// biome-ignore lint/suspicious/noConfusingVoidType: a plain void would admit an async handler.
type Nothing = undefined | void;

/**
 * Keeps an inbox in your SQLite file, which it switches to WAL, and makes that connection's commits durable.
 * The connection stays yours to close, after the inbox.
 */
export function sqliteStore(db: Database): Store<Database, Nothing> {
  if (typeof db?.pragma !== "function") throw new SetupError("sqliteStore takes a better-sqlite3 Database.");
  if (db.pragma("journal_mode = WAL", { simple: true }) !== "wal") {
    throw new SetupError(
      "The SQLite database must be a file on a local disk: one in memory would lose the callbacks that it answered (in tests, use mkdtemp).",
    );
  }
  db.pragma("synchronous = FULL");
  db.pragma("fullfsync = ON");

  /** Commits unless `work` throws or returns nothing. */
  function transaction<T>(work: () => T): T {
    // Nested in a transaction that the application left open, a write would be acknowledged uncommitted.
    if (db.inTransaction)
      throw new Error("The application has a transaction open on the inbox's connection.");
    db.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      if (result) db.exec("COMMIT");
      return result;
    } finally {
      if (db.inTransaction) db.exec("ROLLBACK");
    }
  }

  function rows<Row>({ sql, params }: Statement): Row[] {
    const prepared = db.prepare<unknown[], Row>(sql);
    if (prepared.reader) return prepared.all(params);
    prepared.run(params);
    return [];
  }

  return {
    dialect: { bytes: "blob", now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)", skipLocked: "" },
    synchronous: true,
    define: async (_, sql) => void transaction(() => db.exec(sql)),
    query: async (statement) => transaction(() => rows(statement)),
    transact: async (work, mark) =>
      void transaction(() => {
        const result: unknown = work(db);
        if (isPromise(result)) {
          result.catch(() => {});
          throw new EscapedTransaction(
            "handleTx returned a promise: on SQLite it must finish without awaiting",
          );
        }
        if (!db.inTransaction) throw new EscapedTransaction();
        return rows(mark)[0];
      }),
  };
}
