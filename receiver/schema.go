package receiver

import (
	"cmp"
	"context"
	"fmt"
)

// format numbers the layout of the tables.
const format = 1

// state_at is when a pending run is due, when a running one's lease ends, and
// when any other reached its state: one index serves claims, upkeep and lists.
func (db *database) schema() []string {
	return []string{
		db.migrating + `CREATE TABLE IF NOT EXISTS {runs}_format (version integer PRIMARY KEY)`,
		fmt.Sprintf(`INSERT INTO {runs}_format VALUES (%d) ON CONFLICT DO NOTHING`, format),
		`CREATE TABLE IF NOT EXISTS {runs} (
			run_key     text    NOT NULL PRIMARY KEY,
			delivery_id text    UNIQUE,
			received_at bigint  NOT NULL,
			state       text    NOT NULL DEFAULT 'pending',
			state_at    bigint  NOT NULL,
			attempts    integer NOT NULL DEFAULT 0,
			claim       bigint,
			repeatable  boolean,
			last_error  text,
			body        ` + db.blob + `)`,
		`CREATE INDEX IF NOT EXISTS {runs}_by_state ON {runs} (state, state_at)`,
	}
}

// migrate runs no DDL on tables that exist, so it takes no lock on them and needs no right to create.
func (db *database) migrate(ctx context.Context) error {
	version, err := db.version(ctx)
	if err == nil && version == 0 {
		// Failing to create them is no fault if another process did it meanwhile.
		failure := db.create(ctx)
		if version, err = db.version(ctx); version == 0 {
			err = cmp.Or(failure, err)
		}
	}
	if err != nil {
		return fmt.Errorf("preparing the table %s: %w", db.table, err)
	}
	if version != format {
		return fmt.Errorf("the table %s has format %d, and this program reads format %d: upgrade it", db.table, version, format)
	}
	return nil
}

// version is 0 if there are no tables yet.
func (db *database) version(ctx context.Context) (version int, err error) {
	conn, err := db.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	var exists bool
	if err := conn.QueryRowContext(ctx, db.render(db.hasTable), db.table+"_format").Scan(&exists); err != nil || !exists {
		return 0, err
	}
	err = conn.QueryRowContext(ctx, db.render("SELECT max(version) FROM {runs}_format")).Scan(&version)
	return version, err
}

func (db *database) create(ctx context.Context) error {
	tx, err := db.begin(ctx, ctx)
	if err != nil {
		return err
	}
	defer tx.release()
	for _, statement := range db.schema() {
		if _, err := tx.exec(statement); err != nil {
			return err
		}
	}
	return tx.sql.Commit()
}
