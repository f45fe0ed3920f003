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
