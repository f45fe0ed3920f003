-- +goose Up
-- Keys are 63 time-ordered bits, instants are Unix milliseconds, and 0 or no bytes stands for nothing.
-- A partial index serves only the queries that repeat its condition, which leaves the planner no wrong choice.
CREATE TABLE settings (id bigint PRIMARY KEY, value bytea NOT NULL);

CREATE TABLE environments (
  id bigint PRIMARY KEY, name text NOT NULL,
  organization bigint NOT NULL, organization_name text NOT NULL, project bigint NOT NULL, project_name text NOT NULL,
  alert_endpoint bigint NOT NULL, created_at bigint NOT NULL, alerts bytea NOT NULL,
  UNIQUE (organization_name, project_name, name)
);

CREATE TABLE api_keys (
  id bigint PRIMARY KEY, env bigint NOT NULL, hash bytea NOT NULL UNIQUE, name text NOT NULL, scopes bytea NOT NULL,
  operator bigint NOT NULL, max_per_second bigint NOT NULL,
  created_by bigint NOT NULL, created_at bigint NOT NULL, expires_at bigint NOT NULL, revoked_at bigint NOT NULL,
  sign_outs bytea NOT NULL
);
CREATE INDEX api_keys_by_env ON api_keys (env, id);

CREATE TABLE endpoints (
  env bigint, id bigint, health bigint NOT NULL, streak bigint NOT NULL, status bigint NOT NULL, version bigint NOT NULL,
  created_by bigint NOT NULL, created_at bigint NOT NULL, updated_at bigint NOT NULL,
  name text NOT NULL, settings bytea NOT NULL, sealed bytea NOT NULL,
  PRIMARY KEY (env, id)
);
CREATE UNIQUE INDEX endpoints_by_name ON endpoints (env, name) WHERE name <> '';

-- The columns progress, definition and details are packed: see tables.go.
-- Half of each page stays free, so that completing a schedule touches no index.
CREATE TABLE schedules (
  env bigint, id bigint, status bigint NOT NULL, version bigint NOT NULL, endpoint bigint NOT NULL, recurring bigint NOT NULL,
  live_name text COLLATE "C" NOT NULL, progress bytea NOT NULL, definition bytea NOT NULL,
  PRIMARY KEY (env, id)
) WITH (fillfactor = 50, autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 10000);
CREATE INDEX schedules_by_endpoint ON schedules (endpoint, id) WHERE endpoint <> 0;
CREATE UNIQUE INDEX schedules_by_name ON schedules (env, live_name) WHERE live_name <> '';
CREATE INDEX schedules_recurring ON schedules (env, recurring, id) WHERE recurring <> 0;

-- Data is apart from its schedule, so that firing never rewrites it. It is bytes: jsonb would respell it.
CREATE TABLE payloads (id bigint PRIMARY KEY, schedule bigint NOT NULL, retired_at bigint NOT NULL, data bytea NOT NULL);
CREATE INDEX payloads_retired ON payloads (schedule, retired_at) WHERE retired_at <> 0;

-- Each attempt leaves two dead rows here, so vacuum goes by their number more than by the table's size.
CREATE TABLE occurrences (
  env bigint, slot bigint, schedule bigint, endpoint bigint NOT NULL, filed bigint NOT NULL, state bigint NOT NULL,
  due bigint NOT NULL, deadline bigint NOT NULL, holder bigint NOT NULL, finished_at bigint NOT NULL, listed bigint NOT NULL,
  attempt bigint NOT NULL, progress bytea NOT NULL,
  PRIMARY KEY (env, slot, schedule)
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 10000, autovacuum_vacuum_cost_delay = 1, vacuum_index_cleanup = on);
CREATE INDEX occurrences_queue ON occurrences (endpoint, due, slot, schedule) INCLUDE (state) WHERE due <> 0;
CREATE INDEX occurrences_deadlines ON occurrences (deadline, slot, schedule) WHERE deadline <> 0;
CREATE INDEX occurrences_held ON occurrences (endpoint, holder) WHERE holder <> 0;
CREATE INDEX occurrences_by_endpoint ON occurrences (endpoint, slot, schedule) WHERE filed <> 0;
CREATE INDEX occurrences_by_schedule ON occurrences (schedule, listed, slot) WHERE listed <> 0;
CREATE INDEX occurrences_failed ON occurrences (env, state, slot, schedule) WHERE state >= 3;
CREATE INDEX occurrences_finished ON occurrences (env, finished_at) WHERE finished_at <> 0;

CREATE TABLE attempts (
  env bigint, recorded bigint, outcome bigint NOT NULL, lateness bigint NOT NULL, endpoint bigint NOT NULL, details bytea NOT NULL,
  PRIMARY KEY (env, recorded)
) WITH (autovacuum_vacuum_scale_factor = 0.05);

CREATE TABLE tags (env bigint, tag bigint, owner bigint, PRIMARY KEY (env, tag, owner));

CREATE TABLE receipts (resource bigint NOT NULL, expires bigint NOT NULL, key bytea PRIMARY KEY, request bytea NOT NULL)
  WITH (autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX receipts_by_expiry ON receipts (expires) WHERE expires <> 0;

-- A node has its lease for as long as it has a row. Another node deletes the row once it has expired.
CREATE TABLE nodes (id bigint PRIMARY KEY, name text NOT NULL, expires timestamptz NOT NULL);
CREATE TABLE lanes (endpoint bigint PRIMARY KEY, node bigint NOT NULL REFERENCES nodes ON DELETE CASCADE)
  WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

-- Wakes, as (env, endpoint, instant) triples; none asks for a rescan. After a crash every node rescans anyway.
CREATE UNLOGGED TABLE notices (xid xid8 NOT NULL DEFAULT pg_current_xact_id(), at timestamptz NOT NULL DEFAULT now(), wakes bigint[] NOT NULL)
  WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX notices_by_xid ON notices (xid);
