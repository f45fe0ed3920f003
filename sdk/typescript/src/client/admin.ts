import { paginate } from "./paginate.js";
import type { Transport } from "./transport.js";
import type { BodyOf, CallOptions, QueryOf, ResultOf, Schemas } from "./types.js";

/** The operations on API keys. */
export class Keys {
  constructor(private readonly api: Transport) {}

  /** Issues a key. Its token is shown only this once. */
  create(body: BodyOf<"keys.create">, options?: CallOptions): Promise<ResultOf<"keys.create">> {
    return this.api.call("keys.create", { ...options, body });
  }

  /** Reads one page of keys, newest first. */
  list(query?: QueryOf<"keys.list">, options?: CallOptions): Promise<ResultOf<"keys.list">> {
    return this.api.call("keys.list", { ...options, query });
  }

  /** Yields all matching keys, newest first. */
  all(query?: QueryOf<"keys.list">, options?: CallOptions): AsyncGenerator<Schemas["Key"], void> {
    return paginate(query?.cursor, (cursor) => this.list({ ...query, cursor }, options));
  }

  /** Revokes a key. */
  revoke(id: string, options?: CallOptions): Promise<ResultOf<"keys.revoke">> {
    return this.api.call("keys.revoke", { ...options, path: { id } });
  }
}

/** The operations on environments. */
export class Environments {
  constructor(private readonly api: Transport) {}

  /** Creates an environment, and its organization and project if they are missing. */
  create(
    body: BodyOf<"environments.create">,
    options?: CallOptions,
  ): Promise<ResultOf<"environments.create">> {
    return this.api.call("environments.create", { ...options, body });
  }

  /** Reads one page of environments, newest first. */
  list(query?: QueryOf<"environments.list">, options?: CallOptions): Promise<ResultOf<"environments.list">> {
    return this.api.call("environments.list", { ...options, query });
  }

  /** Yields all matching environments, newest first. */
  all(
    query?: QueryOf<"environments.list">,
    options?: CallOptions,
  ): AsyncGenerator<Schemas["Environment"], void> {
    return paginate(query?.cursor, (cursor) => this.list({ ...query, cursor }, options));
  }

  /** Changes the fields that are named, such as `alertEndpoint`. */
  update(
    id: string,
    body: BodyOf<"environments.update">,
    options?: CallOptions,
  ): Promise<ResultOf<"environments.update">> {
    return this.api.call("environments.update", { ...options, path: { id }, body });
  }
}

/** The movable clock, which only `bide dev` has. */
export class Clock {
  constructor(private readonly api: Transport) {}

  /** Reads the server's time. */
  read(options?: CallOptions): Promise<ResultOf<"clock.read">> {
    return this.api.call("clock.read", { ...options });
  }

  /** Steps through every due time on the way, and resolves once each callback has been answered. */
  advance(body: BodyOf<"clock.advance">, options?: CallOptions): Promise<ResultOf<"clock.advance">> {
    return this.api.call("clock.advance", { ...options, body });
  }
}
