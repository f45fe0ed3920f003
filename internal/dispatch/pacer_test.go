package dispatch

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/bide-dev/bide/internal/core"
)

const epoch core.Millis = 1_800_000_000_000

// pace asks a pacer for a minute, as a lane does, and returns when each attempt started.
func pace(t *testing.T, rate int, want func(allowed int) int, commit, idle func() core.Millis) (starts []core.Millis) {
	t.Helper()
	var p pacer
	for now := epoch; now < epoch+core.Minute; now += idle() {
		n, at := p.allowance(rate, now)
		if n == 0 {
			if at <= now {
				t.Fatalf("at %d it allows nothing, and names no later time", now)
			}
			now = at
			continue
		}
		n, now = want(n), now+commit()
		p.started(rate, n, now)
		for range n {
			starts = append(starts, now)
		}
	}
	return starts
}

func TestNoSecondHoldsMoreThanTheRate(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		rate := 1 + random.IntN([]int{3, 100, 5000}[seed%3])
		sometimes := func() core.Millis {
			if random.IntN(200) == 0 {
				return random.Int64N(3000)
			}
			return random.Int64N(4)
		}
		starts := pace(t, rate, func(allowed int) int { return 1 + random.IntN(allowed) }, sometimes, sometimes)
		if len(starts) <= rate {
			t.Fatalf("seed %d: only %d attempts started at %d a second", seed, len(starts), rate)
		}
		for i := range starts[rate:] {
			if span := starts[i+rate] - starts[i]; span <= core.Second {
				t.Fatalf("seed %d: %d attempts started within %d ms", seed, rate+1, span)
			}
		}
	}
}

func TestABacklogGetsItsRateEvenly(t *testing.T) {
	for _, rate := range []int{1, 7, 100, 20_000} {
		t.Run(fmt.Sprint(rate, " a second"), func(t *testing.T) {
			starts := pace(t, rate, func(allowed int) int { return allowed }, func() core.Millis { return 2 }, func() core.Millis { return 0 })
			if len(starts) < 58*rate {
				t.Errorf("%d attempts started in a minute", len(starts))
			}
			tenth := rate/8 + 2
			for i := range starts[tenth:] {
				if span := starts[i+tenth] - starts[i]; span < 100 {
					t.Fatalf("%d attempts started within %d ms", tenth+1, span)
				}
			}
		})
	}
}

func TestAClockThatStepsBackHoldsAPacerForASecond(t *testing.T) {
	var p pacer
	p.allowance(10, epoch)
	p.started(10, 1, epoch)
	now := epoch - 60*core.Minute
	if n, at := p.allowance(10, now); n != 0 || at != now+window {
		t.Errorf("it allows %d, and more in %d ms", n, at-now)
	}
}
