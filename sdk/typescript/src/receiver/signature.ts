import { createHmac, timingSafeEqual } from "node:crypto";
import { isAnyArrayBuffer, isUint8Array } from "node:util/types";
import { SetupError } from "../errors.js";

/** The header that carries the signature unless the endpoint names another. */
export const SIGNATURE_HEADER = "Waiver-Signature";

const TOLERANCE_SECONDS = 300;

/** A request body exactly as it arrived. A string stands for its UTF-8 bytes. */
export type RawBody = Uint8Array | ArrayBuffer | string;

/** One signing secret, or several during a rotation. None may be unset or empty. */
export type Secrets = string | undefined | readonly (string | undefined)[];

/** Reads a request header by its lower-case name. */
export type HeaderReader = (name: string) => string | null | undefined;

/**
 * Reports whether `header` signs `rawBody` under one of the secrets, within 300 s of `now` (milliseconds).
 * Throws a SetupError if there is no secret or the body has been parsed.
 */
export function verifyDelivery(
  rawBody: RawBody,
  header: string | readonly string[] | null | undefined,
  secrets: Secrets,
  now: number = Date.now(),
): boolean {
  return signatureFault(bytesOf(rawBody), header?.toString(), secretsOf(secrets), now) === undefined;
}

/** Says why `header` does not sign `body`, in words that are safe to send back, or nothing if it does. */
export function signatureFault(
  body: Buffer,
  header: string | null | undefined,
  secrets: readonly string[],
  now: number,
): string | undefined {
  if (!header) return "the signature header is missing";
  const fields = header.split(",").map((field) => field.trim());
  const timestamp = fields.findLast((field) => field.startsWith("t="))?.slice(2) ?? "";
  const offered = fields
    .filter((field) => /^v1=[0-9a-fA-F]{64}$/.test(field))
    .map((field) => Buffer.from(field.slice(3), "hex"));
  if (!/^\d+$/.test(timestamp) || offered.length === 0) {
    return "the signature header is malformed: it needs a timestamp in Unix seconds and a v1 signature";
  }
  if (!isFresh(timestamp, now))
    return "the signature's timestamp is more than 5 minutes from now: check both clocks";
  const expected = secrets.map((secret) => sign(secret, timestamp, body));
  return anyMatch(offered, expected)
    ? undefined
    : "no signature matches: check the signing secret, and verify the body's bytes as they arrived";
}

/** Returns `webhook-id` if `webhook-signature` vouches for it and for the body (Standard Webhooks). */
export function signedWebhookId(
  body: Buffer,
  header: HeaderReader,
  secrets: readonly string[],
  now: number,
): string | undefined {
  const id = header("webhook-id");
  const timestamp = header("webhook-timestamp") ?? "";
  if (!id || !/^\d+$/.test(timestamp) || !isFresh(timestamp, now)) return undefined;
  const offered = (header("webhook-signature") ?? "")
    .split(" ")
    .filter((entry) => entry.startsWith("v1,"))
    .map((entry) => Buffer.from(entry.slice(3), "base64"));
  const expected = secrets.map((secret) => signStandard(secret, id, timestamp, body));
  return anyMatch(offered, expected) ? id : undefined;
}

/** Computes a `v1` value of the signature header. */
export function sign(key: string | Buffer, prefix: string, body: Buffer): Buffer {
  return createHmac("sha256", key).update(`${prefix}.`).update(body).digest();
}

/** Computes a Standard Webhooks signature. A `whsec_…` secret is decoded, and any other is its own key. */
export function signStandard(secret: string, id: string, timestamp: string, body: Buffer): Buffer {
  // Buffer decodes any text as base64, at worst to an empty key that anyone could sign with.
  const encoded = /^whsec_([A-Za-z0-9+/]{2,}={0,2})$/.exec(secret)?.[1];
  return sign(
    encoded && encoded.length % 4 === 0 ? Buffer.from(encoded, "base64") : secret,
    `${id}.${timestamp}`,
    body,
  );
}

/** Lists the secrets, and throws if there is none or one is empty. */
export function secretsOf(secrets: Secrets): string[] {
  const all = [secrets].flat();
  if (all.length > 0 && all.every((each): each is string => Boolean(each?.trim()))) return all;
  throw new SetupError(
    "The signing secret is empty: use the one returned when the endpoint was created or its secret rotated.",
  );
}

/** Returns the bytes of a raw body, and throws for a parsed one. */
function bytesOf(body: unknown): Buffer {
  if (typeof body === "string") return Buffer.from(body);
  if (isUint8Array(body)) return Buffer.from(body.buffer, body.byteOffset, body.byteLength);
  if (isAnyArrayBuffer(body)) return Buffer.from(body);
  throw parsedBodyError();
}

/** Explains how to get at the bytes that a body parser has used up. */
export function parsedBodyError(): SetupError {
  return new SetupError(
    "The request body was already read or parsed, and the signature covers its raw bytes. " +
      'In Express, register this route before express.json(), or use express.raw({ type: "*/*" }) for it. ' +
      "With a Fetch Request, pass it on before anything calls json() or text().",
  );
}

function isFresh(timestamp: string, now: number): boolean {
  return Math.abs(Math.floor(now / 1000) - Number(timestamp)) <= TOLERANCE_SECONDS;
}

function anyMatch(offered: Buffer[], expected: Buffer[]): boolean {
  return expected.some((want) =>
    offered.some((got) => got.length === want.length && timingSafeEqual(got, want)),
  );
}
