package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/internal/store/sqlite"
	"github.com/bide-dev/bide/internal/vault"
	"github.com/bide-dev/bide/model"
)

// The secrets that a first start may write into the data folder.
const (
	AdminKeyFile  = "admin.key"
	MasterKeyFile = "master.key"
)

// install checks the master key against the store and, on the first start, makes the default environment and its admin key.
func install(ctx context.Context, c *Config, st *store.Store) (*vault.Vault, error) {
	var installed bool
	if err := st.Read(ctx, func(tx *store.Tx) error {
		if installed = tx.OldestEnvironment() != nil; installed && tx.Setting(store.MasterKeyCheck) == nil {
			return errors.New("this store is a copy that did not finish; empty it, and run `bide copy` again")
		}
		return nil
	}); err != nil {
		return nil, err
	}
	token := cmp.Or(strings.TrimSpace(c.BootstrapKey), service.NewToken())
	if !installed && (!strings.HasPrefix(token, service.TokenPrefix) || len(token) < 21 || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })) {
		return nil, errors.New("BIDE_BOOTSTRAP_KEY must be bide_ and at least 16 more characters, without spaces; make one with: echo bide_$(openssl rand -hex 20)")
	}
	v, err := openVault(c, installed)
	if err != nil {
		return nil, err
	}
	check := keyCheck(v)
	var first bool
	err = st.Write(ctx, func(tx *store.Tx) error {
		stored := tx.Setting(store.MasterKeyCheck)
		switch first = stored == nil; {
		case first:
			tx.AddSetting(store.MasterKeyCheck, check)
			env := service.AddEnvironment(tx, &model.EnvironmentInput{Organization: "default", Project: "default", Name: "default"})
			service.AddKey(tx, operatorKey(env, "bootstrap"), token)
		case !bytes.Equal(stored, check):
			return errors.New("this is not the master key that the store was made with; set BIDE_MASTER_KEY to that one, or put its master.key back")
		}
		return nil
	})
	if err != nil || !first || c.BootstrapKey != "" {
		return v, err
	}
	path := filepath.Join(c.Data, AdminKeyFile)
	if err := writeSecret(path, token); err != nil {
		return nil, fmt.Errorf("writing the admin key failed, so issue one with `bide keys recover`: %w", err)
	}
	c.Log.Info("first start: wrote an admin key", "path", path)
	return v, nil
}

func keyCheck(v *vault.Vault) []byte {
	sum := v.Sum("master key", nil)
	return sum[:]
}

// generatedKey is the master key in a folder, or nothing if that is not the one of the store with this check.
func generatedKey(dir string, check []byte) (string, error) {
	key, err := readSecret(filepath.Join(dir, MasterKeyFile))
	if v, invalid := vault.New(key); invalid == nil && bytes.Equal(keyCheck(v), check) {
		return strings.TrimSpace(key), nil
	}
	return "", err
}

func openVault(c *Config, installed bool) (*vault.Vault, error) {
	if c.MasterKey != "" {
		return vault.New(c.MasterKey)
	}
	if c.Database != "" {
		return nil, errors.New("on PostgreSQL every node needs the same BIDE_MASTER_KEY; for a new store, make one with: openssl rand -base64 32")
	}
	path := filepath.Join(c.Data, MasterKeyFile)
	key, err := readSecret(path)
	switch {
	case err != nil:
	case key == "" && installed:
		err = fmt.Errorf("the master key is missing: set BIDE_MASTER_KEY, or put %s back", path)
	case key == "":
		key = vault.NewKey()
		err = writeSecret(path, key)
	}
	if err != nil {
		return nil, err
	}
	return vault.New(key)
}

func operatorKey(env *core.Environment, name string) *core.APIKey {
	return &core.APIKey{Ref: core.Ref{Env: env.Key}, Name: name, Scopes: []string{model.Admin}, Operator: true}
}

// RecoverKey issues an operator key for the default environment straight from the store.
func RecoverKey(ctx context.Context, l Location) (token string, err error) {
	st, err := l.openExisting(ctx)
	if errors.Is(err, sqlite.ErrInUse) {
		var engine *sqlite.Engine
		if engine, err = sqlite.Visit(l.Data); err == nil {
			st = store.New(engine)
		}
	}
	if err != nil {
		return "", err
	}
	token = service.NewToken()
	err = st.Write(ctx, func(tx *store.Tx) error {
		env := tx.OldestEnvironment()
		if env == nil {
			return errors.New("this store has never been started; `bide serve` makes its first key")
		}
		service.AddKey(tx, operatorKey(env, "recovered"), token)
		return nil
	})
	return token, errors.Join(err, st.Engine.Close())
}
