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

// Backup writes one file from an embedded store, which may be in use. It reports whether the master key is in it.
func Backup(ctx context.Context, dir, path string) (hasKey bool, err error) {
	if _, err := os.Lstat(path); err == nil {
		return false, fmt.Errorf("%s exists; remove it, or choose another name", path)
	}
	key, err := readSecret(filepath.Join(dir, MasterKeyFile))
	if err != nil {
		return false, err
	}
	return key != "", createPrivate(path, func(file *os.File) error {
		return sqlite.Snapshot(ctx, dir, file.Name(), strings.TrimSpace(key))
	})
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
	entries, err := os.ReadDir(dir)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		if entry.Name() != sqlite.LockFile && entry.Name() != "lost+found" {
			return false, fmt.Errorf("%s is not empty; restore into a new folder", dir)
		}
	}
	err = createPrivate(filepath.Join(dir, sqlite.File), func(file *os.File) error {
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

// Copy moves a stopped installation into an empty store. A generated master key goes along to another folder.
func Copy(ctx context.Context, from, to Location, progress func(done, total int64)) (counts []store.Count, err error) {
	defer func() {
		// The lock's own advice, to choose another folder, is no answer here.
		if errors.Is(err, sqlite.ErrInUse) {
			err = errors.New("a running Bide is using the data folder; stop the server, and run this again")
		}
	}()
	source, err := from.openExisting(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, source.Engine.Close()) }()
	destination, err := to.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, destination.Engine.Close()) }()
	if counts, err = store.Copy(ctx, source, destination, progress); err != nil || from.Database != "" || to.Database != "" {
		return counts, err
	}
	key, err := readSecret(filepath.Join(from.Data, MasterKeyFile))
	if err != nil || key == "" {
		return counts, err
	}
	return counts, writeSecret(filepath.Join(to.Data, MasterKeyFile), strings.TrimSpace(key))
}
