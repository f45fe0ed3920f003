package server

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/internal/store/postgres"
	"github.com/bide-dev/bide/internal/store/sqlite"
)

// Location is where an installation is: a PostgreSQL URL or, without one, a folder.
type Location struct{ Data, Database string }

// Open opens the store, and makes an empty one if there is none.
func (l Location) Open(ctx context.Context) (*store.Store, error) {
	var engine store.Engine
	var err error
	switch {
	case l.Database != "":
		engine, err = postgres.Open(ctx, l.Database)
	case halfRestored(l.Data):
		err = fmt.Errorf("a restore into %s has not finished; wait for it, or run `bide restore` again", l.Data)
	default:
		engine, err = sqlite.Open(ctx, l.Data)
	}
	if err != nil {
		return nil, err
	}
	return store.New(engine), nil
}

// openExisting is Open for a command that must not make a store where a folder was mistyped.
func (l Location) openExisting(ctx context.Context) (*store.Store, error) {
	if _, err := os.Stat(filepath.Join(l.Data, sqlite.File)); l.Database == "" && err != nil {
		return nil, fmt.Errorf("%s holds no Bide store; give the folder of `bide serve`", l.Data)
	}
	return l.Open(ctx)
}

// ParseLocation reads a folder or a PostgreSQL URL.
func ParseLocation(text string) Location {
	if strings.Contains(text, "://") {
		return Location{Database: text}
	}
	return Location{Data: text}
}
