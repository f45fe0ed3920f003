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
  /** Runs statements that create what is missing of a table, one process at a time. */
  define(table: string, sql: string): Promise<void>;
  /** Runs one statement, and resolves once its changes are on disk. */
  query<Row>(statement: Statement): Promise<Row[]>;
  /**
   * Runs `work` and then `mark`, and commits both if `mark` returns a row. It goes last so that no lock
   * on the run is held while the handler works; of two attempts that overlap, the second rolls back.
   */
  transact(work: (tx: Tx) => Done, mark: Statement): Promise<void>;
}

/** Some of a handler's work may have happened outside its transaction, so running it again is not safe. */
export class EscapedTransaction extends Error {
  constructor(
    message = "the handler committed or rolled back the inbox's transaction, which it must leave open",
  ) {
    super(message);
  }
}
