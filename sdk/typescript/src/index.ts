export { SetupError } from "./errors.js";
export { parseJson, RawJson, stringifyJson } from "./json.js";
export type { Callback, Envelope } from "./receiver/delivery.js";
export { type FakeCallbackOptions, fakeCallback } from "./receiver/fake.js";
export { type Inbox, openInbox, type RunFilter } from "./receiver/inbox.js";
export type { InboxOptions } from "./receiver/options.js";
export type { Run, RunState } from "./receiver/runs.js";
export { type RawBody, type Secrets, verifyDelivery } from "./receiver/signature.js";
export type { Store } from "./receiver/store.js";
