import { parseJson, rawValue } from "../json.js";
import { type HeaderReader, signatureFault, signedWebhookId } from "./signature.js";

const TYPES = ["occurrence.due", "occurrence.failed", "endpoint.failing", "endpoint.recovered"] as const;
const TEST = "endpoint.test";
const ID_RULE = "must be 1 to 255 bytes of text without control characters";

/** What Bide says about a callback, besides its data. */
export interface Envelope {
  /** The last three are alerts, which only an environment's alert endpoint gets. */
  type: (typeof TYPES)[number];
  deliveryId: string;
  occurrenceId: string;
  scheduleId: string;
  scheduleName: string | null;
  plannedFor: string;
  attempt: number;
  redelivery: number;
}

/** One piece of work. A direct or GET callback, or another sender's event, lacks the envelope's fields. */
export interface Callback<Data = unknown> extends Partial<Envelope> {
  /** Names the work: the occurrence id, with `-r1`, `-r2` … after a redelivery. */
  runKey: string;
  /** The schedule's data, or without an envelope the whole body. An integer past 2^53 is a bigint. */
  data: Data;
  /** The JSON text of `data`, as it was sent. */
  rawData: string;
  /** The request body, byte for byte. */
  body: Buffer;
  /** How often the handler has been started for this run, counting this time. `attempt` is that of the request that was stored. */
  runAttempt: number;
  /** Aborted when `close` gives up waiting for the handler. */
  signal: AbortSignal;
}

/** A verified callback, ready to store. Only an envelope has a delivery id. */
export interface Delivery {
  runKey: string;
  deliveryId: string | null;
  body: Buffer;
}

/** What the sender is told. */
export interface Answer {
  status: number;
  detail?: string;
}

/** How a sender signs and names its events. */
export interface Sender {
  secrets: readonly string[];
  signatureHeader: string;
  /** The names on the way to another sender's event id. */
  path: readonly string[] | undefined;
}

/** The answer that ends a sender's retries. */
export const ACCEPTED: Answer = { status: 204 };

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Verifies and validates a request. Returns the answer if there is nothing to store. */
export function readDelivery(sender: Sender, body: Buffer, header: HeaderReader): Delivery | Answer {
  const { secrets, signatureHeader, path } = sender;
  const now = Date.now();
  const fault = signatureFault(body, header(signatureHeader.toLowerCase()), secrets, now);
  if (fault) return { status: 401, detail: `${signatureHeader}: ${fault}` };

  let text: string;
  let fields: Record<string, unknown>;
  try {
    text = textOf(body);
    fields = Object(JSON.parse(text));
  } catch {
    return { status: 400, detail: "the body is not JSON in UTF-8" };
  }

  if (path) {
    const runKey = eventId(text, path);
    if (isId(runKey)) return { runKey, deliveryId: null, body };
    return { status: 400, detail: `the event needs an id at ${path.join(".")}, which ${ID_RULE}` };
  }

  // A direct callback's data may look like an envelope. What gives it away is a signed webhook-id that names another run.
  const { occurrenceId, deliveryId, redelivery } = fields;
  const runKey = runKeyOf(
    [occurrenceId, deliveryId].find(isId) ?? "",
    typeof redelivery === "number" ? redelivery : 0,
  );
  const webhookId = header("webhook-id") !== runKey && signedWebhookId(body, header, secrets, now);
  if (isId(webhookId)) return { runKey: webhookId, deliveryId: null, body };
  const flaw = envelopeFlaw(fields);
  if (flaw) {
    return {
      status: 400,
      detail: `the body is not an envelope (${flaw}), and no signed webhook-id marks it as direct`,
    };
  }
  return fields.type === TEST ? ACCEPTED : { runKey, deliveryId: String(deliveryId), body };
}

/** Unpacks a stored delivery for a handler. */
export function callbackOf<Data>(
  delivery: Delivery,
  runAttempt: number,
  signal: AbortSignal,
): Callback<Data> {
  const { runKey, body } = delivery;
  const text = textOf(body);
  const parsed = parseJson(text);
  const run = { runKey, body, runAttempt, signal };
  if (delivery.deliveryId === null) return { data: parsed as Data, rawData: text, ...run };
  const { data = null, ...envelope } = parsed as Envelope & { data: unknown };
  return { ...envelope, data: data as Data, rawData: rawValue(text, ["data"]) ?? "null", ...run };
}

/** Names the work for one redelivery of an occurrence. */
export function runKeyOf(occurrenceId: string, redelivery: number): string {
  return redelivery === 0 ? occurrenceId : `${occurrenceId}-r${redelivery}`;
}

function textOf(body: Buffer): string {
  return body.length === 0 ? "null" : utf8.decode(body);
}

function envelopeFlaw(fields: Record<string, unknown>): string | undefined {
  const { type, deliveryId, occurrenceId, scheduleId, scheduleName, plannedFor, attempt, redelivery } =
    fields;
  const typed = {
    scheduleId: typeof (scheduleId ?? "") === "string",
    scheduleName: typeof (scheduleName ?? "") === "string",
    plannedFor: typeof (plannedFor ?? "") === "string",
    attempt: Number.isSafeInteger(attempt ?? 0),
    redelivery: Number.isSafeInteger(redelivery ?? 0),
  };
  const [wrong] = Object.entries(typed).find(([, right]) => !right) ?? [];
  if (wrong) return `${wrong} has the wrong type`;
  if (type !== TEST && !TYPES.some((known) => known === type)) return "type is missing or unknown";
  if (!isId(deliveryId)) return `deliveryId ${ID_RULE}`;
  if (type !== TEST && !isId(occurrenceId)) return `occurrenceId ${ID_RULE}`;
  return Number(redelivery ?? 0) < 0 ? "redelivery is negative" : undefined;
}

// A numeric id is taken as written, or two past 2^53 could become one.
function eventId(text: string, path: readonly string[]): unknown {
  const raw = rawValue(text, path) ?? "null";
  return /^-?\d/.test(raw) ? raw : JSON.parse(raw);
}

// Deliveries are stored in batches, so an id that a database would refuse or alter must not get that far.
// U+FFFD stands for any invalid text, so two such ids could collide.
function isId(value: unknown): value is string {
  return (
    typeof value === "string" && /^[^\p{Cc}\p{Cs}\uFFFD]+$/u.test(value) && Buffer.byteLength(value) <= 255
  );
}
