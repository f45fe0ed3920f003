import { isAsyncFunction } from "node:util/types";
import { SetupError, wholeNumber } from "../errors.js";
import type { Callback, Sender } from "./delivery.js";
import type { Lease } from "./runs.js";
import { type Secrets, SIGNATURE_HEADER, secretsOf } from "./signature.js";
import type { Store } from "./store.js";

/** How to open an inbox. Give exactly one of `handler` and `transactionalHandler`. */
export interface InboxOptions<Data = unknown, Tx = unknown, Done = unknown> {
  /** From `postgresStore` or `sqliteStore`. */
  store: Store<Tx, Done>;
  /** The endpoint's signing secret, or several during a rotation. */
  secret: Secrets;
  /** Does the work. Throwing says that it is safe to run again. */
  handler?: (callback: Callback<Data>) => unknown;
  /** Does the work through `tx`, which commits with the record of the run: exactly once, crash or not. */
  transactionalHandler?: (callback: Callback<Data>, tx: Tx) => NoInfer<Done>;
  /** Lets `handler` run again after a crash cut it off. Otherwise that run is parked as `interrupted`. */
  idempotent?: boolean;
  /**
   * `worker` (the default) answers and then works. `inline` works and then answers, for serverless
   * platforms. `store-only` takes no handler, and leaves the work to other processes.
   */
  mode?: "worker" | "inline" | "store-only";
  /** How many handlers this process's worker runs at once. Default 8. */
  concurrency?: number;
  /** How often the worker tries a run before parking it as `failed`. Default 10. */
  maxTries?: number;
  /** The wait after a first failure. It doubles each time, up to an hour. Default 1,000. */
  retryDelayMs?: number;
  /** How long a process may be silent before its runs count as cut off. Default 10,000. */
  leaseMs?: number;
  /** How long the key of a run that succeeded is remembered. Default 30. */
  keepDays?: number;
  /** A larger request is answered 413. Default 1 MiB. */
  maxBodyBytes?: number;
  /** Inboxes with different handlers in one database need a table each. Default `bide_callbacks`. */
  table?: string;
  /** The header that carries the signature. Default `Waiver-Signature`. */
  signatureHeader?: string;
  /** For another sender: the dotted path of the event's id in the body, which becomes the run key. */
  idPath?: string;
  /** Told of failures and parked runs. Default `console`. */
  logger?: { error(message: string): void };
}

/** Checked options, with their defaults. */
export interface Settings
  extends Required<Omit<InboxOptions, Optional | "secret" | "idempotent" | "leaseMs">> {
  handler: InboxOptions["handler"];
  transactionalHandler: InboxOptions["transactionalHandler"];
  sender: Sender;
  lease: Lease;
}

type Optional = "handler" | "transactionalHandler" | "signatureHeader" | "idPath";

/** Checks options and fills in the defaults. */
export function settingsOf(options: InboxOptions): Settings {
  const {
    store,
    secret,
    handler,
    transactionalHandler,
    idempotent = false,
    mode = "worker",
    concurrency = 8,
    maxTries = 10,
    retryDelayMs = 1000,
    leaseMs = 10_000,
    keepDays = 30,
    maxBodyBytes = 1 << 20,
    table = "bide_callbacks",
    signatureHeader = SIGNATURE_HEADER,
    idPath,
    logger = console,
    ...unknown
  } = options;

  const [stray] = Object.keys(unknown);
  if (stray) throw new SetupError(`An inbox has no option called ${stray}.`);
  if (!store?.dialect) throw new SetupError("store must be postgresStore(pool) or sqliteStore(db).");
  if (!["worker", "inline", "store-only"].includes(mode)) {
    throw new SetupError('mode must be "worker", "inline" or "store-only".');
  }
  const handlers = [handler, transactionalHandler].filter((each) => typeof each === "function");
  if (handlers.length !== (mode === "store-only" ? 0 : 1)) {
    throw new SetupError(
      'Give exactly one of handler and transactionalHandler, or neither in mode "store-only".',
    );
  }
  if (store.synchronous && isAsyncFunction(transactionalHandler)) {
    throw new SetupError(
      "On SQLite, transactionalHandler cannot be async: whatever follows an await would miss the transaction.",
    );
  }

  return {
    store,
    handler,
    transactionalHandler,
    mode,
    table,
    logger,
    // A secret that was read from a file ends in a line break.
    sender: { secrets: secretsOf(secret).map((each) => each.trim()), signatureHeader, idPath },
    lease: { ms: wholeNumber("leaseMs", leaseMs, 100), repeatable: idempotent === true || !handler },
    concurrency: wholeNumber("concurrency", concurrency),
    maxTries: wholeNumber("maxTries", maxTries),
    retryDelayMs: wholeNumber("retryDelayMs", retryDelayMs),
    keepDays: wholeNumber("keepDays", keepDays),
    maxBodyBytes: wholeNumber("maxBodyBytes", maxBodyBytes),
  };
}
