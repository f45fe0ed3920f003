import { inspect } from "node:util";

/** The program is set up wrongly. The message says what to change. */
export class SetupError extends Error {
  override readonly name = "SetupError";
}

/** Returns `value` if it is a whole number of at least `least`, and otherwise names the option. */
export function wholeNumber(option: string, value: number, least = 1): number {
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw new SetupError(`${option} must be a whole number, ${least} or more.`);
}

/** Describes anything that was thrown. */
export function messageOf(error: unknown): string {
  // A refused connection to a host with several addresses has no message of its own.
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join("; ");
  return error instanceof Error ? error.message : inspect(error);
}
