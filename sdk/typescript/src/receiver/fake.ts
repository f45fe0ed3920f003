import { randomBytes } from "node:crypto";
import { stringifyJson } from "../json.js";
import { type Envelope, runKeyOf } from "./delivery.js";
import { SIGNATURE_HEADER, secretsOf, sign, signStandard } from "./signature.js";

/** What a fake callback says. Ids that are left out are new each time. */
export interface FakeCallbackOptions extends Partial<Envelope> {
  secret: string | undefined;
  data?: unknown;
  /** `direct` sends `data` alone. Default `envelope`. */
  bodyMode?: "envelope" | "direct";
  signatureHeader?: string;
}

/** Signs a callback as Bide would, for your own tests: `fetch(url, fakeCallback({ secret, data }))`. */
export function fakeCallback(options: FakeCallbackOptions): {
  method: "POST";
  headers: Record<string, string>;
  body: string;
} {
  const { secret, data = null, bodyMode, signatureHeader = SIGNATURE_HEADER, ...fields } = options;
  const envelope: Envelope = {
    type: fields.type ?? "occurrence.due",
    deliveryId: fields.deliveryId ?? fakeId("dlv"),
    occurrenceId: fields.occurrenceId ?? fakeId("occ"),
    scheduleId: fields.scheduleId ?? fakeId("sch"),
    scheduleName: fields.scheduleName ?? null,
    plannedFor: fields.plannedFor ?? new Date().toISOString(),
    attempt: fields.attempt ?? 1,
    redelivery: fields.redelivery ?? 0,
  };
  const body = stringifyJson(bodyMode === "direct" ? data : { ...envelope, data });
  const bytes = Buffer.from(body);
  const [key = ""] = secretsOf(secret?.trim());
  const runKey = runKeyOf(envelope.occurrenceId, envelope.redelivery);
  const timestamp = String(Math.floor(Date.now() / 1000));
  const standard = signStandard(key, runKey, timestamp, bytes);
  const headers = {
    "Content-Type": "application/json",
    [signatureHeader]: `t=${timestamp},v1=${sign(key, timestamp, bytes).toString("hex")}`,
    "webhook-id": runKey,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${standard.toString("base64")}`,
  };
  return { method: "POST", headers, body };
}

function fakeId(prefix: string): string {
  return `${prefix}_${randomBytes(13).toString("hex")}`;
}
