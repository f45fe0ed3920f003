-- +goose Up
-- Keys are 63 time-ordered bits, instants are Unix milliseconds, and 0 or no bytes stands for nothing.
-- A partial index serves only the queries that repeat its condition, which leaves the planner no wrong choice.
CREATE TABLE settings (id INTEGER PRIMARY KEY, value BLOB NOT NULL);

CREATE TABLE environments (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL,
  organization INTEGER NOT NULL, organization_name TEXT NOT NULL, project INTEGER NOT NULL, project_name TEXT NOT NULL,
  alert_endpoint INTEGER NOT NULL, created_at INTEGER NOT NULL, alerts BLOB NOT NULL,
  UNIQUE (organization_name, project_name, name)
);

CREATE TABLE api_keys (
  id INTEGER PRIMARY KEY, env INTEGER NOT NULL, hash BLOB NOT NULL UNIQUE, name TEXT NOT NULL, scopes BLOB NOT NULL,
  operator INTEGER NOT NULL, max_per_second INTEGER NOT NULL,
  created_by INTEGER NOT NULL, created_at INTEGER NOT NULL, expires_at INTEGER NOT NULL, revoked_at INTEGER NOT NULL,
  sign_outs BLOB NOT NULL
);
CREATE INDEX api_keys_by_env ON api_keys (env, id);

CREATE TABLE endpoints (
  env INTEGER NOT NULL, id INTEGER NOT NULL, health INTEGER NOT NULL, streak INTEGER NOT NULL, status INTEGER NOT NULL, version INTEGER NOT NULL,
  created_by INTEGER NOT NULL, created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL,
  name TEXT NOT NULL, settings BLOB NOT NULL, sealed BLOB NOT NULL,
  PRIMARY KEY (env, id)
);
CREATE UNIQUE INDEX endpoints_by_name ON endpoints (env, name) WHERE name <> '';

-- The tables that every create and callback writes leave out NOT NULL, which SQLite checks column by column.
-- Their progress, definition and details are packed: see tables.go.
CREATE TABLE schedules (
  id INTEGER PRIMARY KEY, env INTEGER, status INTEGER, version INTEGER, progress BLOB,
  endpoint INTEGER, recurring INTEGER, live_name TEXT, definition BLOB
);
CREATE INDEX schedules_pkey ON schedules (env);
CREATE INDEX schedules_by_endpoint ON schedules (endpoint) WHERE endpoint <> 0;
CREATE UNIQUE INDEX schedules_by_name ON schedules (env, live_name) WHERE live_name <> '';
CREATE INDEX schedules_recurring ON schedules (env, recurring) WHERE recurring <> 0;

-- Data is apart from its schedule, so that firing never rewrites it.
CREATE TABLE payloads (id INTEGER PRIMARY KEY, schedule INTEGER, retired_at INTEGER, data BLOB);
CREATE INDEX payloads_retired ON payloads (schedule, retired_at) WHERE retired_at <> 0;

-- A row is found several times as fast by one integer, so each has a place: see places.go.
CREATE TABLE occurrences (
  place INTEGER PRIMARY KEY, env INTEGER, slot INTEGER, schedule INTEGER, endpoint INTEGER, filed INTEGER, state INTEGER,
  due INTEGER, deadline INTEGER, holder INTEGER, finished_at INTEGER, listed INTEGER, attempt INTEGER, progress BLOB
);
CREATE UNIQUE INDEX occurrences_pkey ON occurrences (env, slot, schedule);
CREATE INDEX occurrences_queue ON occurrences (endpoint, due, slot, schedule, state, env) WHERE due <> 0;
CREATE INDEX occurrences_deadlines ON occurrences (deadline, slot, schedule) WHERE deadline <> 0;
CREATE INDEX occurrences_held ON occurrences (endpoint, holder) WHERE holder <> 0;
CREATE INDEX occurrences_by_endpoint ON occurrences (endpoint, slot, schedule) WHERE filed <> 0;
CREATE INDEX occurrences_by_schedule ON occurrences (schedule, listed, slot) WHERE listed <> 0;
CREATE INDEX occurrences_failed ON occurrences (env, state, slot, schedule) WHERE state >= 3;
CREATE INDEX occurrences_finished ON occurrences (env, finished_at, slot, schedule) WHERE finished_at <> 0;

CREATE TABLE attempts (
  env INTEGER, recorded INTEGER, outcome INTEGER, lateness INTEGER, endpoint INTEGER, details BLOB,
  PRIMARY KEY (env, recorded)
) WITHOUT ROWID;

CREATE TABLE tags (env INTEGER, tag INTEGER, owner INTEGER, PRIMARY KEY (env, tag, owner)) WITHOUT ROWID;

-- Receipts are appended, and found through runs: see receipts.go.
CREATE TABLE receipts (seq INTEGER PRIMARY KEY, key BLOB, request BLOB, resource INTEGER, expires INTEGER);
CREATE TABLE receipt_runs (id INTEGER PRIMARY KEY, filter BLOB NOT NULL);
CREATE TABLE receipt_blocks (id INTEGER PRIMARY KEY, entries BLOB NOT NULL);
