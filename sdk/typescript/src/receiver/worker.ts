import { setImmediate } from "node:timers/promises";
import type { Settings } from "./options.js";
import type { Runner } from "./runner.js";
import type { Runs } from "./runs.js";

/** How soon a process notices a retry that has come due, or what another process has done. */
export const POLL_MS = 250;

/** Claims due runs as slots come free. It polls only for retries, and for what other processes stored. */
export class Worker {
  readonly #running = new Set<Promise<unknown>>();
  readonly #loop: Promise<void>;
  #stopped = false;
  #wake = (): void => {};

  constructor(
    private readonly runs: Runs,
    private readonly runner: Runner,
    private readonly settings: Settings,
  ) {
    this.#loop = this.#work();
  }

  /** Looks for work now. */
  wake(): void {
    this.#wake();
  }

  /** Claims nothing more, and resolves when the handlers at work have finished. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.wake();
    await this.#loop;
    await Promise.all(this.#running);
  }

  async #work(): Promise<void> {
    let failing = false;
    while (!this.#stopped) {
      // Armed before the look, so that a wake-up during it is not lost.
      const woken = new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      const poll = setTimeout(this.#wake, POLL_MS);
      try {
        await this.#look();
        failing = false;
      } catch (error) {
        if (!failing)
          this.runner.log("error", "the inbox's worker cannot reach its store, and keeps trying:", error);
        failing = true;
      }
      await woken;
      clearTimeout(poll);
      // SQLite never waits for I/O, so a backlog would otherwise starve the HTTP server.
      await setImmediate();
    }
  }

  async #look(): Promise<void> {
    const { concurrency, lease } = this.settings;
    const free = concurrency - this.#running.size;
    for (const claim of free > 0 ? await this.runs.claimDue(lease, free) : []) {
      const run = this.runner.run(claim).then(() => {
        this.#running.delete(run);
        this.wake();
      });
      this.#running.add(run);
    }
    await this.runner.upkeep();
  }
}
