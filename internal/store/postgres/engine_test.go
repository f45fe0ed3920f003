package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/internal/store/postgres"
	"github.com/bide-dev/bide/internal/store/sqlite"
	"github.com/bide-dev/bide/internal/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func database(t *testing.T) storetest.Database {
	url := pgtest.URL(t)
	return func() (store.Engine, error) { return postgres.Open(t.Context(), url) }
}

func TestEngine(t *testing.T) { storetest.Run(t, database, explain) }

func TestCopyBetweenEngines(t *testing.T) {
	embedded := func() (store.Engine, error) { return sqlite.Open(t.Context(), t.TempDir()) }
	storetest.Copy(t, embedded, database(t), embedded)
}

func TestAFullDiskIsAnOutageThatPasses(t *testing.T) {
	engine, err := database(t)()
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	err = engine.Write(t.Context(), func(c store.Conn) error {
		c.Exec("DO 'BEGIN RAISE disk_full; END'")
		return nil
	})
	if ping := engine.Ping(t.Context()); !errors.Is(err, store.ErrUnavailable) || !errors.Is(ping, store.ErrUnavailable) {
		t.Errorf("the write failed with %v, and the ping with %v", err, ping)
	}
	proctest.Eventually(t, "the ping to pass", func() bool { return engine.Ping(t.Context()) == nil })
}

func TestAWriteUnderWayHoldsBackWhatIsSettled(t *testing.T) {
	engine, err := database(t)()
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	s := store.New(engine)
	s.Clock = func() time.Time { return engine.Now().Add(time.Hour) }
	settled := func() core.Key {
		key, err := engine.Settled(t.Context(), s.Clock.Millis())
		if err != nil {
			t.Fatal(err)
		}
		return key
	}
	ctx, end := context.WithTimeout(t.Context(), time.Hour)
	defer end()
	issued := make(chan core.Key)
	go func() {
		_ = engine.Write(ctx, func(c store.Conn) error { // It ends by being cancelled.
			c.Query("SELECT 1", func(int, []store.Value) {}, nil)
			issued <- s.NewKey()
			c.Exec("SELECT pg_sleep(3600)")
			return nil
		})
	}()
	key := <-issued
	proctest.Eventually(t, "the margin to pass", func() bool { return s.Clock.Millis() > key.Time()+core.Second })
	if got := settled(); got >= key {
		t.Errorf("%d is settled while a write holds %d", got, key)
	}
	end()
	proctest.Eventually(t, "its key to settle", func() bool { return settled() > key })
}

var access = regexp.MustCompile(`(?:Scan(?: Backward)? using (\w+)|Seq Scan) on (\w+)|(Sort)  `)

// explain goes through PREPARE, to get the generic plan that the engine runs.
func explain(c store.Conn, sql string, args []any) (uses []string) {
	var literals []string
	for _, arg := range args {
		switch arg.(type) {
		case string, []byte:
			literals = append(literals, "''")
		default:
			literals = append(literals, fmt.Sprintf("%d", arg))
		}
	}
	c.Query("PREPARE explained AS "+sql, nil, nil)
	c.Query("EXPLAIN EXECUTE explained"+strings.TrimSuffix("("+strings.Join(literals, ", ")+")", "()"), func(_ int, row []store.Value) {
		switch m := access.FindStringSubmatch(string(row[0].Bytes)); {
		case m == nil:
		case m[3] != "":
			uses = append(uses, "sort")
		case m[1] == "":
			uses = append(uses, "scan "+m[2])
		case strings.HasSuffix(m[1], "_key"):
			uses = append(uses, m[2]+"_unique")
		default:
			uses = append(uses, m[1])
		}
	}, nil)
	c.Query("DEALLOCATE explained", nil, nil)
	return uses
}
