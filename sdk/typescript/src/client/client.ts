import { Clock, Environments, Keys } from "./admin.js";
import { Endpoints } from "./endpoints.js";
import { Attempts, Forecast, Occurrences, Stats } from "./history.js";
import { Schedules } from "./schedules.js";
import { type ClientOptions, Transport } from "./transport.js";
import type { Detailed, OperationId, RequestOf, ResultOf } from "./types.js";

/** A client of Bide's API. Each operation is the method of the same name, such as `schedules.create`. */
export class BideClient {
  readonly schedules: Schedules;
  readonly occurrences: Occurrences;
  readonly attempts: Attempts;
  readonly endpoints: Endpoints;
  readonly forecast: Forecast;
  readonly stats: Stats;
  readonly keys: Keys;
  readonly environments: Environments;
  readonly clock: Clock;
  readonly #api: Transport;

  constructor(options: ClientOptions) {
    const api = new Transport(options);
    this.#api = api;
    this.schedules = new Schedules(api);
    this.occurrences = new Occurrences(api);
    this.attempts = new Attempts(api);
    this.endpoints = new Endpoints(api);
    this.forecast = new Forecast(api);
    this.stats = new Stats(api);
    this.keys = new Keys(api);
    this.environments = new Environments(api);
    this.clock = new Clock(api);
  }

  /** Calls any operation, and returns the status and headers (`ETag`, `Idempotency-Replayed`) with the body. */
  requestDetailed<Id extends OperationId>(id: Id, request?: RequestOf<Id>): Promise<Detailed<ResultOf<Id>>> {
    return this.#api.send(id, request ?? {});
  }
}
