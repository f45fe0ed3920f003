import { paginate } from "./paginate.js";
import { type Change, untilUncontended } from "./retry.js";
import type { Transport } from "./transport.js";
import type {
  BodyOf,
  CallOptions,
  CreateOptions,
  QueryOf,
  ResultOf,
  Schedule,
  WriteOptions,
} from "./types.js";

/** The operations on schedules. */
export class Schedules {
  constructor(private readonly api: Transport) {}

  /** Creates a schedule, once, however often the request has to be sent. */
  create(body: BodyOf<"schedules.create">, options?: CreateOptions): Promise<ResultOf<"schedules.create">> {
    return this.api.call("schedules.create", { ...options, body });
  }

  /** Creates the named schedule or replaces its definition. */
  put(
    name: string,
    body: BodyOf<"schedules.put">,
    options?: WriteOptions,
  ): Promise<ResultOf<"schedules.put">> {
    return this.api.call("schedules.put", { ...options, path: { name }, body });
  }

  /** Creates up to 1,000 schedules. Each succeeds or fails alone, so check every result. */
  batch(body: BodyOf<"schedules.batch">, options?: CreateOptions): Promise<ResultOf<"schedules.batch">> {
    return this.api.call("schedules.batch", { ...options, body });
  }

  /** Reads a schedule, with its only or next occurrence. */
  read(id: string, options?: CallOptions): Promise<ResultOf<"schedules.read">> {
    return this.api.call("schedules.read", { ...options, path: { id } });
  }

  /** Reads one page of schedules, newest first. */
  list(query?: QueryOf<"schedules.list">, options?: CallOptions): Promise<ResultOf<"schedules.list">> {
    return this.api.call("schedules.list", { ...options, query });
  }

  /** Yields all matching schedules, newest first. */
  all(query?: QueryOf<"schedules.list">, options?: CallOptions): AsyncGenerator<Schedule, void> {
    return paginate(query?.cursor, (cursor) => this.list({ ...query, cursor }, options));
  }

  /** Changes the fields that are named; `null` clears one. */
  update(
    id: string,
    body: BodyOf<"schedules.update">,
    options?: WriteOptions,
  ): Promise<ResultOf<"schedules.update">> {
    return this.api.call("schedules.update", { ...options, path: { id }, body });
  }

  /** Reads, changes and writes a schedule, starting over if someone else wrote in between. */
  modify(
    id: string,
    change: Change<Schedule, BodyOf<"schedules.update">>,
    options?: CallOptions,
  ): Promise<ResultOf<"schedules.update">> {
    return untilUncontended(options, async () => {
      const current = await this.read(id, options);
      const patch = await change(current.schedule);
      return patch ? this.update(id, patch, { ...options, ifMatch: current.schedule.version }) : current;
    });
  }

  /** Holds a schedule, and its retries too. */
  pause(id: string, options?: WriteOptions): Promise<ResultOf<"schedules.pause">> {
    return this.api.call("schedules.pause", { ...options, path: { id } });
  }

  /** Lets a paused schedule go on. */
  resume(id: string, options?: WriteOptions): Promise<ResultOf<"schedules.resume">> {
    return this.api.call("schedules.resume", { ...options, path: { id } });
  }

  /** Ends a schedule. No attempt starts after this resolves. */
  cancel(id: string, options?: WriteOptions): Promise<ResultOf<"schedules.cancel">> {
    return this.api.call("schedules.cancel", { ...options, path: { id } });
  }

  /** Fires a recurring schedule once now, or moves a one-shot to now. */
  run(id: string, options?: WriteOptions): Promise<ResultOf<"schedules.run">> {
    return this.api.call("schedules.run", { ...options, path: { id } });
  }

  /** Erases a finished schedule with its data and history. */
  delete(id: string, options?: WriteOptions): Promise<ResultOf<"schedules.delete">> {
    return this.api.call("schedules.delete", { ...options, path: { id } });
  }

  /** Applies an action to up to 10,000 matching schedules. Send `nextCursor` as `cursor` to go on. */
  bulk(body: BodyOf<"schedules.bulk">, options?: CallOptions): Promise<ResultOf<"schedules.bulk">> {
    return this.api.call("schedules.bulk", { ...options, body });
  }

  /** Says when a trigger would fire, and stores nothing. */
  preview(body: BodyOf<"schedules.preview">, options?: CallOptions): Promise<ResultOf<"schedules.preview">> {
    return this.api.call("schedules.preview", { ...options, body });
  }
}
