import { retrying } from "./retry.js";
import type { CallOptions } from "./types.js";

/** Yields the items of every page from `cursor` on. A short or empty page is not the end; a null cursor is. */
export async function* paginate<Item>(
  cursor: string | undefined,
  page: (cursor: string | undefined) => Promise<{ items: Item[]; nextCursor: string | null }>,
): AsyncGenerator<Item, void> {
  let next = cursor;
  do {
    const { items, nextCursor } = await page(next);
    yield* items;
    next = nextCursor ?? undefined;
  } while (next);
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
