import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../errors.js";
import { callbackOf } from "./delivery.js";
import type { Settings } from "./options.js";
import type { Claim, RunState, Runs } from "./runs.js";
import { EscapedTransaction } from "./store.js";

const HOUR_MS = 3_600_000;

/** Runs the handler for claimed runs, keeps their leases alive, and records how they end. */
export class Runner {
  readonly #active = new Set<Claim>();
  readonly #abandon = new AbortController();
  #heartbeat: NodeJS.Timeout | undefined;
  #nextSweep = 0;

  constructor(
    private readonly runs: Runs,
    private readonly settings: Settings,
  ) {}

  /** Resolves, to whether the handler succeeded, once the outcome is recorded. Never rejects. */
  async run(claim: Claim): Promise<boolean> {
    this.#active.add(claim);
    this.#heartbeat ??= setInterval(() => this.#renew(), this.settings.lease.ms / 3).unref();
    try {
      await this.#work(claim);
      return true;
    } catch (error) {
      await this.#failed(claim, error);
      return false;
    } finally {
      this.#active.delete(claim);
      if (this.#active.size === 0) {
        clearInterval(this.#heartbeat);
        this.#heartbeat = undefined;
      }
    }
  }

  /** Takes back the runs of processes that died, and logs each. */
  async recover(): Promise<void> {
    for (const { runKey, state } of await this.runs.recover(this.settings.maxTries)) {
      this.log(`run ${runKey} was cut off, and ${fate(state)}`);
    }
  }

  /** Forgets old keys: a bounded stretch at a time, and then nothing for an hour. */
  async sweep(): Promise<void> {
    if (Date.now() < this.#nextSweep) return;
    this.#nextSweep = Date.now() + HOUR_MS;
    if (await this.runs.sweep(this.settings.keepDays * 24 * HOUR_MS)) this.#nextSweep = 0;
  }

  /** Aborts the handlers' signal and lets their leases run out, as a crash would. */
  abandon(): void {
    clearInterval(this.#heartbeat);
    this.#abandon.abort();
  }

  /** Logs one line. An error is quoted, since it may hold a sender's text. */
  log(message: string, error?: unknown): void {
    const cause = error === undefined ? "" : `: ${JSON.stringify(messageOf(error))}`;
    this.settings.logger.error(`bide inbox: ${message}${cause}`);
  }

  async #work(claim: Claim): Promise<void> {
    const { store, handler, transactionalHandler } = this.settings;
    const callback = callbackOf(claim, claim.tries, this.#abandon.signal);
    if (transactionalHandler) {
      return store.transact(this.runs.success([claim]), (tx) => transactionalHandler(callback, tx));
    }
    await handler?.(callback);
    await this.#record(claim, () => this.runs.succeed(claim));
  }

  async #failed(claim: Claim, error: unknown): Promise<void> {
    // A handler that throws because it was aborted has not said that it is safe to run again.
    if (this.#abandon.signal.aborted) return;
    const { mode, maxTries, retryDelayMs } = this.settings;
    let state: RunState = mode === "inline" || claim.tries >= maxTries ? "failed" : "pending";
    if (error instanceof EscapedTransaction) state = "interrupted";
    const delayMs = Math.min(retryDelayMs * 2 ** (claim.tries - 1), HOUR_MS) * (1 + Math.random() / 5);
    await this.#record(claim, () => this.runs.fail(claim, state, Math.round(delayMs), messageOf(error)));
    this.log(`run ${claim.runKey} failed on try ${claim.tries}, and ${fate(state)}`, error);
  }

  // An outcome that is not recorded looks like a crash, so this outlasts a failing store.
  async #record(claim: Claim, write: () => Promise<void>): Promise<void> {
    do {
      try {
        return await write();
      } catch (error) {
        this.log(`cannot record the outcome of run ${claim.runKey}`, error);
        await sleep(Math.min(this.settings.lease.ms / 3, 1000));
      }
    } while (!this.#abandon.signal.aborted);
  }

  #renew(): void {
    this.runs
      .renew(this.settings.lease, [...this.#active])
      .catch((error: unknown) => this.log("cannot renew its leases", error));
  }
}

function fate(state: RunState): string {
  return state === "pending" ? "will be tried again" : `is parked as ${state}`;
}
