import type { ServerResponse } from "node:http";
import { messageOf, SetupError, wholeNumber } from "../errors.js";
import { type BodySource, type NodeRequest, readBody, serveFetch, serveNode } from "./adapters.js";
import { ACCEPTED, type Answer, type Delivery, readDelivery } from "./delivery.js";
import { type InboxOptions, type Settings, settingsOf } from "./options.js";
import { Runner } from "./runner.js";
import { RUN_STATES, type Run, type RunState, Runs } from "./runs.js";
import type { HeaderReader } from "./signature.js";
import { Worker } from "./worker.js";

/** Which runs to list. */
export interface RunFilter {
  /** Default: the parked ones, `failed` and `interrupted`. */
  state?: RunState;
  /** The last run key of the page before. */
  after?: string;
  /** Default 100. */
  limit?: number;
}

/** Creates the inbox's tables if they are missing, and starts its worker. */
export async function openInbox<Data = unknown, Tx = unknown, Done = unknown>(
  options: InboxOptions<Data, Tx, Done>,
): Promise<Inbox> {
  const settings = settingsOf(options as InboxOptions);
  const runs = new Runs(settings.store, settings.table);
  await runs.open();
  return new Inbox(runs, settings);
}

/** Verifies callbacks, stores them durably, and has each one's work done once. Made by `openInbox`. */
export class Inbox {
  readonly #runs: Runs;
  readonly #settings: Settings;
  readonly #runner: Runner;
  readonly #worker: Worker | undefined;
  readonly #requests = new Set<Promise<Answer>>();
  #stopping = false;

  constructor(runs: Runs, settings: Settings) {
    this.#runs = runs;
    this.#settings = settings;
    this.#runner = new Runner(runs, settings);
    if (settings.mode === "worker") this.#worker = new Worker(runs, this.#runner, settings);
  }

  /** A request listener for node:http, and a route handler for Express. */
  readonly node = (request: NodeRequest, response: ServerResponse): Promise<void> =>
    serveNode(this.#receive, request, response);

  /** A route handler for whatever speaks Fetch, such as Next.js and Hono. */
  readonly fetch = (request: Request): Promise<Response> => serveFetch(this.#receive, request);

  /** Lists runs in the order of their keys, which for occurrences is the order of time. */
  async list({ state, after = "", limit = 100 }: RunFilter = {}): Promise<Run[]> {
    if (state && !RUN_STATES.includes(state))
      throw new SetupError(`state must be one of ${RUN_STATES.join(", ")}.`);
    if (!this.#worker) await this.#runner.recover();
    return this.#runs.list(state ? [state] : ["failed", "interrupted"], after, wholeNumber("limit", limit));
  }

  /** Gives a parked run a fresh set of tries; inline, it runs now. Resolves to false if it is not parked. */
  async retry(runKey: string): Promise<boolean> {
    if (!(await this.#runs.unpark(runKey))) return false;
    if (this.#settings.mode === "inline") await this.#runInline(runKey);
    this.#worker?.wake();
    return true;
  }

  /**
   * Answers 503 from now on, and waits for the handlers at work. After `timeoutMs` it aborts their
   * signal and resolves, and they count as cut off. What has not started stays in the inbox.
   */
  async stop({ timeoutMs = 25_000 }: { timeoutMs?: number } = {}): Promise<void> {
    this.#stopping = true;
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([
      Promise.all([this.#worker?.stop(), ...this.#requests]),
      new Promise((resolve) => {
        timer = setTimeout(resolve, Math.min(timeoutMs, 2 ** 31 - 1));
      }),
    ]);
    clearTimeout(timer);
    this.#runner.abandon();
  }

  readonly #receive = async (source: BodySource, header: HeaderReader): Promise<Answer> => {
    const { maxBodyBytes, sender } = this.#settings;
    let body: Buffer | undefined;
    try {
      body = await readBody(source, maxBodyBytes);
    } catch (error) {
      if (!(error instanceof SetupError)) return { status: 400, detail: "The body did not arrive whole." };
      this.#runner.log(messageOf(error));
      return { status: 500, detail: error.message };
    }
    if (!body) return { status: 413, detail: `The body is larger than maxBodyBytes (${maxBodyBytes}).` };

    const delivery = readDelivery(sender, body, header);
    if ("status" in delivery) return delivery;
    if (this.#stopping) return { status: 503, detail: "The receiver is stopping." };

    const answer = this.#accept(delivery).catch((error: unknown) => {
      this.#runner.log(`cannot store run ${delivery.runKey}`, error);
      return { status: 503, detail: "The receiver cannot store the callback." };
    });
    this.#requests.add(answer);
    return answer.finally(() => this.#requests.delete(answer));
  };

  async #accept(delivery: Delivery): Promise<Answer> {
    await this.#runs.accept(delivery);
    this.#worker?.wake();
    if (this.#settings.mode !== "inline") return ACCEPTED;
    await this.#runner.recover();
    await this.#runner.sweep();
    return this.#runInline(delivery.runKey);
  }

  // With no worker, the sender's retries are the only ones, so they go on until the run is settled.
  async #runInline(runKey: string): Promise<Answer> {
    const claim = await this.#runs.claimKey(this.#settings.lease, runKey);
    if (claim)
      return (await this.#runner.run(claim)) ? ACCEPTED : { status: 500, detail: "The handler failed." };
    const run = await this.#runs.read(runKey);
    const settled = !run || run.state === "succeeded" || run.state === "interrupted";
    return settled
      ? ACCEPTED
      : { status: 503, detail: "An earlier delivery of this callback is still at work." };
  }
}
