import type { components, operations } from "../generated/schema.js";

/** Every named type in the OpenAPI file. */
export type Schemas = components["schemas"];

/** When to call, and with what data. */
export type Schedule = Schemas["Schedule"];
/** One planned firing of a schedule. */
export type Occurrence = Schemas["Occurrence"];
/** One HTTP request for an occurrence. */
export type Attempt = Schemas["Attempt"];
/** Where callbacks go, how they are signed, and how fast. */
export type Endpoint = Schemas["Endpoint"];
/** A refusal, as the server words it. */
export type Problem = Schemas["Problem"];

/** The name of an operation, such as `schedules.create`. */
export type OperationId = keyof operations;

type Json<Message> = Message extends { content: { "application/json": infer Body } } ? Body : undefined;
type Responses<Id extends OperationId> = operations[Id]["responses"];

/** An operation's request body. */
export type BodyOf<Id extends OperationId> = Json<operations[Id]["requestBody"]>;
/** An operation's query parameters. */
export type QueryOf<Id extends OperationId> = operations[Id]["parameters"]["query"];
/** The body of an operation's successful response. */
export type ResultOf<Id extends OperationId> = Json<Responses<Id>[keyof Responses<Id> & (200 | 201 | 204)]>;

/** What every call takes. */
export interface CallOptions {
  /** Ends the call, and its retries. */
  signal?: AbortSignal;
  /** Overrides the client's limit for each try. */
  timeoutMs?: number;
  /** More request headers, such as `traceparent`. */
  headers?: Record<string, string>;
}

/** What a create takes. */
export interface CreateOptions extends CallOptions {
  /**
   * 16 to 255 printable ASCII characters. Default: a new key, which covers this call's own retries.
   * In a batch, an item without a key of its own gets this one, a colon and its index.
   */
  idempotencyKey?: string;
}

/** What a write to a schedule or an endpoint takes. */
export interface WriteOptions extends CallOptions {
  /** Write only if the resource still has this `version`, or this ETag. */
  ifMatch?: number | string;
}

type Part<Name extends string, Value> = undefined extends Value
  ? { [N in Name]?: Value }
  : { [N in Name]: Value };

/** Everything that one operation can be given. */
export type RequestOf<Id extends OperationId> = CreateOptions &
  WriteOptions &
  Part<"path", operations[Id]["parameters"]["path"]> &
  Part<"query", QueryOf<Id>> &
  Part<"body", BodyOf<Id>>;

/** A successful response in full. */
export interface Detailed<Body> {
  status: number;
  headers: Headers;
  body: Body;
}
