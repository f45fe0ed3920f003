import { parseJson, rawValue } from "../json.js";
import { type HeaderReader, signatureFault, signedWebhookId } from "./signature.js";

/** What Bide says about a callback, besides its data. */
export interface Envelope {
  /** The last three are alerts, which only an environment's alert endpoint gets. */
  type: "occurrence.due" | "occurrence.failed" | "endpoint.failing" | "endpoint.recovered";
  deliveryId: string;
  occurrenceId: string;
  scheduleId: string;
  scheduleName: string | null;
  plannedFor: string;
  attempt: number;
  redelivery: number;
}

/** One piece of work for a handler. */
export interface Callback<Data = unknown> {
  /** Names the work: the occurrence id, with `-r1`, `-r2` … after a redelivery. */
  runKey: string;
  /** The schedule's data, or without an envelope the whole body. An integer past 2^53 is a bigint. */
  data: Data;
  /** The JSON text of `data`, as it was sent. */
  rawData: string;
  /** Absent from direct and GET callbacks, and from other senders' events. */
  envelope: Envelope | undefined;
  /** The request body, byte for byte. */
  body: Buffer;
  /** How often the handler has been started for this run, counting this time. */
  tries: number;
  /** Aborted when `stop` gives up waiting for the handler. */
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
  idPath: string | undefined;
}

/** The answer that ends a sender's retries. */
export const ACCEPTED: Answer = { status: 204 };

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Verifies and validates a request. Returns the answer if there is nothing to store. */
export function readDelivery(sender: Sender, body: Buffer, header: HeaderReader): Delivery | Answer {
  const { secrets, signatureHeader, idPath } = sender;
  const now = Date.now();
  const webhookId = idPath ? undefined : signedWebhookId(body, header, secrets, now);
  const fault = !webhookId && signatureFault(body, header(signatureHeader.toLowerCase()), secrets, now);
  if (fault) return { status: 401, detail: `The ${signatureHeader} header ${fault}.` };

  let text: string;
  let fields: Record<string, unknown>;
  try {
    text = textOf(body);
    fields = Object(JSON.parse(text));
  } catch {
    return { status: 400, detail: "The body is not JSON in UTF-8." };
  }

  if (idPath) {
    const runKey = eventId(text, idPath);
    if (isId(runKey)) return { runKey, deliveryId: null, body };
    return {
      status: 400,
      detail: `The body has no id at ${idPath}: a number, or text of 1 to 255 characters.`,
    };
  }

  const { type, deliveryId, occurrenceId, redelivery } = fields;
  if (isId(type) && isId(deliveryId)) {
    if (type === "endpoint.test") return ACCEPTED;
    if (isId(occurrenceId) && isCount(redelivery)) {
      const runKey = runKeyOf(occurrenceId, redelivery);
      // Under another signed id, this is a direct callback whose data happens to be an envelope.
      if (!webhookId || webhookId === runKey) return { runKey, deliveryId, body };
    }
  }
  if (isId(webhookId)) return { runKey: webhookId, deliveryId: null, body };
  return {
    status: 400,
    detail:
      "The body is not an envelope (type, deliveryId, occurrenceId, redelivery), and no signed webhook-id " +
      "names it. For another sender's events, set idPath.",
  };
}

/** Unpacks a stored delivery for a handler. */
export function callbackOf<Data>(delivery: Delivery, tries: number, signal: AbortSignal): Callback<Data> {
  const { runKey, body } = delivery;
  const text = textOf(body);
  const parsed = parseJson(text);
  if (delivery.deliveryId === null) {
    return { runKey, data: parsed as Data, rawData: text, envelope: undefined, body, tries, signal };
  }
  const { data = null, ...envelope } = parsed as Envelope & { data: unknown };
  return {
    runKey,
    data: data as Data,
    rawData: rawValue(text, ["data"]) ?? "null",
    envelope,
    body,
    tries,
    signal,
  };
}

/** Names the work for one redelivery of an occurrence. */
export function runKeyOf(occurrenceId: string, redelivery: number): string {
  return redelivery === 0 ? occurrenceId : `${occurrenceId}-r${redelivery}`;
}

function textOf(body: Buffer): string {
  return body.length === 0 ? "null" : utf8.decode(body);
}

// A numeric id is taken as written, or two past 2^53 could become one.
function eventId(text: string, idPath: string): unknown {
  const raw = rawValue(text, idPath.split(".")) ?? "null";
  return /^-?\d/.test(raw) ? raw : JSON.parse(raw);
}

// Deliveries are stored in batches, so an id that a database would refuse or alter must not get that far.
function isId(value: unknown): value is string {
  return typeof value === "string" && /^[^\p{Cc}\p{Cs}]{1,255}$/u.test(value);
}

function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && Number(value) >= 0;
}
