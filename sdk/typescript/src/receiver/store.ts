/** SQL with `?` for each parameter. */
export interface Statement {
  sql: string;
  params: (string | number | Buffer | null)[];
}

/**
 * The database under an inbox, from `postgresStore` or `sqliteStore`. A transactional
 * handler is given a `Tx` and returns a `Done`.
 */
export interface Store<Tx = unknown, Done = unknown> {
  readonly dialect: {
    /** The type of a column of bytes. */
    bytes: string;
    /** The database's clock in Unix milliseconds: the one clock that all processes share. */
    now: string;
    /** Ends a SELECT so that it locks its rows, and passes over those that are locked. */
    skipLocked: string;
  };
  /** Whether a transactional handler must finish without awaiting. */
  readonly synchronous: boolean;
  /** Runs statements that create what is missing, one process at a time. */
  define(sql: string): Promise<void>;
  /** Runs one statement, and resolves once its changes are on disk. */
  query<Row>(statement: Statement): Promise<Row[]>;
  /** Runs `guard` and, if it returns a row, `work`. Both commit or neither does. */
  transact(guard: Statement, work: (tx: Tx) => Done): Promise<void>;
}

/** Some of a handler's work may have happened outside its transaction, so running it again is not safe. */
export class EscapedTransaction extends Error {}
