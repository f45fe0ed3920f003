package store

import "github.com/bide-dev/bide/internal/core"

// Setting names a value that belongs to the whole installation. The numbers are stored.
type Setting int

// The settings.
const (
	// MasterKeyCheck is written by the first start. It also serves as the lock on the list of environments.
	MasterKeyCheck Setting = iota + 1
	// DevClockOffset is how far `bide dev` has moved its clock.
	DevClockOffset
	// Probe is rewritten to find out whether the store is writable.
	Probe
)

// Setting returns a value, or nil. A write locks it.
func (tx *Tx) Setting(id Setting) []byte {
	if row := settings.one(tx.conn, tx.lock(Exclusive), core.Key(id)); row != nil {
		return row.value
	}
	return nil
}

// AddSetting stores a value that has none. It loses the race to another node that does the same.
func (tx *Tx) AddSetting(id Setting, value []byte) { settings.insert(tx.conn, &settingRow{id, value}) }

// PutSetting stores a value.
func (tx *Tx) PutSetting(id Setting, value []byte) {
	settings.remove(tx.conn, appendKeys(nil, core.Key(id)))
	tx.AddSetting(id, value)
}

// Environment returns an environment, or nil.
func (tx *Tx) Environment(key core.Key) *core.Environment {
	return environments.one(tx.conn, NoLock, key)
}

// LockEnvironment returns an environment that is about to be changed, or nil.
func (tx *Tx) LockEnvironment(key core.Key) *core.Environment {
	return environments.one(tx.conn, tx.lock(Exclusive), key)
}

// OldestEnvironment returns the one that the first start made, or nil.
func (tx *Tx) OldestEnvironment() *core.Environment {
	return first(environments.all(tx.conn, "ORDER BY id LIMIT 1"))
}

// EnvironmentNamed returns any environment under a path of one, two or three
// names: an organization's, a project's and its own. It returns nil if there is none.
func (tx *Tx) EnvironmentNamed(path ...any) *core.Environment {
	clause := "WHERE organization_name = $1" + [...]string{"", " AND project_name = $2", " AND project_name = $2 AND name = $3"}[len(path)-1]
	return first(environments.all(tx.conn, clause+" LIMIT 1", path...))
}

// AddEnvironment stores a new environment.
func (tx *Tx) AddEnvironment(e *core.Environment) { environments.insert(tx.conn, e) }

// UpdateEnvironment stores a change to a locked environment.
func (tx *Tx) UpdateEnvironment(e *core.Environment) { environments.update(tx.conn, e) }

// APIKey returns a key, or nil. A write locks it.
func (tx *Tx) APIKey(key core.Key) *core.APIKey { return apiKeys.one(tx.conn, tx.lock(Exclusive), key) }

// APIKeyByHash returns the key whose token has a hash, or nil.
func (tx *Tx) APIKeyByHash(hash []byte) *core.APIKey {
	return first(apiKeys.all(tx.conn, "WHERE hash = $1", hash))
}

// AddAPIKey stores a new key.
func (tx *Tx) AddAPIKey(k *core.APIKey) { apiKeys.insert(tx.conn, k) }

// UpdateAPIKey stores a change to a key.
func (tx *Tx) UpdateAPIKey(k *core.APIKey) { apiKeys.update(tx.conn, k) }

func first[T any](rows []*T) *T {
	if len(rows) == 0 {
		return nil
	}
	return rows[0]
}
