import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fakeCallback, verifyDelivery } from "@bide/api-client";
import { signedWebhookId } from "../src/receiver/signature.js";
import { repository, secret } from "./support/harness.js";

for (const line of readFileSync(`${repository}/testdata/signatures.jsonl`, "utf8").trim().split("\n")) {
  const row = JSON.parse(line);
  test(`signature: ${row.name}`, () => {
    const verify = () =>
      verifyDelivery(Buffer.from(row.bodyBase64, "base64"), row.header, row.secret, row.now * 1000);
    if (row.secret === "") assert.throws(verify, { name: "SetupError", message: /secret is empty/ });
    else assert.equal(verify(), row.valid);
  });
}

const { body, headers } = fakeCallback({ secret, data: "naïve 日本" });
const header = headers["Waiver-Signature"];

test("any of several secrets may match, and none may be empty", () => {
  assert.equal(verifyDelivery(body, header, ["other", secret]), true);
  assert.equal(verifyDelivery(body, header, ["other"]), false);
  for (const secrets of [[], [secret, undefined], [secret, " "]]) {
    assert.throws(() => verifyDelivery(body, header, secrets), /secret is empty/);
  }
});

test("a body may be a view into a larger buffer, or an ArrayBuffer", () => {
  const padded = new TextEncoder().encode(`  ${body}`);
  assert.equal(verifyDelivery(padded.subarray(2), header, secret), true);
  assert.equal(verifyDelivery(padded.slice(2).buffer, header, secret), true);
});

test("a parsed body is a set-up error that says how to fix the route", () => {
  assert.throws(() => verifyDelivery(JSON.parse(body), header, secret), /before express\.json\(\)/);
});

test("a webhook-id counts only while its signature is fresh", () => {
  const idAt = (now: number) => signedWebhookId(Buffer.from(body), (name) => headers[name], [secret], now);
  assert.equal(idAt(Date.now()), headers["webhook-id"]);
  assert.equal(idAt(Date.now() + 310_000), undefined);
  assert.equal(idAt(Date.now() - 310_000), undefined);
});

test("a secret that is not base64 does not turn into an empty key", () => {
  const digest = createHmac("sha256", "").update("occ_1.1000.").digest("base64");
  const sent = new Headers({
    "webhook-id": "occ_1",
    "webhook-timestamp": "1000",
    "webhook-signature": `v1,${digest}`,
  });
  assert.equal(
    signedWebhookId(Buffer.alloc(0), (name) => sent.get(name), ["whsec_", "whsec_!!!!", "鍵"], 1_000_000),
    undefined,
  );
});
