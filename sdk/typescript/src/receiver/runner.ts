import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../errors.js";
import { callbackOf, type Delivery } from "./delivery.js";
import type { Settings } from "./options.js";
import { InterruptedError, judge } from "./outcome.js";
import type { Claim, Failure, Runs } from "./runs.js";
import { EscapedTransaction } from "./store.js";

/** Runs the handler for claimed runs, keeps their leases alive, and records how they end. */
export class Runner {
  readonly #active = new Set<Claim>();
  readonly #cancel = new AbortController();
  #abandoned = false;
  #heartbeat: NodeJS.Timeout | undefined;
  #nextUpkeep = 0;

  constructor(
    private readonly runs: Runs,
    private readonly settings: Settings,
  ) {}

  /** Resolves once the outcome is recorded, to the failure if there was one. Never rejects. */
  async run(claim: Claim & Delivery): Promise<(Failure & { error: unknown }) | undefined> {
    this.#active.add(claim);
    this.#heartbeat ??= setInterval(() => {
      this.#renew().catch((error: unknown) =>
        this.log("warn", "the inbox could not renew its leases:", error),
      );
    }, this.settings.lease.ms / 4).unref();
    try {
      await this.#work(claim);
      return undefined;
    } catch (error) {
      return { ...(await this.#failed(claim, error)), error };
    } finally {
      this.#active.delete(claim);
      if (this.#active.size === 0) {
        clearInterval(this.#heartbeat);
        this.#heartbeat = undefined;
      }
    }
  }

  /**
   * Settles the runs of processes that went silent, and forgets old keys, four times a lease at most.
   * It renews first, so that after an outage a process does not take its own runs for dead.
   */
  async upkeep(): Promise<void> {
    if (performance.now() < this.#nextUpkeep) return;
    this.#nextUpkeep = performance.now() + this.settings.lease.ms / 4;
    await this.#renew();
    for (const claim of await this.runs.lapsed()) {
      const error = new InterruptedError(
        "the work was cut off and may have happened: its process stopped, or lost the database",
      );
      const failure = judge(this.settings, claim, error);
      if (await this.runs.giveUp(claim, failure)) this.#report(claim, failure);
    }
    if (await this.runs.forget(this.settings.retentionMs)) this.#nextUpkeep = 0;
  }

  /** Aborts the handlers' signal. */
  cancel(): void {
    this.#cancel.abort();
  }

  /** Lets the leases of the handlers still at work run out, as a crash would. */
  abandon(): void {
    clearInterval(this.#heartbeat);
    this.#abandoned = true;
  }

  /** Logs one line. An error is quoted, since it may hold a sender's text. */
  log(level: "warn" | "error", message: string, error: unknown): void {
    const text = typeof error === "string" ? error : messageOf(error);
    this.settings.logger[level](`${message} error=${JSON.stringify(text)}`);
  }

  async #work(claim: Claim & Delivery): Promise<void> {
    const { store, handle, handleTx } = this.settings;
    const callback = callbackOf(claim, claim.attempts, this.#cancel.signal);
    if (handleTx) return store.transact((tx) => handleTx(callback, tx), this.runs.success([claim.runKey]));
    await handle?.(callback);
    await this.#record(claim, () => this.runs.succeed(claim.runKey));
  }

  async #failed(claim: Claim, error: unknown): Promise<Failure> {
    // A handler that throws because it was aborted has not said that it is safe to run again.
    const cause = this.#cancel.signal.aborted ? new InterruptedError(messageOf(error)) : error;
    const failure = judge(this.settings, claim, cause);
    if (error instanceof EscapedTransaction) Object.assign(failure, { state: "failed", waitMs: 0 });
    await this.#record(claim, () => this.runs.fail(claim, failure));
    this.#report(claim, failure);
    return failure;
  }

  // An outcome that is not recorded looks like a crash, so this outlasts a failing store.
  async #record(claim: Claim, write: () => Promise<unknown>): Promise<void> {
    do {
      try {
        await write();
        return;
      } catch (error) {
        this.log("error", `the inbox could not record a run, and keeps trying: run=${claim.runKey}`, error);
        await sleep(Math.min(this.settings.lease.ms / 4, 1000));
      }
    } while (!this.#abandoned);
  }

  #report({ runKey, attempts }: Claim, { state, text }: Failure): void {
    const run = `run=${runKey} state=${state} attempts=${attempts}`;
    if (state === "pending") this.log("warn", `a run failed and will be tried again: ${run}`, text);
    else this.log("error", `a run is parked until it is retried: ${run}`, text);
  }

  #renew(): Promise<void> {
    return this.runs.renew(this.settings.lease, [...this.#active]);
  }
}
