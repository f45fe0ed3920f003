import { randomUUID } from "node:crypto";
import { SetupError } from "../errors.js";
import { batched } from "./batch.js";
import type { Delivery } from "./delivery.js";
import type { Statement, Store } from "./store.js";

const FORMAT = 1;
const SWEEP = 1000;

/** Every state of a run. `failed` and `interrupted` runs are parked until someone retries them. */
export const RUN_STATES = ["pending", "running", "succeeded", "failed", "interrupted"] as const;

/** Where a run stands. */
export type RunState = (typeof RUN_STATES)[number];

/** The record of one run key. */
export interface Run {
  runKey: string;
  state: RunState;
  tries: number;
  lastError: string | null;
  receivedAt: Date;
}

/** A run that this process has started. Only the holder of `token` can record its outcome. */
export interface Claim extends Delivery {
  tries: number;
  token: string;
}

/** The terms on which a process claims runs. */
export interface Lease {
  ms: number;
  /** Whether the handler may run again after being cut off. */
  repeatable: boolean;
}

const RUN = `run_key AS "runKey", state, tries, last_error AS "lastError", received_at AS "receivedAt"`;
const marks = (values: readonly unknown[]): string => values.map(() => "?").join(", ");

/** The inbox's table. Each method is one statement, and so one atomic promise, on either database. */
export class Runs {
  readonly #store: Store;
  readonly #table: string;
  readonly #now: string;

  constructor(store: Store, table: string) {
    if (!/^[a-z][a-z0-9_]{0,49}$/.test(table)) {
      throw new SetupError(
        "table must be a lower-case letter and up to 49 more letters, digits or underscores.",
      );
    }
    this.#store = store;
    this.#table = table;
    this.#now = store.dialect.now;
  }

  /** Creates the tables, unless they exist in a format that this code cannot read. */
  async open(): Promise<void> {
    const table = this.#table;
    // Reading first lets a role that may not create tables use those that exist.
    const read = () => this.#query<{ version: number }>(`SELECT version FROM ${table}_format`);
    const [format] = await read().catch(async () => {
      // due_at is when a pending run may start, a running one's lease ends, or any other finished.
      await this.#store.define(`
        CREATE TABLE IF NOT EXISTS ${table}_format (version INTEGER PRIMARY KEY);
        INSERT INTO ${table}_format SELECT ${FORMAT} WHERE NOT EXISTS (SELECT 1 FROM ${table}_format);
        CREATE TABLE IF NOT EXISTS ${table} (
          run_key TEXT PRIMARY KEY,
          delivery_id TEXT UNIQUE,
          state TEXT NOT NULL DEFAULT 'pending',
          tries INTEGER NOT NULL DEFAULT 0,
          token TEXT,
          is_repeatable INTEGER NOT NULL DEFAULT 0,
          last_error TEXT,
          received_at BIGINT NOT NULL,
          due_at BIGINT NOT NULL,
          body ${this.#store.dialect.bytes}
        );
        CREATE INDEX IF NOT EXISTS ${table}_due ON ${table} (state, due_at)`);
      return read();
    });
    if (Number(format?.version) !== FORMAT) {
      throw new SetupError(
        `The inbox in ${table} has format ${format?.version}, and this @bide/api-client reads format ${FORMAT}. ` +
          "Use the version that wrote it, or another table.",
      );
    }
  }

  /** Stores a delivery unless its run key or its delivery id is known. */
  readonly accept = batched((deliveries: Delivery[]) => {
    // Processes that insert the same keys in different orders would deadlock.
    deliveries.sort((a, b) => Number(a.runKey > b.runKey) - Number(a.runKey < b.runKey));
    return this.#query(
      `INSERT INTO ${this.#table} (run_key, delivery_id, body, received_at, due_at)
       VALUES ${deliveries.map(() => `(?, ?, ?, ${this.#now}, ${this.#now})`).join(", ")} ON CONFLICT DO NOTHING`,
      ...deliveries.flatMap(({ runKey, deliveryId, body }) => [runKey, deliveryId, body]),
    );
  });

  /** Starts up to `limit` runs whose time has come, oldest first. */
  claimDue(lease: Lease, limit: number): Promise<Claim[]> {
    return this.#claim(lease, `state = 'pending' AND due_at <= ${this.#now} ORDER BY due_at LIMIT ?`, limit);
  }

  /** Starts one run now, if it is pending or has failed. */
  async claimKey(lease: Lease, runKey: string): Promise<Claim | undefined> {
    return (await this.#claim(lease, "run_key = ? AND state IN ('pending', 'failed')", runKey))[0];
  }

  /** Extends the leases of runs that are still at work. */
  async renew(lease: Lease, claims: Claim[]): Promise<void> {
    const tokens = claims.map((claim) => claim.token);
    const held = `state = 'running' AND token IN (${marks(tokens)})`;
    await this.#query(this.#update(held, `due_at = ${this.#now} + ?`), ...tokens, lease.ms);
  }

  /** Takes back the runs whose process has gone silent. Those that are not safe to repeat are parked. */
  async recover(maxTries: number): Promise<Run[]> {
    const update = this.#update(
      `state = 'running' AND due_at < ${this.#now}`,
      `state = CASE WHEN is_repeatable = 0 THEN 'interrupted' WHEN tries < ? THEN 'pending' ELSE 'failed' END,
       last_error = 'The process stopped before the handler finished.'`,
    );
    return this.#runs(`${update} RETURNING ${RUN}`, maxTries);
  }

  /** Builds the statement that records success. It returns no row for a run that was claimed anew. */
  success(claims: Claim[]): Statement {
    const keys = claims.map((claim) => claim.runKey);
    const tokens = claims.map((claim) => claim.token);
    return {
      sql: `UPDATE ${this.#table} SET state = 'succeeded', due_at = ${this.#now}, token = NULL, body = NULL, last_error = NULL
            WHERE run_key IN (${marks(keys)}) AND token IN (${marks(tokens)}) RETURNING run_key`,
      params: [...keys, ...tokens],
    };
  }

  /** Records success, and drops the body. */
  readonly succeed = batched((claims: Claim[]) => this.#store.query(this.success(claims)));

  /** Records a failure. It changes nothing if the run has succeeded after all, or was claimed anew. */
  async fail(claim: Claim, state: RunState, delayMs: number, error: string): Promise<void> {
    await this.#query(
      `UPDATE ${this.#table} SET state = ?, due_at = ${this.#now} + ?, token = NULL, last_error = ?
       WHERE run_key = ? AND token = ?`,
      state,
      delayMs,
      error.slice(0, 4096).replaceAll("\0", ""),
      claim.runKey,
      claim.token,
    );
  }

  /** Gives a parked run a fresh set of tries, and reports whether it was parked. */
  async unpark(runKey: string): Promise<boolean> {
    const changed = await this.#query(
      `UPDATE ${this.#table} SET state = 'pending', tries = 0, due_at = ${this.#now}, token = NULL
       WHERE run_key = ? AND state IN ('failed', 'interrupted') RETURNING run_key`,
      runKey,
    );
    return changed.length > 0;
  }

  /** Reads one run. */
  async read(runKey: string): Promise<Run | undefined> {
    return (await this.#runs(`SELECT ${RUN} FROM ${this.#table} WHERE run_key = ?`, runKey))[0];
  }

  /** Lists runs in the order of their keys. */
  list(states: readonly RunState[], after: string, limit: number): Promise<Run[]> {
    const where = `state IN (${marks(states)}) AND run_key > ?`;
    return this.#runs(
      `SELECT ${RUN} FROM ${this.#table} WHERE ${where} ORDER BY run_key LIMIT ?`,
      ...states,
      after,
      limit,
    );
  }

  /** Forgets some of the runs that succeeded more than `keepMs` ago, and reports whether more may be left. */
  async sweep(keepMs: number): Promise<boolean> {
    const removed = await this.#query(
      `${this.#pick(`state = 'succeeded' AND due_at < ${this.#now} - ? LIMIT ${SWEEP}`)}
       DELETE FROM ${this.#table} WHERE run_key IN (SELECT run_key FROM picked) RETURNING run_key`,
      keepMs,
    );
    return removed.length === SWEEP;
  }

  async #claim(lease: Lease, where: string, param: string | number): Promise<Claim[]> {
    const update = this.#update(
      where,
      `state = 'running', tries = tries + 1, token = ? || run_key, is_repeatable = ?, due_at = ${this.#now} + ?`,
    );
    const claims = await this.#query<Claim>(
      `${update} RETURNING run_key AS "runKey", delivery_id AS "deliveryId", body, tries, token`,
      param,
      randomUUID(),
      Number(lease.repeatable),
      lease.ms,
    );
    return claims.map((claim) => ({ ...claim, tries: Number(claim.tries) }));
  }

  // A row stays locked for as long as its transactional handler runs, and nothing may wait for that.
  #pick(where: string): string {
    const { skipLocked } = this.#store.dialect;
    return `WITH picked AS MATERIALIZED (SELECT run_key FROM ${this.#table} WHERE ${where} ${skipLocked})`;
  }

  #update(where: string, set: string): string {
    return `${this.#pick(where)} UPDATE ${this.#table} SET ${set} WHERE run_key IN (SELECT run_key FROM picked)`;
  }

  // Depending on the driver and its settings, an integer arrives as a number, a bigint or text.
  async #runs(sql: string, ...params: Statement["params"]): Promise<Run[]> {
    const rows = await this.#query<Run>(sql, ...params);
    return rows.map((row) => ({
      ...row,
      tries: Number(row.tries),
      receivedAt: new Date(Number(row.receivedAt)),
    }));
  }

  #query<Row>(sql: string, ...params: Statement["params"]): Promise<Row[]> {
    return this.#store.query({ sql, params });
  }
}
