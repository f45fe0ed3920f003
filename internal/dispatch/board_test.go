package dispatch

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

// crowd gives an environment lanes with endless backlogs, and returns them.
func (b *board) crowd(env core.Key, lanes int) (added []*lane) {
	for range lanes {
		ref := core.Ref{Env: env, Key: core.Key(len(b.lanes) + 1)}
		b.wake(store.Wake{Lane: ref, At: epoch}, epoch)
		l := b.lanes[ref]
		l.hold = &hold{endpoint: &core.Endpoint{}, usedAt: epoch}
		l.endpoint.MaxConcurrency = 10_000
		added = append(added, l)
	}
	return added
}

// round starts all that the board picks, and returns how many that was.
func (b *board) round() (started int) {
	picks := b.pick(epoch)
	for _, p := range picks {
		b.occupy(p.lane, p.limit)
		b.place(p.lane, epoch)
		started += p.limit
	}
	return started
}

// hang runs rounds in which no attempt ends, until none can start.
func (b *board) hang() {
	for started := 1; started > 0; {
		started = b.round()
	}
}

func TestEndpointsThatHangLeaveRoomForOthers(t *testing.T) {
	for _, tc := range []struct {
		name              string
		capacity, hanging int
		newcomerEnv       core.Key
	}{
		{"one with a high maxConcurrency, beside a new one", 1024, 1, 1},
		{"a thousand, beside a new one", 8192, 1000, 1},
		{"more than the node has slots, beside another environment's", 1024, 5000, 2},
	} {
		t.Run(tc.name, func(t *testing.T) {
			b := newBoard(tc.capacity)
			b.crowd(1, tc.hanging)
			b.hang()
			newcomer := b.crowd(tc.newcomerEnv, 1)[0]
			if b.round(); newcomer.inFlight == 0 {
				t.Fatalf("it got no slot, with %d of %d in use", b.inFlight, tc.capacity)
			}
			newcomer.quickAt = epoch
			if b.hang(); newcomer.inFlight < quickSlots {
				t.Errorf("having answered quickly it has %d slots, want %d", newcomer.inFlight, quickSlots)
			}
		})
	}
}

func TestTheNodeUsesSomeOfItsSlotsAndNeverMore(t *testing.T) {
	for _, capacity := range []int{1, 2, 3, 15, 100, 8192} {
		t.Run(fmt.Sprint(capacity), func(t *testing.T) {
			b := newBoard(capacity)
			for env := range core.Key(40) {
				b.crowd(env+1, 300)
			}
			if b.hang(); b.inFlight > capacity || b.inFlight < (capacity+1)/2 {
				t.Errorf("%d attempts are in flight", b.inFlight)
			}
		})
	}
}

func TestEnvironmentsShareEquallyAndSoDoTheirLanes(t *testing.T) {
	for _, capacity := range []int{64, 8192} {
		t.Run(fmt.Sprint(capacity, " slots"), func(t *testing.T) {
			b := newBoard(capacity)
			tenants := [][]*lane{b.crowd(1, 2), b.crowd(2, 200), b.crowd(3, 20)}
			sent := map[*lane]int{}
			for range 3000 {
				b.round()
				for _, l := range slices.Concat(tenants...) {
					sent[l], l.quickAt = sent[l]+l.inFlight, epoch
					b.occupy(l, -l.inFlight)
					b.place(l, epoch)
				}
			}
			var totals []int
			for _, lanes := range tenants {
				least, most, total := math.MaxInt, 0, 0
				for _, l := range lanes {
					least, most, total = min(least, sent[l]), max(most, sent[l]), total+sent[l]
				}
				if totals = append(totals, total); least == 0 || most > least*3/2 {
					t.Errorf("of %d lanes in one environment, one sent %d and another %d", len(lanes), least, most)
				}
			}
			if slices.Max(totals) > slices.Min(totals)*3/2 {
				t.Errorf("the environments sent %v", totals)
			}
		})
	}
}

func TestAnIdleLaneIsReleasedAndForgotten(t *testing.T) {
	b := newBoard(8)
	lanes := b.crowd(1, 2)
	b.pick(epoch)
	idle, later := lanes[0], lanes[1]
	idle.head, later.head = core.Never, epoch+core.Minute
	b.place(idle, epoch)
	b.place(later, epoch)
	if released := b.expire(epoch + restAfter); len(released) != 2 || len(b.lanes) != 1 || b.nextTimer() != later.head {
		t.Fatalf("%d were released, %d are kept, and the timer is for %d", len(released), len(b.lanes), b.nextTimer())
	}
	if b.expire(later.head); len(b.pick(later.head)) != 1 {
		t.Error("the lane with later work was not picked when its time came")
	}
}

func TestASurveyForgetsThatAnEndpointWasPaused(t *testing.T) {
	b := newBoard(1024)
	l := b.crowd(1, 1)[0]
	l.endpoint.Status = core.Paused
	b.round()
	b.survey(nil, epoch)
	if b.wake(store.Wake{Lane: l.ref, At: epoch}, epoch); b.round() == 0 {
		t.Error("a lane that had no work at the survey does not read its endpoint again")
	}
}

func TestADeletedEndpointLeavesNoLaneThoughItWasFailing(t *testing.T) {
	b := newBoard(1024)
	l := b.crowd(1, 1)[0]
	b.pick(epoch)
	l.head, l.breaker.failures = core.Never, 1
	b.wake(store.Wake{Lane: l.ref, At: core.Never}, epoch)
	if b.expire(epoch + restAfter); len(b.lanes) != 0 {
		t.Error("the lane is kept")
	}
}

func TestAStoppingNodeTellsOfALaneThatItHasLetRest(t *testing.T) {
	b := newBoard(1024)
	l := b.crowd(1, 1)[0]
	b.pick(epoch)
	l.head = epoch + core.Minute
	b.place(l, epoch)
	b.expire(epoch + restAfter)
	if got := append(b.forgo(), b.handOver(epoch+restAfter)...); !slices.Equal(got, []store.Wake{{Lane: l.ref, At: l.head}}) {
		t.Errorf("it tells of %v", got)
	}
}
