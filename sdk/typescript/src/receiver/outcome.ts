import { messageOf } from "../errors.js";
import type { Settings } from "./options.js";
import type { Claim, Failure } from "./runs.js";

const MAX_BACKOFF_MS = 3_600_000;
const MAX_ERROR_BYTES = 2048;

/** Thrown by a handler, it parks the run as `failed` without further attempts. */
export class PermanentError extends Error {
  override readonly name = "PermanentError";
}

/** Thrown by a handler, it says that the work may have happened. The run counts as cut off by a crash. */
export class InterruptedError extends Error {
  override readonly name = "InterruptedError";
}

/** Decides what becomes of a run whose attempt ended in `error`. */
export function judge(settings: Settings, { attempts, repeatable }: Claim, error: unknown): Failure {
  // PostgreSQL refuses NUL.
  const text = Buffer.from(messageOf(error).replaceAll("\0", "")).toString("utf8", 0, MAX_ERROR_BYTES);
  if (error instanceof InterruptedError && !repeatable) return { state: "interrupted", waitMs: 0, text };
  if (error instanceof PermanentError || (attempts >= settings.maxAttempts && !settings.inline)) {
    return { state: "failed", waitMs: 0, text };
  }
  const backoffMs = Math.min(settings.backoffMs * 2 ** (attempts - 1), MAX_BACKOFF_MS);
  return { state: "pending", waitMs: Math.round(backoffMs * (1 + Math.random() / 5)), text };
}
