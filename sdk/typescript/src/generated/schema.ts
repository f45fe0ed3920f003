// Code generated from openapi.json by `npm run generate`. DO NOT EDIT.

export interface paths {
    "/v1/acks/{token}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Acknowledge long work
         * @description This is the URL in a callback's Bide-Ack-Url header. It needs no API key, and is good for that attempt alone.
         */
        post: operations["attempts.acknowledge"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/attempts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Follow attempts, oldest first
         * @description Send each answer's nextCursor as after to get what has been recorded since.
         */
        get: operations["attempts.feed"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/dev/clock": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read the clock of `bide dev`
         * @description `bide serve` answers not_found.
         */
        get: operations["clock.read"];
        put?: never;
        /**
         * Move the clock of `bide dev` forward
         * @description It steps through every due time on the way, and answers when each attempt has had its outcome.
         */
        post: operations["clock.advance"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/endpoints": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List endpoints, newest first
         * @description Follow nextCursor until it is null: a short or empty page may still have one.
         */
        get: operations["endpoints.list"];
        put?: never;
        /**
         * Add an endpoint
         * @description The answer has the signing secret, which no read returns.
         */
        post: operations["endpoints.create"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/endpoints/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read an endpoint
         * @description While its health is down, its callbacks wait and one probes at a time.
         */
        get: operations["endpoints.read"];
        put?: never;
        post?: never;
        /**
         * Delete an endpoint
         * @description It must have no unfinished schedules.
         */
        delete: operations["endpoints.delete"];
        options?: never;
        head?: never;
        /**
         * Change an endpoint
         * @description Only the fields that are named change, and null restores a default. It applies from the next attempt.
         */
        patch: operations["endpoints.update"];
        trace?: never;
    };
    "/v1/endpoints/{id}/pause": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Hold an endpoint's callbacks
         * @description They wait, and their retry windows stand still.
         */
        post: operations["endpoints.pause"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/endpoints/{id}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Resume a paused endpoint
         * @description Callbacks that waited go out, oldest first.
         */
        post: operations["endpoints.resume"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/endpoints/{id}/rotate-secret": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Replace an endpoint's signing secret
         * @description During the overlap both secrets sign.
         */
        post: operations["endpoints.rotateSecret"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/endpoints/{id}/test": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Send a test callback
         * @description One signed envelope of type endpoint.test goes out at once. The attempt is returned and not stored.
         */
        post: operations["endpoints.test"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/environments": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List environments, newest first
         * @description An operator key sees all; any other, its own.
         */
        get: operations["environments.list"];
        put?: never;
        /**
         * Add an environment
         * @description It needs an operator key. A missing organization or project is made too.
         */
        post: operations["environments.create"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/environments/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /**
         * Rename an environment, or set its alert endpoint
         * @description An alertEndpoint of null turns alerts off.
         */
        patch: operations["environments.update"];
        trace?: never;
    };
    "/v1/forecast": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Count the runs ahead
         * @description Runs that are not stored yet are included; paused schedules are not.
         */
        get: operations["forecast.read"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List API keys, newest first
         * @description Revoked keys stay in the list.
         */
        get: operations["keys.list"];
        put?: never;
        /**
         * Issue an API key
         * @description The token is shown only in this answer.
         */
        post: operations["keys.create"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/keys/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Revoke an API key
         * @description It stops working on every node within a second.
         */
        delete: operations["keys.revoke"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/occurrences": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List occurrences, highest id first
         * @description Filter by state terminal_failed to find callbacks that never arrived. Follow nextCursor until it is null: a short or empty page may still have one.
         */
        get: operations["occurrences.list"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/occurrences/bulk": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Redeliver or cancel the occurrences that match a filter
         * @description One call works through at most 10,000; go on with nextCursor. Try it with dryRun first. With a finishedUntil in the past, repeating a redelivery is harmless.
         */
        post: operations["occurrences.bulk"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/occurrences/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read an occurrence
         * @description Its state, reason and lastError say why a callback has not arrived.
         */
        get: operations["occurrences.read"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/occurrences/{id}/attempts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List an occurrence's attempts, newest first
         * @description Each has its outcome and the receiver's answer. One in flight appears when it ends.
         */
        get: operations["attempts.list"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/occurrences/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Cancel one occurrence
         * @description A recurring schedule goes on with its next run. An attempt in flight is not retried.
         */
        post: operations["occurrences.cancel"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/occurrences/{id}/redeliver": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Send a finished occurrence again
         * @description The receiver runs the work again. Give the redelivery number to make the call safe to repeat.
         */
        post: operations["occurrences.redeliver"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/schedules": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List schedules, newest first
         * @description Follow nextCursor until it is null: a short or empty page may still have one.
         */
        get: operations["schedules.list"];
        put?: never;
        /**
         * Schedule a callback
         * @description Say when with exactly one of delaySeconds, at, everySeconds and cron, and where with exactly one of endpoint and url. With an idempotency key, a retry cannot make a second schedule.
         */
        post: operations["schedules.create"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/schedules/batch": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Create up to 1,000 schedules
         * @description Each item succeeds or fails alone, and results come in order. With upsert, items that have a name are put.
         */
        post: operations["schedules.batch"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/schedules/bulk": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Pause, resume, cancel or delete the schedules that match a filter
         * @description One call works through at most 10,000; go on with nextCursor. Try it with dryRun first.
         */
        post: operations["schedules.bulk"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/schedules/by-name/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Create or replace the schedule with a name
         * @description Answers 201 if it made a schedule. An identical definition changes nothing, even once completed; but delaySeconds counts from now again, which makes a debounce.
         */
        put: operations["schedules.put"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/schedules/preview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Show when a trigger would fire
         * @description It stores nothing. Use it to check a cron expression before a create.
         */
        post: operations["schedules.preview"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/schedules/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read a schedule
         * @description The occurrence is a one-shot's only one, or a recurring schedule's next.
         */
        get: operations["schedules.read"];
        put?: never;
        post?: never;
        /**
         * Erase a finished schedule
         * @description Its data and history go with it. Cancel an unfinished one first.
         */
        delete: operations["schedules.delete"];
        options?: never;
        head?: never;
        /**
         * Change a schedule
         * @description Only the fields that are named change, and null clears one. It applies to occurrences not yet attempted; only a change of trigger plans again.
         */
        patch: operations["schedules.update"];
        trace?: never;
    };
    "/v1/schedules/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Cancel a schedule for good
         * @description No attempt starts after the answer. If the occurrence in it has 0 attempts, nothing was sent.
         */
        post: operations["schedules.cancel"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/schedules/{id}/pause": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Pause a schedule
         * @description Retries are held too. Runs whose time passes meanwhile are recorded as skipped; a one-shot fires on resume.
         */
        post: operations["schedules.pause"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/schedules/{id}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Resume a paused schedule
         * @description A recurring schedule goes on from its next time.
         */
        post: operations["schedules.resume"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/schedules/{id}/run": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Fire a schedule now
         * @description A recurring schedule fires once besides its plan, and the answer has that occurrence. A one-shot moves to now.
         */
        post: operations["schedules.run"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/stats": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Sum up outcomes and lateness
         * @description Attempts are counted by when they ended. The backlog is as of now.
         */
        get: operations["stats.read"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        Acknowledgement: {
            /** @enum {string} */
            outcome: "succeeded" | "failed" | "extend";
        };
        Attempt: {
            /** Format: int64 */
            durationMs: number;
            endpoint: string;
            error: string | null;
            /** @description The delivery id. */
            id: string;
            /**
             * Format: int64
             * @description How long after plannedFor a first attempt started.
             */
            latenessMs: number | null;
            /** Format: int64 */
            number: number;
            occurrence: string;
            /** @enum {string} */
            outcome: "succeeded" | "failed" | "ambiguous";
            /** Format: int64 */
            redelivery: number;
            /** @description The first 4 KiB, on a failure. */
            responseBody: string | null;
            /** Format: int64 */
            responseStatus: number | null;
            schedule: string;
            /** Format: date-time */
            startedAt: string;
        };
        AttemptPage: {
            items: components["schemas"]["Attempt"][];
            /** @description Null on the last page. */
            nextCursor: string | null;
        };
        AttemptResult: {
            attempt: components["schemas"]["Attempt"];
        };
        Backlog: {
            /** Format: int64 */
            dispatching: number;
            /**
             * Format: int64
             * @description Occurrences that wait for an attempt, counted up to 100,000.
             */
            due: number;
            /** Format: date-time */
            oldestDueAt: string | null;
        };
        Batch: {
            items: components["schemas"]["BatchItem"][];
            /** @description Put the items that have a name. */
            upsert?: boolean;
        };
        BatchItem: {
            /** @description Fire once, at this RFC 3339 instant. Without an offset it needs timeZone. */
            at?: string;
            /**
             * @description Which missed runs to make up. Default latest.
             * @enum {string}
             */
            catchUp?: "latest" | "all" | "none";
            /** @description Fire by this cron expression: five fields, or six with leading seconds. */
            cron?: string;
            /** @description Any JSON value up to 256 KiB. It reaches the receiver as written. */
            data?: unknown;
            /**
             * Format: int64
             * @description Fire once, this long from now.
             */
            delaySeconds?: number;
            /** @description No run is planned after this instant. */
            endAt?: string;
            /** @description The id of the endpoint to call. */
            endpoint?: string;
            /**
             * Format: int64
             * @description Fire at this interval, first at startAt or else one interval from now.
             */
            everySeconds?: number;
            /**
             * Format: int64
             * @description No attempt starts later than this after plannedFor.
             */
            expiresAfterSeconds?: number;
            /**
             * Format: int64
             * @description A run that has not started this long after its time is missed. Default 60.
             */
            graceSeconds?: number;
            /** @description Shares its receipts with schedules.create. */
            idempotencyKey?: string;
            /**
             * Format: int64
             * @description Delay every run by a stable offset of up to this much.
             */
            jitterSeconds?: number;
            /** @description Up to 16 pairs to find it by. */
            labels?: {
                [key: string]: string;
            };
            /**
             * Format: int64
             * @description Complete after this many runs. Skipped runs do not count.
             */
            maxRuns?: number;
            /** @description Unique among active and paused schedules. */
            name?: string;
            /**
             * @description What to do while the run before is unfinished. Default allow.
             * @enum {string}
             */
            overlap?: "allow" | "skip" | "queue";
            /** @description Overrides the endpoint's policy, member by member. */
            retry?: components["schemas"]["Retry"];
            /** @description No run is planned before this instant. */
            startAt?: string;
            /** @description The IANA zone of cron (default UTC), and of instants without an offset. */
            timeZone?: string;
            /** @description Call the oldest endpoint with this URL, which is created if there is none. */
            url?: string;
        };
        BatchResult: {
            error?: components["schemas"]["Problem"];
            occurrence?: components["schemas"]["Occurrence"];
            replayed?: boolean;
            schedule?: components["schemas"]["Schedule"];
            /** Format: int64 */
            status: number;
        };
        BatchResults: {
            results: components["schemas"]["BatchResult"][];
        };
        BulkResult: {
            /**
             * Format: int64
             * @description How many of those the action changed; 0 in a dry run.
             */
            changed: number;
            /**
             * Format: int64
             * @description How many fit the filter.
             */
            matched: number;
            /** @description Send it as cursor to go on. Null when all are done. */
            nextCursor: string | null;
        };
        Clock: {
            /** Format: date-time */
            now: string;
        };
        ClockAdvance: {
            /** Format: int64 */
            advanceSeconds: number;
        };
        Endpoint: {
            /** Format: int64 */
            ackTimeoutSeconds: number | null;
            /** @enum {string} */
            bodyMode: "envelope" | "direct";
            /** Format: date-time */
            createdAt: string;
            /** @description The id of the API key that made it. */
            createdBy: string;
            headers: {
                [key: string]: string;
            };
            /** @enum {string} */
            health: "up" | "down";
            id: string;
            labels: {
                [key: string]: string;
            };
            /** Format: int64 */
            maxConcurrency: number;
            /** Format: int64 */
            maxPerSecond: number | null;
            /** @enum {string} */
            method: "POST" | "PUT" | "PATCH" | "DELETE" | "GET";
            name: string | null;
            retry: components["schemas"]["Retry"];
            secretHeaderNames: string[];
            signatureHeader: string;
            /** @enum {string} */
            status: "active" | "paused";
            /** Format: int64 */
            timeoutSeconds: number;
            /** Format: date-time */
            updatedAt: string;
            url: string;
            /** Format: int64 */
            version: number;
        };
        EndpointInput: {
            /**
             * Format: int64
             * @description After a 202, how long to wait for a word at Bide-Ack-Url.
             */
            ackTimeoutSeconds?: number;
            /**
             * @description Default envelope. Direct sends data alone.
             * @enum {string}
             */
            bodyMode?: "envelope" | "direct";
            headers?: {
                [key: string]: string;
            };
            /** @description Up to 16 pairs to find it by. */
            labels?: {
                [key: string]: string;
            };
            /**
             * Format: int64
             * @description Attempts at once, over all nodes. Default 64.
             */
            maxConcurrency?: number;
            /**
             * Format: int64
             * @description Attempts in any second, over all nodes.
             */
            maxPerSecond?: number;
            /**
             * @description Default POST. GET sends no body.
             * @enum {string}
             */
            method?: "POST" | "PUT" | "PATCH" | "DELETE" | "GET";
            /** @description Unique in the environment. */
            name?: string;
            retry?: components["schemas"]["Retry"];
            /** @description Encrypted at rest and never read back. Moving url to another origin needs them again. */
            secretHeaders?: {
                [key: string]: string;
            };
            /** @description Default Waiver-Signature. */
            signatureHeader?: string;
            /**
             * Format: int64
             * @description For the whole attempt. Default 30.
             */
            timeoutSeconds?: number;
            /** @description Where callbacks go. Required in a create. */
            url?: string;
        };
        EndpointPage: {
            items: components["schemas"]["Endpoint"][];
            /** @description Null on the last page. */
            nextCursor: string | null;
        };
        EndpointPatch: {
            /** @description After a 202, how long to wait for a word at Bide-Ack-Url. */
            ackTimeoutSeconds?: number | null;
            /** @description Default envelope. Direct sends data alone. */
            bodyMode?: ("envelope" | "direct") | null;
            headers?: {
                [key: string]: string;
            } | null;
            /** @description Up to 16 pairs to find it by. */
            labels?: {
                [key: string]: string;
            } | null;
            /** @description Attempts at once, over all nodes. Default 64. */
            maxConcurrency?: number | null;
            /** @description Attempts in any second, over all nodes. */
            maxPerSecond?: number | null;
            /** @description Default POST. GET sends no body. */
            method?: ("POST" | "PUT" | "PATCH" | "DELETE" | "GET") | null;
            /** @description Unique in the environment. */
            name?: string | null;
            retry?: components["schemas"]["Retry"] | null;
            /** @description Encrypted at rest and never read back. Moving url to another origin needs them again. */
            secretHeaders?: {
                [key: string]: string;
            } | null;
            /** @description Default Waiver-Signature. */
            signatureHeader?: string | null;
            /** @description For the whole attempt. Default 30. */
            timeoutSeconds?: number | null;
            /** @description Where callbacks go. Required in a create. */
            url?: string | null;
        };
        EndpointResult: {
            endpoint: components["schemas"]["Endpoint"];
        };
        EndpointSecret: {
            endpoint: components["schemas"]["Endpoint"];
            /** @description Absent from a replayed create once the secret has been rotated. */
            signingSecret?: string;
        };
        Environment: {
            alertEndpoint: string | null;
            /** Format: date-time */
            createdAt: string;
            id: string;
            name: string;
            organization: string;
            organizationId: string;
            project: string;
            projectId: string;
        };
        EnvironmentInput: {
            name: string;
            organization: string;
            project: string;
        };
        EnvironmentPage: {
            items: components["schemas"]["Environment"][];
            /** @description Null on the last page. */
            nextCursor: string | null;
        };
        EnvironmentPatch: {
            /** @description The id of the endpoint that gets this environment's alerts. */
            alertEndpoint?: string | null;
            name?: string | null;
        };
        EnvironmentResult: {
            environment: components["schemas"]["Environment"];
        };
        Feed: {
            items: components["schemas"]["Attempt"][];
            /** @description Always present: send it as after to follow on. */
            nextCursor: string;
        };
        FieldError: {
            /** @example body.delaySeconds */
            location: string;
            message: string;
        };
        Forecast: {
            buckets: components["schemas"]["ForecastBucket"][];
        };
        ForecastBucket: {
            /** Format: int64 */
            count: number;
            /** Format: date-time */
            start: string;
        };
        Key: {
            /** Format: date-time */
            createdAt: string;
            /** @description The id of the key that made it; null for one issued from the store. */
            createdBy: string | null;
            environment: string;
            /** Format: date-time */
            expiresAt: string | null;
            id: string;
            /** Format: int64 */
            maxPerSecond: number | null;
            name: string;
            operator: boolean;
            /** Format: date-time */
            revokedAt: string | null;
            scopes: string[];
        };
        KeyInput: {
            /** @description An environment id. Default: the caller's own. Another needs an operator key. */
            environment?: string;
            /** @description An instant. */
            expiresAt?: string;
            /**
             * Format: int64
             * @description Requests a second on each node.
             */
            maxPerSecond?: number;
            name: string;
            /** @description May create environments and issue keys for any. Only an operator key can set it. */
            operator?: boolean;
            scopes: ("schedules:read" | "schedules:write" | "endpoints:read" | "endpoints:write" | "admin")[];
        };
        KeyPage: {
            items: components["schemas"]["Key"][];
            /** @description Null on the last page. */
            nextCursor: string | null;
        };
        KeyResult: {
            key: components["schemas"]["Key"];
        };
        KeyToken: {
            key: components["schemas"]["Key"];
            token: string;
        };
        Occurrence: {
            /**
             * Format: int64
             * @description How many have started.
             */
            attempts: number;
            endpoint: string;
            /** Format: date-time */
            finishedAt: string | null;
            id: string;
            lastError: string | null;
            /** Format: date-time */
            nextAttemptAt: string | null;
            /** Format: date-time */
            plannedFor: string;
            /** @description Why it waits (slot, rate_limit, paused, endpoint_paused, endpoint_down, overlap, acknowledgement) or why it ended (max_attempts, retry_window, expired, gone, retry_never, missed, paused, overlap, cancelled, schedule_cancelled, replanned). */
            reason: string | null;
            /** Format: int64 */
            redelivery: number;
            schedule: string;
            /**
             * Format: int64
             * @description How many runs, from plannedFor on, a skipped_stale occurrence stands for.
             */
            skippedCount?: number;
            /** @enum {string} */
            state: "planned" | "due" | "dispatching" | "retry_wait" | "ambiguous" | "succeeded" | "terminal_failed" | "cancelled" | "skipped_stale";
        };
        OccurrenceBulk: {
            /** @enum {string} */
            action: "redeliver" | "cancel";
            cursor?: string;
            /** @description Count, and change nothing. */
            dryRun?: boolean;
            /** @description At least one field. To redeliver, it needs state. */
            filter: components["schemas"]["OccurrenceFilter"];
        };
        OccurrenceFilter: {
            /** @description An endpoint id. */
            endpoint?: string;
            /** @description Finished at or after this instant. */
            finishedSince?: string;
            /** @description Finished before this instant. */
            finishedUntil?: string;
            /** @description Planned at or after this instant. */
            plannedSince?: string;
            /** @description Planned before this instant. */
            plannedUntil?: string;
            /** @description A schedule id. */
            schedule?: string;
            /** @enum {string} */
            state?: "planned" | "due" | "dispatching" | "retry_wait" | "ambiguous" | "succeeded" | "terminal_failed" | "cancelled" | "skipped_stale";
        };
        OccurrencePage: {
            items: components["schemas"]["Occurrence"][];
            /** @description Null on the last page. */
            nextCursor: string | null;
        };
        OccurrenceResult: {
            occurrence: components["schemas"]["Occurrence"];
        };
        Preview: {
            description: string;
            next: string[];
        };
        PreviewInput: {
            /** @description The instant to look from. Default now. */
            after?: string;
            /** @description Fire once, at this RFC 3339 instant. Without an offset it needs timeZone. */
            at?: string;
            /**
             * Format: int64
             * @description Default 5.
             */
            count?: number;
            /** @description Fire by this cron expression: five fields, or six with leading seconds. */
            cron?: string;
            /**
             * Format: int64
             * @description Fire once, this long from now.
             */
            delaySeconds?: number;
            /** @description No run is planned after this instant. */
            endAt?: string;
            /**
             * Format: int64
             * @description Fire at this interval, first at startAt or else one interval from now.
             */
            everySeconds?: number;
            /**
             * Format: int64
             * @description Delay every run by a stable offset of up to this much.
             */
            jitterSeconds?: number;
            /**
             * Format: int64
             * @description Complete after this many runs. Skipped runs do not count.
             */
            maxRuns?: number;
            /** @description No run is planned before this instant. */
            startAt?: string;
            /** @description The IANA zone of cron (default UTC), and of instants without an offset. */
            timeZone?: string;
        };
        Problem: {
            /** @enum {string} */
            code: "invalid_request" | "destination_forbidden" | "unauthenticated" | "forbidden" | "not_found" | "method_not_allowed" | "version_conflict" | "state_conflict" | "name_taken" | "payload_too_large" | "idempotency_mismatch" | "rate_limited" | "internal" | "service_unavailable";
            /** @description What to change. */
            detail: string;
            errors?: components["schemas"]["FieldError"][];
            /** Format: int64 */
            status: number;
            title: string;
        };
        Recurrence: {
            /** Format: date-time */
            at?: string;
            /** @enum {string} */
            catchUp?: "latest" | "all" | "none";
            cron?: string;
            /** @description A recurring trigger in plain English. */
            description?: string;
            /** Format: date-time */
            endAt?: string;
            /** Format: int64 */
            everySeconds?: number;
            /** Format: int64 */
            graceSeconds?: number;
            /** Format: int64 */
            jitterSeconds?: number;
            /** @enum {string} */
            kind: "at" | "every" | "cron";
            /** Format: int64 */
            maxRuns?: number;
            /** @enum {string} */
            overlap?: "allow" | "skip" | "queue";
            /** Format: date-time */
            startAt?: string;
            timeZone?: string;
        };
        Redelivery: {
            /**
             * Format: int64
             * @description Order exactly this number, so that repeating the call orders nothing more.
             */
            redelivery?: number;
        };
        Retry: {
            /**
             * Format: int64
             * @description How long to keep trying after the first attempt, pauses left out. Default 259200.
             */
            forSeconds?: number;
            /**
             * Format: int64
             * @description The first delay. Default 2.
             */
            initialSeconds?: number;
            /**
             * Format: int64
             * @description Default 100.
             */
            maxAttempts?: number;
            /**
             * Format: int64
             * @description The longest delay. Default 3600.
             */
            maxSeconds?: number;
        };
        Rotation: {
            /**
             * Format: int64
             * @description How long the old secret still signs. Default 86400; 0 after a leak.
             */
            overlapSeconds?: number;
        };
        Schedule: {
            /** Format: date-time */
            createdAt: string;
            /** @description The id of the API key that made it. */
            createdBy: string;
            data: unknown;
            endpoint: string;
            /** Format: int64 */
            expiresAfterSeconds?: number;
            id: string;
            labels: {
                [key: string]: string;
            };
            name: string | null;
            recurrence: components["schemas"]["Recurrence"];
            retry?: components["schemas"]["Retry"];
            /** @enum {string} */
            status: "active" | "paused" | "cancelled" | "completed";
            /** Format: date-time */
            updatedAt: string;
            /** Format: int64 */
            version: number;
        };
        ScheduleBulk: {
            /** @enum {string} */
            action: "pause" | "resume" | "cancel" | "delete";
            cursor?: string;
            /** @description Count, and change nothing. */
            dryRun?: boolean;
            /** @description At least one field. */
            filter: components["schemas"]["ScheduleFilter"];
        };
        ScheduleFilter: {
            /** @description The id of an API key. */
            createdBy?: string;
            /** @description An endpoint id. */
            endpoint?: string;
            /** @description key:value. With several, all must match. */
            label?: string[];
            /** @description The whole name. */
            name?: string;
            /** @enum {string} */
            status?: "active" | "paused" | "cancelled" | "completed";
        };
        ScheduleInput: {
            /** @description Fire once, at this RFC 3339 instant. Without an offset it needs timeZone. */
            at?: string;
            /**
             * @description Which missed runs to make up. Default latest.
             * @enum {string}
             */
            catchUp?: "latest" | "all" | "none";
            /** @description Fire by this cron expression: five fields, or six with leading seconds. */
            cron?: string;
            /** @description Any JSON value up to 256 KiB. It reaches the receiver as written. */
            data?: unknown;
            /**
             * Format: int64
             * @description Fire once, this long from now.
             */
            delaySeconds?: number;
            /** @description No run is planned after this instant. */
            endAt?: string;
            /** @description The id of the endpoint to call. */
            endpoint?: string;
            /**
             * Format: int64
             * @description Fire at this interval, first at startAt or else one interval from now.
             */
            everySeconds?: number;
            /**
             * Format: int64
             * @description No attempt starts later than this after plannedFor.
             */
            expiresAfterSeconds?: number;
            /**
             * Format: int64
             * @description A run that has not started this long after its time is missed. Default 60.
             */
            graceSeconds?: number;
            /**
             * Format: int64
             * @description Delay every run by a stable offset of up to this much.
             */
            jitterSeconds?: number;
            /** @description Up to 16 pairs to find it by. */
            labels?: {
                [key: string]: string;
            };
            /**
             * Format: int64
             * @description Complete after this many runs. Skipped runs do not count.
             */
            maxRuns?: number;
            /** @description Unique among active and paused schedules. */
            name?: string;
            /**
             * @description What to do while the run before is unfinished. Default allow.
             * @enum {string}
             */
            overlap?: "allow" | "skip" | "queue";
            /** @description Overrides the endpoint's policy, member by member. */
            retry?: components["schemas"]["Retry"];
            /** @description No run is planned before this instant. */
            startAt?: string;
            /** @description The IANA zone of cron (default UTC), and of instants without an offset. */
            timeZone?: string;
            /** @description Call the oldest endpoint with this URL, which is created if there is none. */
            url?: string;
        };
        SchedulePage: {
            items: components["schemas"]["Schedule"][];
            /** @description Null on the last page. */
            nextCursor: string | null;
        };
        SchedulePatch: {
            /** @description Fire once, at this RFC 3339 instant. Without an offset it needs timeZone. */
            at?: string | null;
            /** @description Which missed runs to make up. Default latest. */
            catchUp?: ("latest" | "all" | "none") | null;
            /** @description Fire by this cron expression: five fields, or six with leading seconds. */
            cron?: string | null;
            /** @description Any JSON value up to 256 KiB. It reaches the receiver as written. */
            data?: unknown;
            /** @description Fire once, this long from now. */
            delaySeconds?: number | null;
            /** @description No run is planned after this instant. */
            endAt?: string | null;
            /** @description The id of the endpoint to call. */
            endpoint?: string | null;
            /** @description Fire at this interval, first at startAt or else one interval from now. */
            everySeconds?: number | null;
            /** @description No attempt starts later than this after plannedFor. */
            expiresAfterSeconds?: number | null;
            /** @description A run that has not started this long after its time is missed. Default 60. */
            graceSeconds?: number | null;
            /** @description Delay every run by a stable offset of up to this much. */
            jitterSeconds?: number | null;
            /** @description Up to 16 pairs to find it by. */
            labels?: {
                [key: string]: string;
            } | null;
            /** @description Complete after this many runs. Skipped runs do not count. */
            maxRuns?: number | null;
            /** @description Unique among active and paused schedules. */
            name?: string | null;
            /** @description What to do while the run before is unfinished. Default allow. */
            overlap?: ("allow" | "skip" | "queue") | null;
            /** @description Overrides the endpoint's policy, member by member. */
            retry?: components["schemas"]["Retry"] | null;
            /** @description No run is planned before this instant. */
            startAt?: string | null;
            /** @description The IANA zone of cron (default UTC), and of instants without an offset. */
            timeZone?: string | null;
            /** @description Call the oldest endpoint with this URL, which is created if there is none. */
            url?: string | null;
        };
        ScheduleResult: {
            occurrence: components["schemas"]["Occurrence"];
            schedule: components["schemas"]["Schedule"];
        };
        Stats: {
            backlog: components["schemas"]["Backlog"];
            buckets: components["schemas"]["StatsBucket"][];
        };
        StatsBucket: {
            /** Format: int64 */
            ambiguous: number;
            /** Format: int64 */
            failed: number;
            /** Format: int64 */
            latenessMaxMs: number | null;
            /**
             * Format: int64
             * @description Of first attempts, to within 7%; null if there were none.
             */
            latenessP50Ms: number | null;
            /** Format: int64 */
            latenessP99Ms: number | null;
            /** Format: date-time */
            start: string;
            /** Format: int64 */
            succeeded: number;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    "attempts.acknowledge": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                token: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Acknowledgement"];
            };
        };
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "attempts.feed": {
        parameters: {
            query?: {
                /** @description The nextCursor of the call before, or an instant, or now. Without it the feed starts at the oldest attempt. */
                after?: string;
                /** @description An endpoint id. */
                endpoint?: string;
                /** @description Items in a page: 50 unless given. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Feed"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "clock.read": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Clock"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "clock.advance": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ClockAdvance"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Clock"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "endpoints.list": {
        parameters: {
            query?: {
                status?: "active" | "paused";
                health?: "up" | "down";
                /** @description The whole name. */
                name?: string;
                /** @description The whole URL. */
                url?: string;
                /** @description key:value. With several, all must match. */
                label?: string[];
                /** @description The id of an API key. */
                createdBy?: string;
                /** @description Items in a page: 50 unless given. */
                limit?: number;
                /** @description The nextCursor of the page before. */
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EndpointPage"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "endpoints.create": {
        parameters: {
            query?: never;
            header?: {
                /** @description For 24 hours, the same key and body get the same resource, as it is now. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["EndpointInput"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    /** @description true on a replay, and otherwise absent. */
                    "Idempotency-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EndpointSecret"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "endpoints.read": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EndpointResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "endpoints.delete": {
        parameters: {
            query?: never;
            header?: {
                /** @description Write only if the resource still has this ETag. */
                "If-Match"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "endpoints.update": {
        parameters: {
            query?: never;
            header?: {
                /** @description Write only if the resource still has this ETag. */
                "If-Match"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["EndpointPatch"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EndpointResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "endpoints.pause": {
        parameters: {
            query?: never;
            header?: {
                /** @description Write only if the resource still has this ETag. */
                "If-Match"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EndpointResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "endpoints.resume": {
        parameters: {
            query?: never;
            header?: {
                /** @description Write only if the resource still has this ETag. */
                "If-Match"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EndpointResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "endpoints.rotateSecret": {
        parameters: {
            query?: never;
            header?: {
                /** @description Write only if the resource still has this ETag. */
                "If-Match"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Rotation"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EndpointSecret"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "endpoints.test": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AttemptResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "environments.list": {
        parameters: {
            query?: {
                /** @description Items in a page: 50 unless given. */
                limit?: number;
                /** @description The nextCursor of the page before. */
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EnvironmentPage"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "environments.create": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["EnvironmentInput"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EnvironmentResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "environments.update": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["EnvironmentPatch"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EnvironmentResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "forecast.read": {
        parameters: {
            query?: {
                /** @description An instant. Default: now for a forecast, a day before to for stats. */
                from?: string;
                /** @description An instant. Default: a day after from for a forecast, now for stats. */
                to?: string;
                /** @description Default 3600. */
                bucketSeconds?: number;
                /** @description An endpoint id. */
                endpoint?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forecast"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "keys.list": {
        parameters: {
            query?: {
                /** @description An environment id. */
                environment?: string;
                /** @description The id of an API key. */
                createdBy?: string;
                /** @description Items in a page: 50 unless given. */
                limit?: number;
                /** @description The nextCursor of the page before. */
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["KeyPage"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "keys.create": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["KeyInput"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["KeyToken"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "keys.revoke": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["KeyResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "occurrences.list": {
        parameters: {
            query?: {
                /** @description A schedule id. */
                schedule?: string;
                /** @description An endpoint id. */
                endpoint?: string;
                state?: "planned" | "due" | "dispatching" | "retry_wait" | "ambiguous" | "succeeded" | "terminal_failed" | "cancelled" | "skipped_stale";
                /** @description Planned at or after this instant. */
                plannedSince?: string;
                /** @description Planned before this instant. */
                plannedUntil?: string;
                /** @description Finished at or after this instant. */
                finishedSince?: string;
                /** @description Finished before this instant. */
                finishedUntil?: string;
                /** @description Items in a page: 50 unless given. */
                limit?: number;
                /** @description The nextCursor of the page before. */
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OccurrencePage"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "occurrences.bulk": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["OccurrenceBulk"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BulkResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "occurrences.read": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OccurrenceResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "attempts.list": {
        parameters: {
            query?: {
                /** @description Items in a page: 50 unless given. */
                limit?: number;
                /** @description The nextCursor of the page before. */
                cursor?: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AttemptPage"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "occurrences.cancel": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OccurrenceResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "occurrences.redeliver": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Redelivery"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OccurrenceResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "schedules.list": {
        parameters: {
            query?: {
                status?: "active" | "paused" | "cancelled" | "completed";
                /** @description An endpoint id. */
                endpoint?: string;
                /** @description The whole name. */
                name?: string;
                /** @description key:value. With several, all must match. */
                label?: string[];
                /** @description The id of an API key. */
                createdBy?: string;
                /** @description Items in a page: 50 unless given. */
                limit?: number;
                /** @description The nextCursor of the page before. */
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SchedulePage"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "schedules.create": {
        parameters: {
            query?: never;
            header?: {
                /** @description For 24 hours, the same key and body get the same resource, as it is now. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ScheduleInput"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    /** @description true on a replay, and otherwise absent. */
                    "Idempotency-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScheduleResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "schedules.batch": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Batch"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BatchResults"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "schedules.bulk": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ScheduleBulk"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BulkResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "schedules.put": {
        parameters: {
            query?: never;
            header?: {
                /** @description Write only if the resource still has this ETag. */
                "If-Match"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ScheduleInput"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScheduleResult"];
                };
            };
            /** @description Created */
            201: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScheduleResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "schedules.preview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PreviewInput"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Preview"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "schedules.read": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScheduleResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "schedules.delete": {
        parameters: {
            query?: never;
            header?: {
                /** @description Write only if the resource still has this ETag. */
                "If-Match"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "schedules.update": {
        parameters: {
            query?: never;
            header?: {
                /** @description Write only if the resource still has this ETag. */
                "If-Match"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SchedulePatch"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScheduleResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "schedules.cancel": {
        parameters: {
            query?: never;
            header?: {
                /** @description Write only if the resource still has this ETag. */
                "If-Match"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScheduleResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "schedules.pause": {
        parameters: {
            query?: never;
            header?: {
                /** @description Write only if the resource still has this ETag. */
                "If-Match"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScheduleResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "schedules.resume": {
        parameters: {
            query?: never;
            header?: {
                /** @description Write only if the resource still has this ETag. */
                "If-Match"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScheduleResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "schedules.run": {
        parameters: {
            query?: never;
            header?: {
                /** @description Write only if the resource still has this ETag. */
                "If-Match"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    /** @description The version, as a strong tag. */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScheduleResult"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "stats.read": {
        parameters: {
            query?: {
                /** @description An instant. Default: now for a forecast, a day before to for stats. */
                from?: string;
                /** @description An instant. Default: a day after from for a forecast, now for stats. */
                to?: string;
                /** @description Default 3600. */
                bucketSeconds?: number;
                /** @description An endpoint id. */
                endpoint?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Stats"];
                };
            };
            /** @description A refusal */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
}
