package service

import (
	"net/http"

	"github.com/bide-dev/bide/internal/dispatch"
	"github.com/bide-dev/bide/model"
)

const (
	readSchedules, writeSchedules = model.SchedulesRead, model.SchedulesWrite
	readEndpoints, writeEndpoints = model.EndpointsRead, model.EndpointsWrite
)

// Operations is the table of everything that Bide's API does.
var Operations = []*Operation{
	define(Operation{
		ID: "schedules.create", Scope: writeSchedules, Status: http.StatusCreated, Idempotent: true, Versioned: true,
		Summary:     "Schedule a callback",
		Description: "Say when with exactly one of delaySeconds, at, everySeconds and cron, and where with exactly one of endpoint and url. With an idempotency key, a retry cannot make a second schedule.",
	}, "POST /v1/schedules", (*Service).createSchedule),
	define(Operation{
		ID: "schedules.list", Scope: readSchedules,
		Summary: "List schedules, newest first", Description: pagingNote,
	}, "GET /v1/schedules", (*Service).listSchedules),
	define(Operation{
		ID: "schedules.read", Scope: readSchedules, Versioned: true,
		Summary: "Read a schedule", Description: "The occurrence is a one-shot's only one, or a recurring schedule's next.",
	}, "GET /v1/schedules/{id}", (*Service).readSchedule),
	definePatch(Operation{
		ID: "schedules.update", Scope: writeSchedules, Conditional: true, Versioned: true, Destructive: true,
		Summary:     "Change a schedule",
		Description: "Only the fields that are named change, and null clears one. It applies to occurrences not yet attempted; only a change of trigger plans again.",
	}, "PATCH /v1/schedules/{id}", (*Service).updateSchedule),
	define(Operation{
		ID: "schedules.put", Scope: writeSchedules, Conditional: true, Versioned: true, Destructive: true,
		Summary:     "Create or replace the schedule with a name",
		Description: "Answers 201 if it made a schedule. An identical definition changes nothing, even once completed; but delaySeconds counts from now again, which makes a debounce.",
	}, "PUT /v1/schedules/by-name/{name}", (*Service).putSchedule),
	define(Operation{
		ID: "schedules.pause", Scope: writeSchedules, Conditional: true, Versioned: true,
		Summary: "Pause a schedule", Description: "Retries are held too. Runs whose time passes meanwhile are recorded as skipped; a one-shot fires on resume.",
	}, "POST /v1/schedules/{id}/pause", changeSchedule(pauseSchedule)),
	define(Operation{
		ID: "schedules.resume", Scope: writeSchedules, Conditional: true, Versioned: true,
		Summary: "Resume a paused schedule", Description: "A recurring schedule goes on from its next time.",
	}, "POST /v1/schedules/{id}/resume", changeSchedule(resumeSchedule)),
	define(Operation{
		ID: "schedules.cancel", Scope: writeSchedules, Conditional: true, Versioned: true, Destructive: true,
		Summary: "Cancel a schedule for good", Description: "No attempt starts after the answer. If the occurrence in it has 0 attempts, nothing was sent.",
	}, "POST /v1/schedules/{id}/cancel", changeSchedule(cancelSchedule)),
	define(Operation{
		ID: "schedules.run", Scope: writeSchedules, Conditional: true, Versioned: true,
		Summary: "Fire a schedule now", Description: "A recurring schedule fires once besides its plan, and the answer has that occurrence. A one-shot moves to now.",
	}, "POST /v1/schedules/{id}/run", (*Service).runSchedule),
	define(Operation{
		ID: "schedules.delete", Scope: writeSchedules, Conditional: true, Destructive: true,
		Summary: "Erase a finished schedule", Description: "Its data and history go with it. Cancel an unfinished one first.",
	}, "DELETE /v1/schedules/{id}", (*Service).deleteSchedule),
	defineWith[model.Batch](Operation{
		ID: "schedules.batch", Scope: writeSchedules, Destructive: true,
		Summary: "Create up to 1,000 schedules", Description: "Each item succeeds or fails alone, and results come in order. With upsert, items that have a name are put.",
	}, "POST /v1/schedules/batch", (*Service).batchSchedules, decodeBatch),
	define(Operation{
		ID: "schedules.bulk", Scope: writeSchedules, Destructive: true,
		Summary: "Pause, resume, cancel or delete the schedules that match a filter", Description: bulkNote,
	}, "POST /v1/schedules/bulk", (*Service).bulkSchedules),
	define(Operation{
		ID: "schedules.preview", Scope: readSchedules, ReadOnly: true,
		Summary: "Show when a trigger would fire", Description: "It stores nothing. Use it to check a cron expression before a create.",
	}, "POST /v1/schedules/preview", (*Service).previewSchedule),
	define(Operation{
		ID: "forecast.read", Scope: readSchedules,
		Summary: "Count the runs ahead", Description: "Runs that are not stored yet are included; paused schedules are not.",
	}, "GET /v1/forecast", (*Service).readForecast),
	define(Operation{
		ID: "stats.read", Scope: readSchedules,
		Summary: "Sum up outcomes and lateness", Description: "Attempts are counted by when they ended. The backlog is as of now.",
	}, "GET /v1/stats", (*Service).readStats),

	define(Operation{
		ID: "occurrences.list", Scope: readSchedules,
		Summary: "List occurrences, highest id first", Description: "Filter by state terminal_failed to find callbacks that never arrived. " + pagingNote,
	}, "GET /v1/occurrences", (*Service).listOccurrences),
	define(Operation{
		ID: "occurrences.read", Scope: readSchedules,
		Summary: "Read an occurrence", Description: "Its state, reason and lastError say why a callback has not arrived.",
	}, "GET /v1/occurrences/{id}", (*Service).readOccurrence),
	define(Operation{
		ID: "occurrences.cancel", Scope: writeSchedules, Destructive: true,
		Summary: "Cancel one occurrence", Description: "A recurring schedule goes on with its next run. An attempt in flight is not retried.",
	}, "POST /v1/occurrences/{id}/cancel", (*Service).cancelOccurrence),
	define(Operation{
		ID: "occurrences.redeliver", Scope: writeSchedules, BodyOptional: true,
		Summary: "Send a finished occurrence again", Description: "The receiver runs the work again. Give the redelivery number to make the call safe to repeat.",
	}, "POST /v1/occurrences/{id}/redeliver", (*Service).redeliverOccurrence),
	define(Operation{
		ID: "occurrences.bulk", Scope: writeSchedules, Destructive: true,
		Summary: "Redeliver or cancel the occurrences that match a filter", Description: bulkNote + " With a finishedUntil in the past, repeating a redelivery is harmless.",
	}, "POST /v1/occurrences/bulk", (*Service).bulkOccurrences),
	define(Operation{
		ID: "attempts.list", Scope: readSchedules,
		Summary: "List an occurrence's attempts, newest first", Description: "Each has its outcome and the receiver's answer. One in flight appears when it ends.",
	}, "GET /v1/occurrences/{id}/attempts", (*Service).listAttempts),
	define(Operation{
		ID: "attempts.feed", Scope: readSchedules,
		Summary: "Follow attempts, oldest first", Description: "Send each answer's nextCursor as after to get what has been recorded since.",
	}, "GET /v1/attempts", (*Service).feedAttempts),
	define(Operation{
		ID:      "attempts.acknowledge",
		Summary: "Acknowledge long work", Description: "This is the URL in a callback's Bide-Ack-Url header. It needs no API key, and is good for that attempt alone.",
	}, "POST "+dispatch.AckPath+"{token}", (*Service).acknowledge),

	define(Operation{
		ID: "endpoints.create", Scope: writeEndpoints, Status: http.StatusCreated, Idempotent: true, Versioned: true, Secret: true,
		Summary: "Add an endpoint", Description: "The answer has the signing secret, which no read returns.",
	}, "POST /v1/endpoints", (*Service).createEndpoint),
	define(Operation{
		ID: "endpoints.list", Scope: readEndpoints,
		Summary: "List endpoints, newest first", Description: pagingNote,
	}, "GET /v1/endpoints", (*Service).listEndpoints),
	define(Operation{
		ID: "endpoints.read", Scope: readEndpoints, Versioned: true,
		Summary: "Read an endpoint", Description: "While its health is down, its callbacks wait and one probes at a time.",
	}, "GET /v1/endpoints/{id}", (*Service).readEndpoint),
	definePatch(Operation{
		ID: "endpoints.update", Scope: writeEndpoints, Conditional: true, Versioned: true, Destructive: true,
		Summary: "Change an endpoint", Description: "Only the fields that are named change, and null restores a default. It applies from the next attempt.",
	}, "PATCH /v1/endpoints/{id}", (*Service).updateEndpoint),
	define(Operation{
		ID: "endpoints.delete", Scope: writeEndpoints, Conditional: true, Destructive: true,
		Summary: "Delete an endpoint", Description: "It must have no unfinished schedules.",
	}, "DELETE /v1/endpoints/{id}", (*Service).deleteEndpoint),
	define(Operation{
		ID: "endpoints.pause", Scope: writeEndpoints, Conditional: true, Versioned: true,
		Summary: "Hold an endpoint's callbacks", Description: "They wait, and their retry windows stand still.",
	}, "POST /v1/endpoints/{id}/pause", (*Service).pauseEndpoint),
	define(Operation{
		ID: "endpoints.resume", Scope: writeEndpoints, Conditional: true, Versioned: true,
		Summary: "Resume a paused endpoint", Description: "Callbacks that waited go out, oldest first.",
	}, "POST /v1/endpoints/{id}/resume", (*Service).resumeEndpoint),
	define(Operation{
		ID: "endpoints.test", Scope: writeEndpoints,
		Summary: "Send a test callback", Description: "One signed envelope of type endpoint.test goes out at once. The attempt is returned and not stored.",
	}, "POST /v1/endpoints/{id}/test", (*Service).testEndpoint),
	define(Operation{
		ID: "endpoints.rotateSecret", Scope: writeEndpoints, Conditional: true, Versioned: true, Secret: true, Destructive: true, BodyOptional: true,
		Summary: "Replace an endpoint's signing secret", Description: "During the overlap both secrets sign.",
	}, "POST /v1/endpoints/{id}/rotate-secret", (*Service).rotateSecret),

	define(Operation{
		ID: "keys.create", Scope: model.Admin, Status: http.StatusCreated, Secret: true,
		Summary: "Issue an API key", Description: "The token is shown only in this answer.",
	}, "POST /v1/keys", (*Service).createKey),
	define(Operation{
		ID: "keys.list", Scope: model.Admin,
		Summary: "List API keys, newest first", Description: "Revoked keys stay in the list.",
	}, "GET /v1/keys", (*Service).listKeys),
	define(Operation{
		ID: "keys.revoke", Scope: model.Admin, Destructive: true,
		Summary: "Revoke an API key", Description: "It stops working on every node within a second.",
	}, "DELETE /v1/keys/{id}", (*Service).revokeKey),
	define(Operation{
		ID: "environments.create", Scope: model.Admin, Status: http.StatusCreated,
		Summary: "Add an environment", Description: "It needs an operator key. A missing organization or project is made too.",
	}, "POST /v1/environments", (*Service).createEnvironment),
	define(Operation{
		ID: "environments.list", Scope: model.Admin,
		Summary: "List environments, newest first", Description: "An operator key sees all; any other, its own.",
	}, "GET /v1/environments", (*Service).listEnvironments),
	definePatch(Operation{
		ID: "environments.update", Scope: model.Admin, Destructive: true,
		Summary: "Rename an environment, or set its alert endpoint", Description: "An alertEndpoint of null turns alerts off.",
	}, "PATCH /v1/environments/{id}", (*Service).updateEnvironment),

	define(Operation{
		ID: "clock.read", Scope: readSchedules, Dev: true,
		Summary: "Read the clock of `bide dev`", Description: "`bide serve` answers not_found.",
	}, "GET /v1/dev/clock", (*Service).readClock),
	define(Operation{
		ID: "clock.advance", Scope: writeSchedules, Dev: true,
		Summary: "Move the clock of `bide dev` forward", Description: "It steps through every due time on the way, and answers when each attempt has had its outcome.",
	}, "POST /v1/dev/clock", (*Service).advanceClock),
}

const (
	pagingNote = "Follow nextCursor until it is null: a short or empty page may still have one."
	bulkNote   = "One call works through at most 10,000; go on with nextCursor. Try it with dryRun first."
)
