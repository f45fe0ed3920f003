import { paginate } from "./paginate.js";
import { type Change, untilUncontended } from "./retry.js";
import type { Transport } from "./transport.js";
import type {
  BodyOf,
  CallOptions,
  CreateOptions,
  Endpoint,
  QueryOf,
  ResultOf,
  WriteOptions,
} from "./types.js";

/** The operations on endpoints. */
export class Endpoints {
  constructor(private readonly api: Transport) {}

  /** Creates an endpoint. Keep `signingSecret`: no read returns it. */
  create(body: BodyOf<"endpoints.create">, options?: CreateOptions): Promise<ResultOf<"endpoints.create">> {
    return this.api.call("endpoints.create", { ...options, body });
  }

  /** Reads an endpoint. */
  read(id: string, options?: CallOptions): Promise<ResultOf<"endpoints.read">> {
    return this.api.call("endpoints.read", { ...options, path: { id } });
  }

  /** Reads one page of endpoints, newest first. */
  list(query?: QueryOf<"endpoints.list">, options?: CallOptions): Promise<ResultOf<"endpoints.list">> {
    return this.api.call("endpoints.list", { ...options, query });
  }

  /** Yields all matching endpoints, newest first. */
  all(query?: QueryOf<"endpoints.list">, options?: CallOptions): AsyncGenerator<Endpoint, void> {
    return paginate(query?.cursor, (cursor) => this.list({ ...query, cursor }, options));
  }

  /** Changes the fields that are named; `null` clears one. */
  update(
    id: string,
    body: BodyOf<"endpoints.update">,
    options?: WriteOptions,
  ): Promise<ResultOf<"endpoints.update">> {
    return this.api.call("endpoints.update", { ...options, path: { id }, body });
  }

  /** Reads, changes and writes an endpoint, starting over if someone else wrote in between. */
  modify(
    id: string,
    change: Change<Endpoint, BodyOf<"endpoints.update">>,
    options?: CallOptions,
  ): Promise<ResultOf<"endpoints.update">> {
    return untilUncontended(options, async () => {
      const current = await this.read(id, options);
      const patch = await change(current.endpoint);
      return patch ? this.update(id, patch, { ...options, ifMatch: current.endpoint.version }) : current;
    });
  }

  /** Holds an endpoint's callbacks. */
  pause(id: string, options?: WriteOptions): Promise<ResultOf<"endpoints.pause">> {
    return this.api.call("endpoints.pause", { ...options, path: { id } });
  }

  /** Lets a paused endpoint's callbacks go. */
  resume(id: string, options?: WriteOptions): Promise<ResultOf<"endpoints.resume">> {
    return this.api.call("endpoints.resume", { ...options, path: { id } });
  }

  /** Sends one signed test callback, and returns how it went. */
  test(id: string, options?: CallOptions): Promise<ResultOf<"endpoints.test">> {
    return this.api.call("endpoints.test", { ...options, path: { id } });
  }

  /** Replaces the signing secret. The old one signs too until the overlap ends. */
  rotateSecret(
    id: string,
    body?: BodyOf<"endpoints.rotateSecret">,
    options?: WriteOptions,
  ): Promise<ResultOf<"endpoints.rotateSecret">> {
    return this.api.call("endpoints.rotateSecret", { ...options, path: { id }, body });
  }

  /** Deletes an endpoint that has no unfinished schedules. */
  delete(id: string, options?: WriteOptions): Promise<ResultOf<"endpoints.delete">> {
    return this.api.call("endpoints.delete", { ...options, path: { id } });
  }
}
