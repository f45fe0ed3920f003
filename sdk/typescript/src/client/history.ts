import { paginate } from "./paginate.js";
import type { Transport } from "./transport.js";
import type { Attempt, BodyOf, CallOptions, Occurrence, QueryOf, ResultOf } from "./types.js";

/** The operations on occurrences. */
export class Occurrences {
  constructor(private readonly api: Transport) {}

  /** Reads an occurrence. */
  read(id: string, options?: CallOptions): Promise<ResultOf<"occurrences.read">> {
    return this.api.call("occurrences.read", { ...options, path: { id } });
  }

  /** Reads one page of occurrences, highest id first. */
  list(query?: QueryOf<"occurrences.list">, options?: CallOptions): Promise<ResultOf<"occurrences.list">> {
    return this.api.call("occurrences.list", { ...options, query });
  }

  /** Yields all matching occurrences, highest id first. */
  all(query?: QueryOf<"occurrences.list">, options?: CallOptions): AsyncGenerator<Occurrence, void> {
    return paginate(query?.cursor, (cursor) => this.list({ ...query, cursor }, options));
  }

  /** Cancels one occurrence. */
  cancel(id: string, options?: CallOptions): Promise<ResultOf<"occurrences.cancel">> {
    return this.api.call("occurrences.cancel", { ...options, path: { id } });
  }

  /** Sends a finished occurrence again. With a `redelivery` number, repeating the call orders nothing more. */
  redeliver(
    id: string,
    body?: BodyOf<"occurrences.redeliver">,
    options?: CallOptions,
  ): Promise<ResultOf<"occurrences.redeliver">> {
    return this.api.call("occurrences.redeliver", { ...options, path: { id }, body });
  }

  /** Applies an action to up to 10,000 matching occurrences. Send `nextCursor` as `cursor` to go on. */
  bulk(body: BodyOf<"occurrences.bulk">, options?: CallOptions): Promise<ResultOf<"occurrences.bulk">> {
    return this.api.call("occurrences.bulk", { ...options, body });
  }
}

/** The operations on attempts. */
export class Attempts {
  constructor(private readonly api: Transport) {}

  /** Reads one page of an occurrence's attempts, newest first. */
  list(
    occurrenceId: string,
    query?: QueryOf<"attempts.list">,
    options?: CallOptions,
  ): Promise<ResultOf<"attempts.list">> {
    return this.api.call("attempts.list", { ...options, path: { id: occurrenceId }, query });
  }

  /** Yields all of an occurrence's attempts, newest first. */
  all(
    occurrenceId: string,
    query?: QueryOf<"attempts.list">,
    options?: CallOptions,
  ): AsyncGenerator<Attempt, void> {
    return paginate(query?.cursor, (cursor) => this.list(occurrenceId, { ...query, cursor }, options));
  }

  /** Reads attempts as they are recorded, oldest first. Send `nextCursor` as `after` to follow on. */
  feed(query?: QueryOf<"attempts.feed">, options?: CallOptions): Promise<ResultOf<"attempts.feed">> {
    return this.api.call("attempts.feed", { ...options, query });
  }

  /** Reports on long work. Only the token is taken from `ackUrl`: the header is unsigned, so its host is not trusted. */
  acknowledge(
    ackUrl: string,
    body: BodyOf<"attempts.acknowledge">,
    options?: CallOptions,
  ): Promise<ResultOf<"attempts.acknowledge">> {
    const token = ackUrl.slice(ackUrl.lastIndexOf("/") + 1);
    return this.api.call("attempts.acknowledge", { ...options, path: { token }, body });
  }
}

/** Counts of the runs ahead. */
export class Forecast {
  constructor(private readonly api: Transport) {}

  /** Counts planned runs by bucket, those not yet stored included. */
  read(query?: QueryOf<"forecast.read">, options?: CallOptions): Promise<ResultOf<"forecast.read">> {
    return this.api.call("forecast.read", { ...options, query });
  }
}

/** Counts of what has happened. */
export class Stats {
  constructor(private readonly api: Transport) {}

  /** Reads outcomes and lateness by bucket, and the backlog. */
  read(query?: QueryOf<"stats.read">, options?: CallOptions): Promise<ResultOf<"stats.read">> {
    return this.api.call("stats.read", { ...options, query });
  }
}
