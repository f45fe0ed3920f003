import type { IncomingMessage, ServerResponse } from "node:http";
import type { Answer } from "./delivery.js";
import { type HeaderReader, parsedBodyError } from "./signature.js";

/** A request's body in chunks. It is a function so that the inbox sees what it throws. */
export type BodySource = () => AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

type Receive = (body: BodySource, header: HeaderReader) => Promise<Answer>;

/** A request from node:http, or from a framework that may have read the body into a property. */
export type NodeRequest = IncomingMessage & { body?: unknown; rawBody?: unknown };

/** Serves a request from node:http or Express. */
export async function serveNode(
  receive: Receive,
  request: NodeRequest,
  response: ServerResponse,
): Promise<void> {
  const answer = await receive(
    () => {
      const kept = [request.rawBody, request.body].find(Buffer.isBuffer);
      if (kept) return [kept];
      if (request.readableDidRead) throw parsedBodyError();
      // Leaving an oversized body early must not close the socket before the 413 is out.
      return request.iterator({ destroyOnReturn: false });
    },
    (name) => request.headers[name]?.toString(),
  );
  request.resume();
  // Timeout middleware may have answered already.
  if (!response.headersSent) response.writeHead(answer.status, headersOf(answer)).end(answer.detail);
}

/** Serves a Fetch Request. */
export async function serveFetch(receive: Receive, request: Request): Promise<Response> {
  const answer = await receive(
    () => {
      if (request.bodyUsed) throw parsedBodyError();
      return request.body ?? [];
    },
    (name) => request.headers.get(name),
  );
  return new Response(answer.detail, { status: answer.status, headers: headersOf(answer) });
}

/** Reads a whole body, or stops and returns nothing once it is past `limit` bytes. */
export async function readBody(source: BodySource, limit: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source()) {
    size += chunk.length;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function headersOf(answer: Answer): Record<string, string> {
  return answer.detail ? { "Content-Type": "text/plain; charset=utf-8" } : {};
}
