//go:build linux

// Package torture mixes every write with every fault, and audits the outcome.
// It is short unless asked for more:
//
//	go test ./test/torture -timeout 0 -kills 500 -callbacks 1000000 -seed 7
package torture

import (
	"flag"
	"math/rand/v2"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/test/rig"
)

var (
	kills     = flag.Int("kills", 12, "how often to kill -9 the server, on each store")
	callbacks = flag.Int("callbacks", 6000, "how many one-shots to create in batches, on each store")
	seed      = flag.Uint64("seed", 1, "the seed of the faults, the load and the receivers' mischief")
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

func TestTorture(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		site := rig.Start(t, "", 1)
		torture(t, site, func(random *rand.Rand) {
			// The write-ahead log grows past 4 MB, so the first limit may fall anywhere in a transaction. The second is sure to be felt.
			node := site.Nodes[0]
			free := node.FillDisk(random.Uint64N(4 << 20))
			pause(random, 200)
			node.FillDisk(0)
			node.AwaitReady(http.StatusServiceUnavailable)
			pause(random, 100)
			if random.IntN(2) == 0 {
				node.Crash()
			} else {
				free()
			}
		})
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		relay := rig.NewRelay(t, pgtest.URL(t))
		torture(t, rig.Start(t, relay.URL, 1), func(random *rand.Rand) {
			for range 5 {
				relay.Cut()
				pause(random, 80)
			}
		})
	})
}

// torture puts one of the store's own faults after every third kill, and a clean restart after every tenth.
func torture(t *testing.T, site *rig.Site, storeFault func(*rand.Rand)) {
	t.Logf("-seed %d", *seed)
	random, node := rand.New(rand.NewPCG(*seed, 0)), site.Nodes[0]
	load := rig.StartLoad(t, site, *seed)
	rounds := max(*kills, 1)
	for round := range rounds {
		load.Feed((*callbacks + rounds - 1) / rounds)
		pause(random, 200)
		if round < *kills {
			node.Crash()
		}
		if round%10 == 4 {
			pause(random, 200)
			node.Quit()
			node.Start()
		}
		// The last round ends on this fault, so the server must also get over one without a restart.
		if (rounds-1-round)%3 == 0 {
			node.AwaitReady(http.StatusOK) // A server that cannot reach its store rightly refuses to start.
			pause(random, 100)
			storeFault(random)
		}
	}
	load.Audit()
}

func pause(random *rand.Rand, upToMillis int) {
	time.Sleep(time.Duration(random.IntN(upToMillis)) * time.Millisecond)
}
