package store

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/bide-dev/bide/internal/core"
)

// A tag is a hash of something that schedules or endpoints are found by: a
// name, a label, a URL, a pause. All share one index, which a row without any
// of them never touches. Readers check the rows that a tag leads to.
func tag(kind core.Kind, field, value string) core.Key {
	sum := sha256.Sum256([]byte(string(kind) + field + "\x00" + value))
	return core.Key(binary.BigEndian.Uint64(sum[:]) >> 1)
}

// tagSource is what a row's tags are made from. It is cheap to keep, and hashed only on a change.
type tagSource struct {
	kind         core.Kind
	name, url    string
	labels       map[string]string
	paused, down bool
}

func scheduleTags(s *core.Schedule) tagSource {
	return tagSource{kind: core.ScheduleID, name: s.Name, labels: s.Labels, paused: s.Status == core.Paused}
}

func endpointTags(e *core.Endpoint) tagSource {
	return tagSource{kind: core.EndpointID, name: e.Name, url: e.URL, labels: e.Labels, paused: e.Status == core.Paused, down: e.Down}
}

func (t tagSource) empty() bool {
	return t.name == "" && t.url == "" && len(t.labels) == 0 && !t.paused && !t.down
}

// list gives the tags, those that are likely to be rarest first.
func (t tagSource) list() (keys []core.Key) {
	add := func(has bool, field, value string) {
		if has {
			keys = append(keys, tag(t.kind, field, value))
		}
	}
	add(t.name != "", "name", t.name)
	add(t.url != "", "url", t.url)
	for key, value := range t.labels {
		add(true, "label", key+":"+value)
	}
	add(t.down, "down", "")
	add(t.paused, "paused", "")
	return keys
}

type tagChanges struct{ added, removed []*tagRow }

func (c *tagChanges) diff(owner core.Ref, before, after tagSource) {
	if before.empty() && after.empty() {
		return
	}
	except := func(rows []*tagRow, these, those []core.Key) []*tagRow {
		for _, k := range these {
			if !slices.Contains(those, k) {
				rows = append(rows, &tagRow{owner.Env, k, owner.Key})
			}
		}
		return rows
	}
	old, present := before.list(), after.list()
	c.added, c.removed = except(c.added, present, old), except(c.removed, old, present)
}

func (c *tagChanges) write(conn Conn) {
	tags.write(conn, Conn.Delete, c.removed) // A tag is all key.
	tags.insert(conn, c.added...)
}
