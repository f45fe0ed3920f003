import { setTimeout as sleep } from "node:timers/promises";
import { BideError, type ErrorCode } from "./error.js";
import type { CallOptions } from "./types.js";

// Rather than hang for longer, a call fails with retryAfterMs and leaves the choice to its caller.
const LONGEST_WAIT_MS = 60_000;

/** Which failures to try again, how often, and how soon. */
export interface RetryPolicy {
  codes: readonly ErrorCode[];
  maxRetries: number;
  firstDelayMs: number;
}

/** Calls `attempt` until it succeeds or the policy gives up, with back-off, jitter and `Retry-After`. */
export async function retrying<T>(
  policy: RetryPolicy,
  signal: AbortSignal | undefined,
  attempt: () => Promise<T>,
): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof BideError) || !policy.codes.includes(error.code)) throw error;
      const asked = error.retryAfterMs ?? 0;
      if (retries >= policy.maxRetries || asked > LONGEST_WAIT_MS) throw error;
      const backOff = policy.firstDelayMs * 2 ** Math.min(retries, 5);
      await sleep(asked + backOff * (0.5 + Math.random() / 2), null, { signal }).catch(() =>
        signal?.throwIfAborted(),
      );
    }
  }
}

/** Decides on a change, given the resource as it is now. It may be called again. Return nothing to change nothing. */
export type Change<Resource, Patch> = (current: Resource) => Patch | undefined | Promise<Patch | undefined>;

/** Repeats a read followed by a conditional write, for as long as others keep getting in between. */
export function untilUncontended<T>(
  options: CallOptions | undefined,
  readAndWrite: () => Promise<T>,
): Promise<T> {
  return retrying(
    { codes: ["version_conflict"], maxRetries: 20, firstDelayMs: 10 },
    options?.signal,
    readAndWrite,
  );
}
