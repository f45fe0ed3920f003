package dispatch

import (
	"container/heap"
	"slices"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

const (
	// roundSize bounds the claims of one transaction, and so how long other writes wait behind it.
	roundSize = 512
	// leastShare keeps a crowd of lanes from getting one claim each, at a query apiece.
	leastShare = 8
	// quickSlots is what a lane whose attempts end within quickTime may have of the reserve.
	quickSlots = 32
	quickTime  = core.Second
)

// board decides which lanes go next. Environments take turns, and so do the lanes of each.
type board struct {
	// capacity bounds the node's requests in flight.
	capacity, inFlight int
	lanes              map[core.Ref]*lane
	timers             timers
	tenants            map[core.Key]*tenant
	line               []*tenant
}

type tenant struct {
	env      core.Key
	inFlight int
	line     []*lane
}

func newBoard(capacity int) *board {
	return &board{capacity: capacity, lanes: map[core.Ref]*lane{}, tenants: map[core.Key]*tenant{}}
}

func (b *board) tenant(env core.Key) *tenant {
	t := b.tenants[env]
	if t == nil {
		t = &tenant{env: env}
		b.tenants[env] = t
	}
	return t
}

func (b *board) wake(w store.Wake, now core.Millis) {
	l := b.lanes[w.Lane]
	if l == nil {
		l = &lane{ref: w.Lane, head: core.Never, timerSlot: -1}
		b.lanes[w.Lane] = l
	}
	l.wake(w.At)
	b.place(l, now)
}

// survey takes the heads of all lanes with work. Any endpoint may have changed unheard, with work or without.
func (b *board) survey(heads []store.Wake, now core.Millis) {
	for _, head := range heads {
		b.wake(head, now)
	}
	for ref := range b.lanes {
		b.wake(store.Wake{Lane: ref, At: core.Never}, now)
	}
}

// occupy takes slots for a lane, or frees them.
func (b *board) occupy(l *lane, n int) {
	l.inFlight += n
	b.tenant(l.ref.Env).inFlight += n
	b.inFlight += n
}

// place puts a lane where its state says that it belongs.
func (b *board) place(l *lane, now core.Millis) {
	if l.inLine {
		return
	}
	readyAt := l.readyAt(now)
	l.timerAt = min(readyAt, l.restAt(now))
	switch waits := readyAt > now && l.timerAt < core.Never; {
	case waits && l.timerSlot >= 0:
		heap.Fix(&b.timers, l.timerSlot)
	case waits:
		heap.Push(&b.timers, l)
	case l.timerSlot >= 0:
		heap.Remove(&b.timers, l.timerSlot)
	}
	if readyAt <= now {
		t := b.tenant(l.ref.Env)
		if len(t.line) == 0 {
			b.line = append(b.line, t)
		}
		t.line, l.inLine = append(t.line, l), true
	}
}

// expire lines up the lanes whose time has come, and returns those that are to be released.
func (b *board) expire(now core.Millis) (released []core.Key) {
	for len(b.timers) > 0 && b.timers[0].timerAt <= now {
		l := heap.Pop(&b.timers).(*lane)
		if l.restAt(now) <= now {
			if l.hold != nil {
				l.hold, released = nil, append(released, l.ref.Key)
			}
			if l.head == core.Never {
				delete(b.lanes, l.ref)
				continue
			}
		}
		b.place(l, now)
	}
	return released
}

// handOver lets go of the lanes that a stopping node has finished with, and returns a wake for each.
func (b *board) handOver(now core.Millis) (wakes []store.Wake) {
	for _, l := range b.lanes {
		if l.hold != nil && l.inFlight == 0 && l.pacer.clearAt() <= now {
			l.hold, wakes = nil, append(wakes, store.Wake{Lane: l.ref, At: 1})
		}
	}
	return wakes
}

// forgo returns the heads of the lanes that a stopping node does not hold. It may be the only one to know of them.
func (b *board) forgo() (wakes []store.Wake) {
	for _, l := range b.lanes {
		if l.hold == nil && l.head != core.Never {
			wakes = append(wakes, store.Wake{Lane: l.ref, At: l.head})
		}
	}
	return wakes
}

// nextTimer is when expire next has something to do.
func (b *board) nextTimer() core.Millis {
	if len(b.timers) == 0 {
		return core.Never
	}
	return b.timers[0].timerAt
}

// pick takes lanes out of line for one round, each with a limit. The caller places them again.
func (b *board) pick(now core.Millis) (picks []*pick) {
	budget, used := roundSize, b.inFlight
	tenantShare := max(min(roundSize, b.capacity-used)/max(len(b.line), 1), leastShare)
	// An environment keeps its place until it has had a turn.
	var served []*tenant
	b.line = slices.DeleteFunc(b.line, func(t *tenant) bool {
		if budget <= 0 {
			return false
		}
		before := len(picks)
		left, held, share := tenantShare, t.inFlight, max(tenantShare/len(t.line), leastShare)
		for waiting := len(t.line); waiting > 0 && left > 0 && (used < b.capacity || t.env == 0); waiting-- {
			l := t.line[0]
			t.line = t.line[1:]
			n := min(share, left)
			if l.ref != store.DeadlineLane {
				room, _ := l.room(now)
				slots := b.slotsFor(l, used, held, now)
				if slots <= 0 {
					t.line = append(t.line, l)
					continue
				}
				n = min(n, slots, room)
				used, held = used+n, held+n
			}
			left, budget, l.inLine = left-n, budget-n, false
			picks = append(picks, &pick{lane: l, limit: n})
		}
		if len(picks) > before && len(t.line) > 0 {
			served = append(served, t)
		}
		return len(picks) > before
	})
	b.line = append(b.line, served...)
	return picks
}

// slotsFor is how many more of the node's slots a lane may take. Half of them
// are open to all, though a lane stops when it has as many as are left. The
// other half is a reserve that endpoints that hang cannot drain: it gives each
// lane one slot, or a few if its attempts are quick, and keeps its last part
// from an environment that has many already.
func (b *board) slotsFor(l *lane, used, tenantHas int, now core.Millis) int {
	reserved := 1
	if l.hold != nil && now-l.quickAt < quickTime {
		reserved = quickSlots
	} else if used >= b.capacity*3/4 && tenantHas > b.capacity/16 {
		reserved = 0
	}
	open := (b.capacity/2 - used - l.inFlight + 1) / 2
	return min(max(open, reserved-l.inFlight), b.capacity-used)
}
