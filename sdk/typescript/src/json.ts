import { randomUUID } from "node:crypto";

// Node 20 has neither JSON.rawJSON nor source text in a reviver, so exact values
// cross JSON.parse and JSON.stringify as strings that start with a random marker.
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]:,]|[^\s"{}[\]:,]+/g;

/** JSON text that is sent as written: key order, number spelling and all. */
export class RawJson {
  /** Throws a SyntaxError unless `text` is one JSON value. */
  constructor(readonly text: string) {
    JSON.parse(text);
  }
}

/** Like JSON.parse, but an integer that a number cannot hold exactly becomes a bigint. */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!/\d{16}/.test(text)) return value;
  const marker = randomUUID();
  const marked = text.replace(TOKEN, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${marker}${token}"` : token,
  );
  return JSON.parse(marked, (_, item: unknown) =>
    typeof item === "string" && item.startsWith(marker) ? BigInt(item.slice(marker.length)) : item,
  );
}

/** Like JSON.stringify, but writes a bigint or a RawJson exactly, and refuses what would turn into null. */
export function stringifyJson(value: unknown): string {
  const marker = randomUUID();
  const exact: string[] = [];
  const marked = JSON.stringify(value, function (this: Record<string, unknown>, key, item: unknown) {
    const original = this[key];
    const numeric = original instanceof Date ? original.getTime() : item;
    if (typeof numeric === "number" && !Number.isFinite(numeric)) {
      throw new TypeError(`"${key}" is ${original}, which JSON cannot hold.`);
    }
    if (typeof original !== "bigint" && !(original instanceof RawJson)) return item;
    exact.push(original instanceof RawJson ? original.text : String(original));
    return marker;
  });
  return marked.replaceAll(`"${marker}"`, () => exact.shift() ?? "");
}

/** Returns the source text of the value at `path`, if there is one. `text` must be valid JSON. */
export function rawValue(text: string, path: readonly string[]): string | undefined {
  return path.reduce<string | undefined>((parent, name) => parent && rawMember(parent, name), text);
}

function rawMember(text: string, name: string): string | undefined {
  let depth = 0;
  let previous = "";
  let start: number | undefined;
  let found: string | undefined;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (depth === 1 && token === ":" && JSON.parse(previous) === name) start = index + 1;
    if (depth === 1 && start !== undefined && (token === "," || token === "}")) {
      found = text.slice(start, index).trim();
      start = undefined;
    }
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    previous = token;
  }
  return found;
}
