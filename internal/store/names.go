package store

import "github.com/bide-dev/bide/internal/core"

// Name is a schedule's name in its environment.
type Name struct {
	Env  core.Key
	Name string
}

func (n Name) tag() core.Key { return tag(core.ScheduleID, "name", n.Name) }

// renamedTag has one owner at most: the last schedule that took the name after its create.
func (n Name) renamedTag() core.Key { return tag(core.ScheduleID, "renamed", n.Name) }

// LockNames comes before any other lock. The unique index does not do for a put,
// since its twin on another node may take the name, complete and free it meanwhile.
func (tx *Tx) LockNames(names []Name) {
	keys := make([]core.Key, len(names))
	for i, name := range names {
		keys[i] = name.tag()
	}
	tx.conn.LockNames(keys)
}

// NameHolders finds the active or paused schedules that have these names.
func (tx *Tx) NameHolders(names []Name) map[Name]*core.Schedule {
	lists := make([][]any, len(names))
	for i, name := range names {
		lists[i] = []any{name.Env, name.Name}
	}
	return tx.named(names, "SELECT id FROM schedules WHERE live_name <> '' AND env = $1 AND live_name = $2", lists)
}

// LatestNamed finds the last schedule, finished or not, to have had each name.
// That is the newest, unless an older one was renamed.
func (tx *Tx) LatestNamed(names []Name) map[Name]*core.Schedule {
	lists := make([][]any, len(names))
	for i, name := range names {
		lists[i] = []any{name.Env, name.tag(), name.renamedTag()}
	}
	return tx.named(names, `SELECT owner FROM (SELECT owner FROM tags WHERE env = $1 AND tag = $2 ORDER BY owner DESC LIMIT 1) AS newest
		UNION ALL SELECT owner FROM tags WHERE env = $1 AND tag = $3`, lists)
}

func (tx *Tx) named(names []Name, sql string, lists [][]any) map[Name]*core.Schedule {
	refs := make([]core.Ref, 0, len(names))
	tx.conn.Query(sql, func(i int, row []Value) { refs = append(refs, core.Ref{Env: names[i].Env, Key: row[0].key()}) }, lists...)
	tx.LoadSchedules(refs)
	found := map[Name]*core.Schedule{}
	for _, ref := range refs {
		if s := tx.schedules[ref]; s != nil {
			name := Name{s.Env, s.Name} // The one that it has now that it is locked.
			if other := found[name]; other == nil || s.UpdatedAt > other.UpdatedAt {
				found[name] = s
			}
		}
	}
	return found
}

// rename moves a stored schedule's renamedTag.
func (tx *Tx) rename(s *core.Schedule, to string, retag *tagChanges) {
	from := tx.tagged[s].name
	if from == to {
		return
	}
	if from != "" {
		retag.removed = append(retag.removed, &tagRow{s.Env, Name{s.Env, from}.renamedTag(), s.Key})
	}
	if to != "" {
		taken := Name{s.Env, to}.renamedTag()
		tx.conn.Exec("DELETE FROM tags WHERE env = $1 AND tag = $2", s.Env, taken)
		retag.added = append(retag.added, &tagRow{s.Env, taken, s.Key})
	}
}
