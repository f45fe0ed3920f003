import { randomUUID } from "node:crypto";
import { messageOf, SetupError, wholeNumber } from "../errors.js";
import { routes } from "../generated/routes.js";
import { parseJson, stringifyJson } from "../json.js";
import { BideError, type ErrorCode } from "./error.js";
import { retrying } from "./retry.js";
import type {
  BodyOf,
  CreateOptions,
  Detailed,
  OperationId,
  Problem,
  RequestOf,
  ResultOf,
  WriteOptions,
} from "./types.js";

/** How to reach a server. */
export interface ClientOptions {
  /** Default `http://127.0.0.1:7420`. */
  baseUrl?: string | URL;
  /** A token that starts with `bide_`. Unset, it is a set-up error. */
  apiKey: string | undefined;
  /** The limit for each try. Default 30,000. */
  timeoutMs?: number;
  /** How many more tries a call gets when that is safe. Default 5. */
  maxRetries?: number;
  /** The wait before the first retry. It doubles five times. Default 250. */
  retryDelayMs?: number;
  /** Default: the global `fetch`. */
  fetch?: typeof fetch;
}

type AnyRequest = CreateOptions & WriteOptions & { path?: object; query?: object; body?: unknown };

const KEYED: readonly OperationId[] = ["schedules.create", "endpoints.create", "schedules.batch"];
// These answer only after callbacks have been made, which an endpoint may take 900 s over.
// Node's own fetch still gives up on the headers at 300 s: the README has the way round.
const SLOW: readonly OperationId[] = ["endpoints.test", "clock.advance"];
const SLOW_MS = 900_000;
const REPEATABLE: readonly ErrorCode[] = ["no_answer", "rate_limited", "service_unavailable"];
// Any other write may have been carried out, unless it was turned away at the door.
const UNREPEATABLE: readonly ErrorCode[] = ["rate_limited"];
const GATEWAY_FAILURES = [502, 503, 504];

/** Sends operations, and retries those that are safe to repeat. */
export class Transport {
  readonly #baseUrl: string;
  readonly #apiKey: string;
  readonly #timeoutMs: number;
  readonly #retry: { maxRetries: number; firstDelayMs: number };
  readonly #fetch: typeof fetch | undefined;

  constructor(options: ClientOptions) {
    const {
      baseUrl = "http://127.0.0.1:7420",
      apiKey,
      timeoutMs = 30_000,
      maxRetries = 5,
      retryDelayMs = 250,
      fetch,
      ...unknown
    } = options;
    const [stray] = Object.keys(unknown);
    if (stray) throw new SetupError(`A client has no option called ${stray}.`);
    // Headers would refuse a malformed key too, but with the key in its message.
    this.#apiKey = apiKey?.trim() ?? "";
    if (!/^[!-~]+$/.test(this.#apiKey)) {
      throw new SetupError("apiKey is empty or malformed. Pass a token that starts with bide_.");
    }
    this.#baseUrl = String(baseUrl).trim().replace(/\/$/, "");
    if (!/^https?:\/\/[^@?#]+$/i.test(this.#baseUrl) || !URL.canParse(this.#baseUrl)) {
      throw new SetupError("baseUrl must start with http:// or https://, and have no credentials or query.");
    }
    this.#timeoutMs = wholeNumber("timeoutMs", timeoutMs);
    this.#retry = {
      maxRetries: wholeNumber("maxRetries", maxRetries, 0),
      firstDelayMs: wholeNumber("retryDelayMs", retryDelayMs),
    };
    this.#fetch = fetch;
  }

  /** Sends an operation and returns the body of its response. */
  async call<Id extends OperationId>(id: Id, request: RequestOf<Id>): Promise<ResultOf<Id>> {
    return (await this.send<ResultOf<Id>>(id, request as AnyRequest)).body;
  }

  /** Sends an operation. Every retry carries the same key and the same bytes. */
  async send<Body>(id: OperationId, request: AnyRequest): Promise<Detailed<Body>> {
    if (!Object.hasOwn(routes, id)) throw new TypeError(`Bide has no operation called ${id}.`);
    const [method, template] = routes[id];
    const url = this.#baseUrl + pathOf(template, request.path) + searchOf(request.query);
    const headers = new Headers(request.headers);
    const key = KEYED.includes(id)
      ? (request.idempotencyKey ?? headers.get("Idempotency-Key") ?? randomUUID())
      : undefined;
    let input = request.body;
    if (id === "schedules.bulk" || id === "occurrences.bulk") checkFilter(input as BodyOf<typeof id>);
    if (id === "schedules.batch") input = withItemKeys(input as BodyOf<typeof id>, key);
    else if (key !== undefined) headers.set("Idempotency-Key", key);
    const body = input === undefined ? undefined : stringifyJson(input);

    const { ifMatch, signal, timeoutMs = this.#timeoutMs + (SLOW.includes(id) ? SLOW_MS : 0) } = request;
    headers.set("Authorization", `Bearer ${this.#apiKey}`);
    if (body) headers.set("Content-Type", "application/json");
    if (ifMatch !== undefined)
      headers.set("If-Match", typeof ifMatch === "number" ? `"${ifMatch}"` : ifMatch);

    const repeatable = method === "GET" || id === "schedules.preview" || key !== undefined;
    try {
      return await retrying({ ...this.#retry, codes: repeatable ? REPEATABLE : UNREPEATABLE }, signal, () =>
        this.#once<Body>(url, { method, headers, body, redirect: "manual" }, timeoutMs, signal),
      );
    } catch (error) {
      if (error instanceof BideError) error.idempotencyKey = key;
      throw error;
    }
  }

  async #once<Body>(
    url: string,
    init: RequestInit,
    timeoutMs: number,
    signal?: AbortSignal,
  ): Promise<Detailed<Body>> {
    signal?.throwIfAborted();
    // Node 20 can collect an AbortSignal.timeout inside AbortSignal.any before it fires.
    const controller = new AbortController();
    const abort = () => controller.abort(new Error(`nothing came within ${timeoutMs} ms`));
    const timer = setTimeout(abort, timeoutMs);
    signal?.addEventListener("abort", abort);
    let response: Response;
    let text: string;
    try {
      response = await (this.#fetch ?? fetch)(url, { ...init, signal: controller.signal });
      text = await response.text();
    } catch (cause) {
      signal?.throwIfAborted();
      const reason = messageOf((cause instanceof Error && cause.cause) || cause);
      throw new BideError(
        { code: "no_answer", detail: `${this.#baseUrl} did not answer: ${reason}.` },
        undefined,
        { cause },
      );
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
    return { status: response.status, headers: response.headers, body: bodyOf(response, text) as Body };
  }
}

function bodyOf(response: Response, text: string): unknown {
  if (response.status === 204) return undefined;
  let body: Partial<Problem> | undefined;
  try {
    body = Object(parseJson(text));
  } catch {
    // Not Bide's: reported below.
  }
  if (body && response.ok) return body;
  if (typeof body?.code === "string" && typeof body.detail === "string")
    throw new BideError(body as Problem, response);
  throw new BideError(
    GATEWAY_FAILURES.includes(response.status)
      ? { code: "no_answer", detail: `A proxy answered ${response.status} in Bide's place.` }
      : {
          code: "unexpected_response",
          detail: `A ${response.status} came from something other than Bide's API. Check baseUrl.`,
        },
    response,
  );
}

// An undefined or null member is no filter, and the action would reach all that it was meant to leave out.
function checkFilter(bulk: { filter?: object }): void {
  for (const [name, value] of Object.entries(bulk?.filter ?? {})) {
    if (value === undefined || value === null)
      throw new TypeError(`filter.${name} is ${value}. Give it a value, or leave it out.`);
  }
}

// A key for each item makes a batch safe to repeat. One without a list of items is left for the server to refuse.
function withItemKeys(batch: BodyOf<"schedules.batch">, key: string | undefined): BodyOf<"schedules.batch"> {
  if (!Array.isArray(batch?.items)) return batch;
  const items = batch.items.map((item, n) => ({
    ...item,
    idempotencyKey: item.idempotencyKey ?? `${key}:${n}`,
  }));
  return { ...batch, items };
}

function pathOf(template: string, values: object = {}): string {
  return template.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value: unknown = Reflect.get(values, name);
    // A URL folds these away, escaped or not, and the request would reach another route.
    if (typeof value !== "string" || ["", ".", ".."].includes(value)) {
      throw new TypeError(`${name} must be a string other than "", "." and "..".`);
    }
    return encodeURIComponent(value);
  });
}

function searchOf(query: object = {}): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    for (const each of [value ?? []].flat())
      search.append(name, each instanceof Date ? each.toISOString() : each);
  }
  return search.size > 0 ? `?${search}` : "";
}
