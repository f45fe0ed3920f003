import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { SetupError } from "../errors.js";
import { type Incoming, type NodeRequest, readBody, serveFetch, serveNode } from "./adapters.js";
import { ACCEPTED, type Answer, type Delivery, readDelivery } from "./delivery.js";
import { type InboxOptions, type Settings, settingsOf } from "./options.js";
import { Runner } from "./runner.js";
import { RUN_STATES, type Run, type RunState, Runs } from "./runs.js";
import { migrate } from "./schema.js";
import { POLL_MS, Worker } from "./worker.js";

const MAX_BODY_BYTES = 1 << 20;
// How long cancelled handlers get to return and be recorded.
const CANCEL_GRACE_MS = 2000;
const UNAVAILABLE: Answer = { status: 503, detail: "the inbox cannot store the callback now: send it again" };

/** Creates the inbox's tables if they are missing, and starts its worker. */
export async function openInbox<Data = unknown, Tx = unknown, Done = unknown>(
  options: InboxOptions<Data, Tx, Done>,
): Promise<Inbox> {
  const settings = settingsOf(options as InboxOptions);
  await migrate(settings.store, settings.table);
  return new Inbox(settings);
}

/** Verifies callbacks, stores them durably, and has each one's work done once. Made by `openInbox`. */
export class Inbox {
  readonly #runs: Runs;
  readonly #settings: Settings;
  readonly #runner: Runner;
  readonly #worker: Worker | undefined;
  readonly #requests = new Set<Promise<Answer>>();
  #closing = false;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#runs = new Runs(settings.store, settings.table);
    this.#runner = new Runner(this.#runs, settings);
    if (!settings.inline && !settings.acceptOnly)
      this.#worker = new Worker(this.#runs, this.#runner, settings);
  }

  /** A request listener for node:http, and a route handler for Express. */
  readonly node = (request: NodeRequest, response: ServerResponse): Promise<void> =>
    serveNode(this.#receive, request, response);

  /** A route handler for whatever speaks Fetch, such as Next.js and Hono. */
  readonly fetch = (request: Request): Promise<Response> => serveFetch(this.#receive, request);

  /**
   * Yields the runs in the given states, or in all: state by state, and oldest first. The loop may call
   * `retry`: runs that are parked after the list starts are left out, so none is yielded as parked twice.
   */
  async *list(...states: RunState[]): AsyncGenerator<Run> {
    if (this.#settings.inline) await this.#runner.upkeep();
    const started = await this.#runs.moment();
    for (const state of states.length > 0 ? states : RUN_STATES) {
      if (!RUN_STATES.includes(state)) throw new SetupError(`A state is one of ${RUN_STATES.join(", ")}.`);
      yield* this.#runs.list(state, started);
    }
  }

  /**
   * Makes a parked run pending again, with a fresh count of attempts, and rejects for any other.
   * Inline it does the work before it resolves, for a pending run too, and rejects if that fails.
   */
  async retry(runKey: string): Promise<void> {
    const { inline, lease } = this.#settings;
    const state = (await this.#runs.unpark(runKey)) ? "parked" : await this.#runs.state(runKey);
    if (!state) throw new Error("The inbox has no run with that key.");
    if (state !== "parked" && !(inline && state === "pending")) {
      throw new Error(`Only a failed or interrupted run can be retried, and this one's state is ${state}.`);
    }
    this.#worker?.wake();
    const claim = inline && (await this.#runs.claimKey(lease, runKey));
    const failure = claim && (await this.#runner.run(claim));
    if (failure) throw failure.error;
  }

  /**
   * Answers 503 from now on, starts no more runs, and waits for the handlers at work. After `timeoutMs`
   * it aborts their signal, and those that do not then succeed count as cut off. The database stays open.
   */
  async close({ timeoutMs = 25_000 }: { timeoutMs?: number } = {}): Promise<void> {
    this.#closing = true;
    const drained = Promise.all([this.#worker?.stop(), ...this.#requests]);
    await within(timeoutMs, drained);
    this.#runner.cancel();
    await within(CANCEL_GRACE_MS, drained);
    this.#runner.abandon();
  }

  readonly #receive = async (incoming: Incoming): Promise<Answer> => {
    let body: Buffer | undefined;
    try {
      body = await readBody(incoming, MAX_BODY_BYTES);
    } catch (error) {
      if (!(error instanceof SetupError)) return { status: 400, detail: "the body did not arrive whole" };
      this.#runner.log("error", "the inbox is set up wrongly, and answers 500:", error);
      return { status: 500, detail: error.message };
    }
    if (!body) return { status: 413, detail: `the body is larger than ${MAX_BODY_BYTES} bytes` };

    const delivery = readDelivery(this.#settings.sender, body, incoming.header);
    if ("status" in delivery) return delivery;
    if (this.#closing) return UNAVAILABLE;

    const answer = this.#accept(delivery, incoming).catch((error: unknown) => {
      this.#runner.log(
        "error",
        `the inbox could not store a callback, and answers 503: run=${delivery.runKey}`,
        error,
      );
      return UNAVAILABLE;
    });
    this.#requests.add(answer);
    return answer.finally(() => this.#requests.delete(answer));
  };

  async #accept(delivery: Delivery, incoming: Incoming): Promise<Answer> {
    await this.#runs.accept(delivery);
    this.#worker?.wake();
    return this.#settings.inline ? this.#runInline(delivery.runKey, incoming) : ACCEPTED;
  }

  // A duplicate of a run under way waits for it: were it answered 2xx and the run then to fail,
  // the sender would not come back.
  async #runInline(runKey: string, incoming: Incoming): Promise<Answer> {
    do {
      await this.#runner.upkeep();
      const claim = await this.#runs.claimKey(this.#settings.lease, runKey);
      if (claim) {
        const again = (await this.#runner.run(claim))?.state === "pending";
        return again ? { status: 500, detail: "the handler failed: send the callback again" } : ACCEPTED;
      }
      // The key was not stored if its delivery id was known.
      const state = await this.#runs.state(runKey);
      if (state !== "running" && state !== "pending") return ACCEPTED;
      await sleep(POLL_MS);
    } while (!this.#closing && !incoming.gone());
    return UNAVAILABLE;
  }
}

async function within(ms: number, work: Promise<unknown>): Promise<void> {
  const timer = new AbortController();
  await Promise.race([work, sleep(Math.min(ms, 2 ** 31 - 1), null, { signal: timer.signal })]);
  timer.abort();
}
