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
	"github.com/bide-dev/bide/internal/proctest"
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
		server, disk := pgtest.StartOnDisk(t)
		relay := rig.NewRelay(t, server.NewDatabase(t))
		site := rig.Start(t, relay.URL, 1)
		cut := func(random *rand.Rand) {
			for range 5 {
				relay.Cut()
				pause(random, 80)
			}
		}
		if disk.Err != nil {
			torture(t, site, cut)
			t.Skipf("passed but for the full disk, which %v", disk.Err)
		}
		fill := func(random *rand.Rand, logToo bool) {
			disk.Fill(t, random.IntN(1<<20))
			pause(random, 200)
			if disk.Fill(t, 0); logToo {
				disk.ExhaustLog(t)
			}
			proctest.Eventually(t, "the full disk to be felt", func() bool {
				disk.Fill(t, 0) // A checkpoint or a vacuum may have made room.
				answer, _ := site.Try(time.Minute, "GET /readyz", nil)
				return answer.Status == http.StatusServiceUnavailable
			})
			pause(random, 300)
			disk.Free(t)
		}
		torture(t, site, cut, func(random *rand.Rand) { fill(random, false) }, func(random *rand.Rand) { fill(random, true) })
	})
}

// torture puts the store's own faults, in turn, after every third kill, and a clean restart after every tenth.
func torture(t *testing.T, site *rig.Site, storeFaults ...func(*rand.Rand)) {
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
		// The last round ends on such a fault, so the server must also get over one without a restart.
		if (rounds-1-round)%3 == 0 {
			node.AwaitReady(http.StatusOK) // A server that cannot reach its store rightly refuses to start.
			pause(random, 100)
			storeFaults[round/3%len(storeFaults)](random)
		}
	}
	load.Audit()
}

func pause(random *rand.Rand, upToMillis int) {
	time.Sleep(time.Duration(random.IntN(upToMillis)) * time.Millisecond)
}
