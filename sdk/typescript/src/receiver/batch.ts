import { setImmediate } from "node:timers/promises";

const MAX_BATCH = 256;

/**
 * Group commit: returns a function that resolves once its item is written. Items that arrive
 * in one turn of the event loop, or during a write, share the next write and its fsync.
 */
export function batched<Item>(write: (items: Item[]) => Promise<unknown>): (item: Item) => Promise<void> {
  let open: { items: Item[]; written: Promise<void> } | undefined;
  let previous: Promise<unknown> = Promise.resolve();

  async function flush(items: Item[]): Promise<void> {
    await previous;
    await setImmediate();
    if (open?.items === items) open = undefined;
    await write(items);
  }

  return (item) => {
    if (!open || open.items.length === MAX_BATCH) {
      const items: Item[] = [];
      open = { items, written: flush(items) };
      previous = open.written.catch(() => {});
    }
    open.items.push(item);
    return open.written;
  };
}
