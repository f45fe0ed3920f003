package dispatch

import (
	"math"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

const (
	// restAfter is how long an idle lane stays held. It is over a second, so that
	// whoever holds the lane next starts with an empty rate window.
	restAfter = 2 * core.Second
	// askAgain is how long a lane that another node holds is left alone.
	askAgain = 250
)

// lane is one endpoint's queue, as this node knows it. It holds no occurrences,
// so memory does not grow with the backlog; an endpoint without work has no lane.
type lane struct {
	ref core.Ref
	// head is when its first occurrence is due, or earlier; nothing waits at or before after.
	head  core.Millis
	after store.Mark
	// hold is nil while the lane only waits for its time.
	*hold
	inFlight int
	// notBefore keeps it from asking again for a lane that another node holds.
	notBefore core.Millis

	// A lane is in its tenant's line, or among the timers, or waits for a result or a wake.
	inLine    bool
	timerAt   core.Millis
	timerSlot int
}

// hold is what a node knows of a lane only while it holds it.
type hold struct {
	node core.Key
	// endpoint is nil when it has changed and must be read again.
	endpoint *core.Endpoint
	route    *route
	awaited  int
	breaker  breaker
	pacer    pacer
	usedAt   core.Millis
	// quickAt is when an attempt last ended soon after it began.
	quickAt core.Millis
}

// wake takes news of work at an instant.
func (l *lane) wake(at core.Millis) {
	if at == core.Never {
		if l.hold != nil {
			l.endpoint = nil
		}
		return
	}
	if l.head = min(l.head, at); at <= l.after.At {
		l.after = store.Mark{At: at}
	}
}

// room is how many attempts the endpoint's own limits let start now or, if none, when that may change by itself.
func (l *lane) room(now core.Millis) (n int, at core.Millis) {
	if l.hold == nil || l.endpoint == nil {
		return math.MaxInt, 0
	}
	e := l.endpoint
	free := min(e.MaxConcurrency-l.awaited, l.breaker.limit()) - l.inFlight
	if e.Status == core.Paused || free <= 0 {
		return 0, core.Never
	}
	n, at = l.pacer.allowance(e.MaxPerSecond, now)
	if at = max(at, l.breaker.opensAt(now)); at > now {
		return 0, at
	}
	// With half of its slots to a round, one half is being sent while the other is being recorded.
	return min(n, free, max(e.MaxConcurrency/2, worthARound)), 0
}

// readyAt is when the lane has something to do.
func (l *lane) readyAt(now core.Millis) core.Millis {
	_, at := l.room(now)
	l.notBefore = min(l.notBefore, now+askAgain)
	return max(at, l.head, l.notBefore)
}

// restAt is when the lane may be let go. One on a losing streak is kept, or the streak would be
// forgotten, unless it has no work and its endpoint has changed: that may have been deleted.
func (l *lane) restAt(now core.Millis) core.Millis {
	switch {
	case l.inFlight > 0 || l.head <= now:
	case l.hold == nil && l.head == core.Never:
		return l.notBefore
	case l.hold != nil && (l.breaker.failures == 0 || (l.endpoint == nil && l.head == core.Never)):
		return l.usedAt + restAfter
	}
	return core.Never
}

// timers is a heap of lanes by timerAt.
type timers []*lane

func (t timers) Len() int           { return len(t) }
func (t timers) Less(i, j int) bool { return t[i].timerAt < t[j].timerAt }

func (t timers) Swap(i, j int) {
	t[i], t[j] = t[j], t[i]
	t[i].timerSlot, t[j].timerSlot = i, j
}

func (t *timers) Push(x any) {
	x.(*lane).timerSlot = len(*t)
	*t = append(*t, x.(*lane))
}

func (t *timers) Pop() any {
	last := len(*t) - 1
	l := (*t)[last]
	(*t)[last], *t, l.timerSlot = nil, (*t)[:last], -1
	return l
}
