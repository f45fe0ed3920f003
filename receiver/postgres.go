package receiver

import (
	"context"
	"database/sql"
)

const postgresNow = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint"

var postgres = engine{
	blob:      "bytea",
	forUpdate: " FOR UPDATE",
	numbered:  true,
	// Under a stricter default, renewing a lease would abort the handler's transaction.
	isolation: sql.LevelReadCommitted,
	// ARRAY is evaluated once. IN may be planned as a join that overshoots its LIMIT.
	picking:   "run_key = ANY (ARRAY (%s FOR UPDATE SKIP LOCKED))",
	migrating: "SELECT pg_advisory_xact_lock(hashtext('{runs}'));",
	hasTable:  "SELECT to_regclass(?) IS NOT NULL",
	now: func(ctx context.Context, pool *sql.DB) (now int64, err error) {
		err = pool.QueryRowContext(ctx, "SELECT "+postgresNow).Scan(&now)
		return now, err
	},
	start: func(tx *transaction) (now int64, err error) {
		// A burst outruns the table's statistics, and the planner would then sort
		// the whole backlog for each claim. A handler's queries are planned as usual.
		err = tx.sql.QueryRowContext(tx.ctx, `
			SELECT `+postgresNow+`, concat(
				CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END,
				CASE WHEN NOT $1 THEN set_config('enable_seqscan', 'off', true) || set_config('enable_bitmapscan', 'off', true) END)`,
			tx.forHandler).Scan(&now, new(any))
		return now, err
	},
}
