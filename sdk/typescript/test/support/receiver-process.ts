import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { openInbox } from "@bide/api-client";
import { connect } from "./connection.js";

export interface ReceiverPlan {
  address: string;
  secret: string;
  /** Die in the handler, after its effect and before its commit. */
  crash?: boolean;
}

const plan: ReceiverPlan = JSON.parse(process.argv[2] ?? "");
const db = connect(plan.address);
const inbox = await openInbox({
  store: db.store,
  secrets: plan.secret,
  leaseMs: 300,
  backoffMs: 10,
  logger: { warn() {}, error() {} },
  handleTx: ({ runKey }, tx) =>
    db.effect(tx, runKey, () => plan.crash && process.kill(process.pid, "SIGKILL")),
});
const server = createServer(inbox.node).listen(0, "127.0.0.1", () => {
  process.send?.((server.address() as AddressInfo).port);
});
process.on("disconnect", () => process.exit());
