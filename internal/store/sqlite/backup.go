package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	driver "modernc.org/sqlite"

	"github.com/bide-dev/bide/internal/store"
)

// A backup is the database itself, with one more table for the master key.
const keyTable = "backup_master_key"

// Snapshot writes a backup of the store in a folder, which may be in use, into an empty file.
// masterKey gives the key, if any, that fits the store's check.
func Snapshot(ctx context.Context, dir, file string, masterKey func(check []byte) (string, error)) error {
	source := filepath.Join(dir, File)
	if _, err := os.Stat(source); err != nil {
		return fmt.Errorf("%s holds no Bide store; give the folder of `bide serve` with --data", dir)
	}
	if err := using(source, "mode=ro&_pragma=busy_timeout(5000)", func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, "VACUUM INTO ?", file)
		return err
	}); err != nil {
		return err
	}
	return using(file, "", func(db *sql.DB) error {
		var check []byte
		if err := db.QueryRowContext(ctx, "SELECT max(value) FROM settings WHERE id = ?", store.MasterKeyCheck).Scan(&check); err != nil {
			return err
		}
		key, err := masterKey(check)
		if err != nil {
			return err
		}
		_, err = db.ExecContext(ctx, "CREATE TABLE "+keyTable+" (key TEXT NOT NULL); INSERT INTO "+keyTable+" VALUES (?)", key)
		return err
	})
}

// Unpack checks a copy of a backup and turns it into a database. It returns the master key, which may be empty.
func Unpack(ctx context.Context, file string) (masterKey string, err error) {
	err = using(file, "_pragma=secure_delete(on)", func(db *sql.DB) error {
		var verdict string
		err := db.QueryRowContext(ctx, "SELECT key, quick_check FROM "+keyTable+", pragma_quick_check").Scan(&masterKey, &verdict)
		if fault, ok := errors.AsType[*driver.Error](err); ctx.Err() != nil || (ok && outage(int32(fault.Code()))) {
			return cmp.Or(ctx.Err(), err)
		}
		if err != nil || verdict != "ok" {
			return errors.New("this is not a whole backup from `bide backup`; it may have been cut short or damaged")
		}
		_, err = db.ExecContext(ctx, "DROP TABLE "+keyTable)
		return err
	})
	return masterKey, err
}
