import type { Problem } from "./types.js";

/**
 * The server's code, or one of the client's own: `no_answer` when the request may or may not have
 * been carried out, and `unexpected_response` when something other than Bide's API answered.
 */
export type ErrorCode = Problem["code"] | "no_answer" | "unexpected_response";

/** A call that failed. Switch on `code`. */
export class BideError extends Error {
  override readonly name = "BideError";
  readonly code: ErrorCode;
  /** What to change. */
  readonly detail: string;
  /** The fields at fault, such as `body.delaySeconds`. */
  readonly errors: NonNullable<Problem["errors"]>;
  /** The HTTP status, if there was a response. */
  readonly status: number | undefined;
  /** Finds the request in the server's log. */
  readonly requestId: string | undefined;
  /** The wait that `Retry-After` asked for. */
  readonly retryAfterMs: number | undefined;
  /** The key that a create or a batch was sent with. Send it again to go on retrying safely. */
  idempotencyKey: string | undefined;

  constructor(
    problem: Pick<Problem, "detail" | "errors"> & { code: ErrorCode },
    response?: Response,
    options?: ErrorOptions,
  ) {
    super(`${problem.code}: ${problem.detail}`, options);
    this.code = problem.code;
    this.detail = problem.detail;
    this.errors = problem.errors ?? [];
    this.status = response?.status;
    this.requestId = response?.headers.get("Request-Id") ?? undefined;
    this.retryAfterMs = waitOf(response?.headers.get("Retry-After") ?? "");
  }
}

function waitOf(retryAfter: string): number | undefined {
  const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}
