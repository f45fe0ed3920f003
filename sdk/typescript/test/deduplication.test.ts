import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { testOnBoth } from "./support/databases.js";
import { eventually, repository } from "./support/harness.js";
import { openTestInbox } from "./support/inbox.js";

const table = JSON.parse(readFileSync(`${repository}/testdata/deduplication.json`, "utf8"));

for (const { name, settings, deliveries, runs } of table.cases) {
  testOnBoth(name, async (t, db) => {
    const { send, ran, keys } = await openTestInbox(t, db, { secrets: table.secret, ...settings });
    const accepted: string[] = [];
    for (const {
      body,
      method = "POST",
      secret = table.secret,
      unsigned,
      webhookId,
      headers,
      status,
    } of deliveries) {
      const now = Math.floor(Date.now() / 1000);
      const hex = createHmac("sha256", secret).update(`${now}.${body}`).digest("hex");
      const key = Buffer.from(secret.slice("whsec_".length), "base64");
      const base64 = createHmac("sha256", key).update(`${webhookId}.${now}.${body}`).digest("base64");
      const response = await send({
        method,
        body: body || null,
        headers: {
          ...(!unsigned && { [settings?.signatureHeader ?? "Waiver-Signature"]: `t=${now},v1=${hex}` }),
          ...(webhookId && {
            "webhook-id": webhookId,
            "webhook-timestamp": now,
            "webhook-signature": `v1,${base64}`,
          }),
          ...headers,
        },
      });
      assert.match(String(response.status), new RegExp(status.replaceAll("x", ".")), body);
      assert.ok(!(await response.text()).includes(table.secret));
      if (response.ok) accepted.push(body);
    }
    await eventually(
      "the inbox is idle",
      async () => !(await keys("pending"))[0] && !(await keys("running"))[0],
    );
    assert.deepEqual(ran.map((callback) => callback.runKey).sort(), runs.toSorted());
    for (const callback of ran) assert.ok(accepted.includes(callback.body.toString()));
  });
}
