package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/internal/store/sqlite"
)

// restoringFile is the store until a restore has finished.
const restoringFile = sqlite.File + ".restoring"

// Backup writes one file from an embedded store, which may be in use. It reports whether the master key is in it.
func Backup(ctx context.Context, dir, path string) (hasKey bool, err error) {
	if _, err := os.Lstat(path); err == nil {
		return false, fmt.Errorf("%s exists; remove it, or choose another name", path)
	}
	err = createPrivate(path, func(file *os.File) error {
		return sqlite.Snapshot(ctx, dir, file.Name(), func(check []byte) (string, error) {
			key, err := generatedKey(dir, check)
			hasKey = key != ""
			return key, err
		})
	})
	return hasKey, err
}

// Restore makes a data folder from a backup. It reports whether the master key was in it.
func Restore(ctx context.Context, dir, path string) (hasKey bool, err error) {
	backup, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer backup.Close()
	lock, err := sqlite.Lock(dir)
	if err != nil {
		return false, err
	}
	defer lock.Close()
	if err := clearForRestore(dir); err != nil {
		return false, err
	}
	file, err := os.OpenFile(filepath.Join(dir, restoringFile), os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return false, err
	}
	err = fillAndRename(file, filepath.Join(dir, sqlite.File), func(file *os.File) error {
		if _, err := io.Copy(file, backup); err != nil {
			return err
		}
		key, err := sqlite.Unpack(ctx, file.Name())
		if hasKey = key != ""; err != nil || !hasKey {
			return err
		}
		return writeSecret(filepath.Join(dir, MasterKeyFile), key)
	})
	return hasKey, err
}

func halfRestored(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, restoringFile))
	return err == nil
}

// clearForRestore refuses a folder that holds more than an interrupted restore has left.
func clearForRestore(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	interrupted := halfRestored(dir)
	var leftovers []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == sqlite.LockFile || name == "lost+found" || name == restoringFile:
		case interrupted && (name == MasterKeyFile || strings.HasPrefix(name, restoringFile) || strings.HasPrefix(name, temporaryPrefix)):
			leftovers = append(leftovers, name)
		default:
			return fmt.Errorf("%s is not empty; restore into a new folder", dir)
		}
	}
	for _, name := range leftovers {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	return err
}

// Copied is what Copy has done.
type Copied struct {
	Counts []store.Count
	// HasKey is set if the source's folder holds its master key.
	HasKey bool
}

// Copy moves a stopped installation into an empty store. A generated master key goes along to another folder.
func Copy(ctx context.Context, from, to Location, progress func(done, total int64)) (copied Copied, err error) {
	defer func() {
		// The lock's own advice, to choose another folder, is no answer here.
		if errors.Is(err, sqlite.ErrInUse) {
			err = errors.New("a running Bide is using the data folder; stop the server, and run this again")
		}
	}()
	source, err := from.openExisting(ctx)
	if err != nil {
		return copied, err
	}
	defer func() { err = errors.Join(err, source.Engine.Close()) }()
	destination, err := to.Open(ctx)
	if err != nil {
		return copied, err
	}
	defer func() { err = errors.Join(err, destination.Engine.Close()) }()
	if copied.Counts, err = store.Copy(ctx, source, destination, progress); err != nil || from.Database != "" {
		return copied, err
	}
	var key string
	err = source.Read(ctx, func(tx *store.Tx) (err error) {
		key, err = generatedKey(from.Data, tx.Setting(store.MasterKeyCheck))
		return err
	})
	if copied.HasKey = key != ""; !copied.HasKey || to.Database != "" {
		return copied, err
	}
	return copied, writeSecret(filepath.Join(to.Data, MasterKeyFile), key)
}
