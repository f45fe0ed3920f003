import type { IncomingMessage, ServerResponse } from "node:http";
import type { Answer } from "./delivery.js";
import { type HeaderReader, parsedBodyError } from "./signature.js";

/** A request, whichever server it came through. */
export interface Incoming {
  /** The body in chunks. It is a function so that the inbox sees what it throws. */
  body(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  header: HeaderReader;
  /** Whether the sender has stopped waiting for the answer. */
  gone(): boolean;
}

type Receive = (incoming: Incoming) => Promise<Answer>;

/** A request from node:http, or from a framework that may have read the body into a property. */
export type NodeRequest = IncomingMessage & { body?: unknown; rawBody?: unknown };

/** Serves a request from node:http or Express. */
export async function serveNode(
  receive: Receive,
  request: NodeRequest,
  response: ServerResponse,
): Promise<void> {
  const answer = await receive({
    body() {
      const kept = [request.rawBody, request.body].find(Buffer.isBuffer);
      if (kept) return [kept];
      if (request.readableDidRead) throw parsedBodyError();
      // Leaving an oversized body early must not close the socket before the 413 is out.
      return request.iterator({ destroyOnReturn: false });
    },
    header: (name) => request.headers[name]?.toString(),
    gone: () => response.destroyed,
  });
  request.resume();
  // Timeout middleware may have answered already.
  if (!response.headersSent) response.writeHead(answer.status, headersOf(answer)).end(answer.detail);
}

/** Serves a Fetch Request. */
export async function serveFetch(receive: Receive, request: Request): Promise<Response> {
  const answer = await receive({
    body() {
      if (request.bodyUsed) throw parsedBodyError();
      return request.body ?? [];
    },
    header: (name) => request.headers.get(name),
    gone: () => request.signal.aborted,
  });
  return new Response(answer.detail, { status: answer.status, headers: headersOf(answer) });
}

/** Reads a whole body, or stops and returns nothing once it is past `limit` bytes. */
export async function readBody(incoming: Incoming, limit: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of incoming.body()) {
    size += chunk.length;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function headersOf(answer: Answer): Record<string, string> {
  return answer.detail ? { "Content-Type": "text/plain; charset=utf-8" } : {};
}
