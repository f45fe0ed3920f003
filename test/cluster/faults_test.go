//go:build linux

// Package cluster tests several nodes on one PostgreSQL.
package cluster

import (
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/test/rig"
)

var (
	rounds = flag.Int("rounds", 1, "how often three nodes go through every fault")
	seed   = flag.Uint64("seed", 1, "the seed of the faults, the load and the receivers' mischief")
)

// pastTheLease is long enough for the other nodes to take over.
const pastTheLease = 7 * time.Second

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

func TestThreeNodesKeepEveryPromiseThroughFaults(t *testing.T) {
	t.Parallel()
	primary := pgtest.Start(t, "fsync=off")
	database := primary.NewDatabase(t)
	standby := primary.Standby(t)
	relay := rig.NewRelay(t, database)
	site := rig.Start(t, strings.Replace(relay.URL, "/test_", ","+standby.Addr()+"/test_", 1), 3)
	load, random := rig.StartLoad(t, site, *seed), rand.New(rand.NewPCG(*seed, 0))
	faults := []func(*rig.Node){
		func(*rig.Node) {
			for _, n := range site.Nodes {
				n.Crash()
				time.Sleep(100 * time.Millisecond)
			}
		},
		func(n *rig.Node) {
			n.Signal(syscall.SIGSTOP)
			time.Sleep(pastTheLease)
			n.Signal(syscall.SIGCONT)
		},
		func(*rig.Node) {
			for range 10 {
				relay.Cut()
				time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
			}
		},
		func(n *rig.Node) { n.Quit(); n.Start() },
		func(*rig.Node) { primary.Restart(t) },
	}
	strike := func(fault func(*rig.Node)) {
		load.Feed(1000)
		time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
		fault(site.Nodes[random.IntN(3)])
		load.Progress()
	}
	for range *rounds {
		for _, fault := range faults {
			strike(fault)
		}
	}
	strike(func(*rig.Node) { primary.Stop(); standby.Promote(t) })
	strike(func(n *rig.Node) { n.Kill() })
	load.Audit()
}

func TestBehindPgBouncerInTransactionMode(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "fsync=off")
	site := rig.Start(t, pgtest.Pooled(t, server.NewDatabase(t)), 3)
	load := rig.StartLoad(t, site, *seed)
	load.Feed(1000)
	load.Progress()
	site.Nodes[0].Crash()
	load.Feed(1000)
	server.Restart(t)
	load.Audit()
}
