import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { batched } from "./batch.js";
import type { Delivery } from "./delivery.js";
import type { Statement, Store } from "./store.js";

const SWEEP_LIMIT = 1000;
const PAGE_SIZE = 500;

/** Every state of a run. `failed` and `interrupted` runs are parked until someone retries them. */
export const RUN_STATES = ["succeeded", "running", "pending", "failed", "interrupted"] as const;

/** Where a run stands. */
export type RunState = (typeof RUN_STATES)[number];

/** A stored callback's progress. */
export interface Run {
  runKey: string;
  state: RunState;
  attempts: number;
  receivedAt: Date;
  /** Empty once the run has succeeded. */
  lastError: string;
}

/** One attempt at a run. Only the holder of its latest `claim` can record a failure. */
export interface Claim {
  runKey: string;
  /** A 63-bit integer, as text. */
  claim: string;
  attempts: number;
  /** Whether the handler may run again after being cut off. */
  repeatable: boolean;
}

/** The terms on which a process claims runs. */
export interface Lease {
  ms: number;
  repeatable: boolean;
}

/** What becomes of a run after an attempt that did not succeed. */
export interface Failure {
  state: "pending" | "failed" | "interrupted";
  waitMs: number;
  text: string;
}

const CLAIM = `run_key AS "runKey", CAST(claim AS text) AS claim, attempts, repeatable`;
const marks = (values: readonly unknown[]): string => values.map(() => "?").join(", ");

// Depending on the driver and its settings, an integer arrives as a number, a bigint or text.
function typed<Row extends Claim>(row: Row): Row {
  return { ...row, attempts: Number(row.attempts), repeatable: Boolean(row.repeatable) };
}

/** The inbox's table. Each write is one statement, and so one atomic promise, on either database. */
export class Runs {
  readonly #store: Store;
  readonly #table: string;
  readonly #now: string;

  constructor(store: Store, table: string) {
    this.#store = store;
    this.#table = table;
    this.#now = store.dialect.now;
  }

  /** Stores a delivery unless its run key or its delivery id is known. */
  readonly accept = batched((deliveries: Delivery[]) => {
    // Processes that insert the same keys in different orders would deadlock.
    deliveries.sort((a, b) => Number(a.runKey > b.runKey) - Number(a.runKey < b.runKey));
    return this.#query(
      `INSERT INTO ${this.#table} (run_key, delivery_id, body, received_at, state_at)
       VALUES ${deliveries.map(() => `(?, ?, ?, ${this.#now}, ${this.#now})`).join(", ")} ON CONFLICT DO NOTHING`,
      ...deliveries.flatMap(({ runKey, deliveryId, body }) => [runKey, deliveryId, body]),
    );
  });

  /** Starts up to `limit` runs whose time has come, oldest first. */
  claimDue(lease: Lease, limit: number): Promise<(Claim & Delivery)[]> {
    return this.#claim(
      lease,
      `state = 'pending' AND state_at <= ${this.#now} ORDER BY state_at LIMIT ?`,
      limit,
    );
  }

  /** Starts one run now, if it is pending. */
  async claimKey(lease: Lease, runKey: string): Promise<(Claim & Delivery) | undefined> {
    return (await this.#claim(lease, "run_key = ? AND state = 'pending'", runKey))[0];
  }

  /** Extends the leases of runs that are still at work. */
  async renew(lease: Lease, held: Claim[]): Promise<void> {
    if (held.length === 0) return;
    const claims = held.map(({ claim }) => claim);
    const where = `state = 'running' AND claim IN (${marks(claims)})`;
    await this.#query(this.#update(where, `state_at = ${this.#now} + ?`), ...claims, lease.ms);
  }

  /** Finds running runs whose lease has ended. */
  async lapsed(): Promise<Claim[]> {
    const rows = await this.#query<Claim>(
      `SELECT ${CLAIM} FROM ${this.#table} WHERE state = 'running' AND state_at < ${this.#now} LIMIT ${SWEEP_LIMIT}`,
    );
    return rows.map(typed);
  }

  /** Builds the statement that records success. It needs no claim, and returns no row for work done already. */
  success(runKeys: string[]): Statement {
    return {
      sql: `UPDATE ${this.#table} SET state = 'succeeded', state_at = ${this.#now}, body = NULL, claim = NULL, last_error = NULL
            WHERE run_key IN (${marks(runKeys)}) AND state <> 'succeeded' RETURNING run_key`,
      params: runKeys,
    };
  }

  /** Records success, and drops the body. */
  readonly succeed = batched((runKeys: string[]) => this.#store.query(this.success(runKeys)));

  /** Records a handler's failure. One that arrives after the run was given up as interrupted corrects that. */
  fail(claim: Claim, failure: Failure): Promise<boolean> {
    return this.#fail(claim, failure, "state NOT IN ('pending', 'succeeded')");
  }

  /** Records that a run was cut off, unless its process has been heard from since. */
  giveUp(claim: Claim, failure: Failure): Promise<boolean> {
    return this.#fail(claim, failure, `state = 'running' AND state_at < ${this.#now}`);
  }

  /** Gives a parked run a fresh count of attempts, and reports whether it was parked. */
  async unpark(runKey: string): Promise<boolean> {
    const changed = await this.#query(
      `UPDATE ${this.#table} SET state = 'pending', attempts = 0, state_at = ${this.#now}, claim = NULL
       WHERE run_key = ? AND state IN ('failed', 'interrupted') RETURNING run_key`,
      runKey,
    );
    return changed.length > 0;
  }

  /** Reads the state of a run, if there is one with that key. */
  async state(runKey: string): Promise<RunState | undefined> {
    return (await this.#query<Run>(`SELECT state FROM ${this.#table} WHERE run_key = ?`, runKey))[0]?.state;
  }

  /** Reads the store's clock, and resolves once that has moved on: whatever is written next has a later time. */
  async moment(): Promise<number> {
    const [row] = await this.#query<{ now: unknown }>(`SELECT ${this.#now} AS now`);
    await sleep(2); // A timer may fire up to 1 ms early.
    return Number(row?.now);
  }

  /** Yields the runs in one state, oldest first, but for those that were parked between `started` and now. */
  async *list(state: RunState, started: number): AsyncGenerator<Run> {
    const until = state === "failed" || state === "interrupted" ? started : Number.MAX_SAFE_INTEGER;
    let after = { stateAt: 0, runKey: "" };
    let page: (Run & typeof after)[];
    do {
      page = await this.#query(
        `SELECT run_key AS "runKey", attempts, received_at AS "receivedAt", coalesce(last_error, '') AS "lastError", state_at AS "stateAt"
         FROM ${this.#table} WHERE state = ? AND (state_at <= ? OR state_at > ${this.#now})
         AND (state_at, run_key) > (?, ?)
         ORDER BY state_at, run_key LIMIT ${PAGE_SIZE}`,
        state,
        until,
        after.stateAt,
        after.runKey,
      );
      for (const { runKey, attempts, receivedAt, lastError, stateAt } of page) {
        yield {
          runKey,
          state,
          attempts: Number(attempts),
          receivedAt: new Date(Number(receivedAt)),
          lastError,
        };
        after = { stateAt, runKey };
      }
    } while (page.length === PAGE_SIZE);
  }

  /** Forgets some of the runs that succeeded more than `retentionMs` ago, and reports whether more may be left. */
  async forget(retentionMs: number): Promise<boolean> {
    const removed = await this.#query(
      `${this.#pick(`state = 'succeeded' AND state_at < ${this.#now} - ? LIMIT ${SWEEP_LIMIT}`)}
       DELETE FROM ${this.#table} WHERE run_key IN (SELECT run_key FROM picked) RETURNING run_key`,
      retentionMs,
    );
    return removed.length === SWEEP_LIMIT;
  }

  async #claim(lease: Lease, where: string, param: string | number): Promise<(Claim & Delivery)[]> {
    const update = this.#update(
      where,
      `state = 'running', attempts = attempts + 1, claim = ?, repeatable = ${lease.repeatable}, state_at = ${this.#now} + ?`,
    );
    const rows = await this.#query<Claim & Delivery>(
      `${update} RETURNING ${CLAIM}, delivery_id AS "deliveryId", body`,
      param,
      randomInt(2 ** 48 - 1),
      lease.ms,
    );
    // Some drivers store an empty body as NULL.
    return rows.map((row) => typed({ ...row, body: row.body ?? Buffer.alloc(0) }));
  }

  async #fail({ runKey, claim }: Claim, failure: Failure, condition: string): Promise<boolean> {
    const changed = await this.#query(
      `UPDATE ${this.#table} SET state = ?, state_at = ${this.#now} + ?, last_error = ?
       WHERE run_key = ? AND claim = ? AND ${condition} RETURNING run_key`,
      failure.state,
      failure.waitMs,
      failure.text,
      runKey,
      claim,
    );
    return changed.length > 0;
  }

  #pick(where: string): string {
    const { skipLocked } = this.#store.dialect;
    return `WITH picked AS MATERIALIZED (SELECT run_key FROM ${this.#table} WHERE ${where} ${skipLocked})`;
  }

  #update(where: string, set: string): string {
    return `${this.#pick(where)} UPDATE ${this.#table} SET ${set} WHERE run_key IN (SELECT run_key FROM picked)`;
  }

  #query<Row>(sql: string, ...params: Statement["params"]): Promise<Row[]> {
    return this.#store.query({ sql, params });
  }
}
