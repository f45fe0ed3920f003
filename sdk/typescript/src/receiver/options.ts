import { isAsyncFunction } from "node:util/types";
import { SetupError, wholeNumber } from "../errors.js";
import type { Callback, Sender } from "./delivery.js";
import type { Lease } from "./runs.js";
import { type Secrets, SIGNATURE_HEADER, secretsOf } from "./signature.js";
import type { Store } from "./store.js";

/** Describes an inbox. It needs `store`, `secrets`, and one of `handle` and `handleTx`. */
export interface InboxOptions<Data = unknown, Tx = unknown, Done = unknown> {
  /** From `postgresStore` or `sqliteStore`. */
  store: Store<Tx, Done>;
  /** The endpoint's signing secret, or several during a rotation. */
  secrets: Secrets;
  /** Does the work. Throwing says that it is safe to run again. */
  handle?: (callback: Callback<Data>) => unknown;
  /** Does the work through `tx`, which commits with the record of the run: exactly once, crash or not. */
  handleTx?: (callback: Callback<Data>, tx: Tx) => NoInfer<Done>;
  /** Lets `handle` run again after it was cut off. Otherwise that run is parked as `interrupted`. */
  idempotent?: boolean;
  /** Works before answering, for hosts where nothing runs after the answer. */
  inline?: boolean;
  /** Stores callbacks for another process to run. It takes no handler. */
  acceptOnly?: boolean;
  /** The header that carries the signature. Default `Waiver-Signature`. */
  signatureHeader?: string;
  /** For another sender: the dotted path of the event's id in the body, which becomes the run key. */
  idPath?: string;
  /** Inboxes with different handlers in one database need a table each. Default `bide_inbox`. */
  table?: string;
  /** How many handlers this process's worker runs at once. Default 8. */
  concurrency?: number;
  /** How often the worker tries a run before parking it as `failed`. Default 10. */
  maxAttempts?: number;
  /** The wait after a first failure. It doubles each time, up to an hour. Default 1,000. */
  backoffMs?: number;
  /** How long a process may be silent before its runs count as cut off. Default 10,000. */
  leaseMs?: number;
  /** How long the key of a run that succeeded is kept. Default 30 days. */
  retentionMs?: number;
  /** Told of failures and parked runs. Default `console`. */
  logger?: { warn(message: string): void; error(message: string): void };
}

/** Checked options, with their defaults. */
export type Settings = ReturnType<typeof settingsOf>;

/** Checks options and fills in the defaults. */
export function settingsOf(options: InboxOptions) {
  const {
    store,
    secrets,
    handle,
    handleTx,
    idempotent = false,
    inline = false,
    acceptOnly = false,
    signatureHeader = SIGNATURE_HEADER,
    idPath,
    table = "bide_inbox",
    concurrency = 8,
    maxAttempts = 10,
    backoffMs = 1000,
    leaseMs = 10_000,
    retentionMs = 30 * 86_400_000,
    logger = console,
    ...unknown
  } = options;

  const [stray] = Object.keys(unknown);
  if (stray) throw new SetupError(`An inbox has no option called ${stray}.`);
  if (!store?.dialect) throw new SetupError("store must be postgresStore(pool) or sqliteStore(db).");
  const handlers = [handle, handleTx].filter((each) => typeof each === "function").length;
  if (acceptOnly && (handlers > 0 || inline)) {
    throw new SetupError("acceptOnly runs nothing, so it cannot go with handle, handleTx or inline.");
  }
  if (!acceptOnly && handlers !== 1) throw new SetupError("Give exactly one of handle and handleTx.");
  if (store.synchronous && isAsyncFunction(handleTx)) {
    throw new SetupError(
      "On SQLite, handleTx cannot be async: whatever follows an await would miss the transaction.",
    );
  }
  if (!/^[a-z_][a-z0-9_]{0,47}$/.test(table)) {
    throw new SetupError("table must be up to 48 lower-case letters, digits and underscores.");
  }
  const path = idPath ? idPath.split(".") : undefined;
  if (path?.includes("") || path?.[0] === "$") {
    throw new SetupError("idPath must be field names joined by dots, such as event.id.");
  }

  // A secret that was read from a file ends in a line break.
  const sender: Sender = { secrets: secretsOf(secrets).map((each) => each.trim()), signatureHeader, path };
  const lease: Lease = { ms: wholeNumber("leaseMs", leaseMs), repeatable: idempotent === true || !handle };
  return {
    store,
    handle,
    handleTx,
    inline,
    acceptOnly,
    table,
    logger,
    sender,
    lease,
    concurrency: wholeNumber("concurrency", concurrency),
    maxAttempts: wholeNumber("maxAttempts", maxAttempts),
    backoffMs: wholeNumber("backoffMs", backoffMs),
    retentionMs: wholeNumber("retentionMs", retentionMs),
  };
}
