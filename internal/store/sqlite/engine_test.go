package sqlite_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/internal/store/sqlite"
	"github.com/bide-dev/bide/internal/store/storetest"
)

func database(t *testing.T) storetest.Database {
	dir := t.TempDir()
	return func() (store.Engine, error) { return sqlite.Open(t.Context(), dir) }
}

func TestEngine(t *testing.T) { storetest.Run(t, database, explain) }

func TestCopy(t *testing.T) { storetest.Copy(t, database(t), database(t)) }

func TestTheLogStartsAgainUnderSteadyWrites(t *testing.T) {
	const written, each = 400 << 20, 200 << 10
	dir := t.TempDir()
	engine, err := sqlite.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	var longest int64
	for n := range written / each {
		err := engine.Write(t.Context(), func(c store.Conn) error {
			c.Exec("INSERT OR REPLACE INTO payloads VALUES ($1, 0, 0, zeroblob($2))", n%50, each+n)
			return nil
		})
		log, statErr := os.Stat(filepath.Join(dir, sqlite.File+"-wal"))
		if err != nil || statErr != nil {
			t.Fatal(err, statErr)
		}
		longest = max(longest, log.Size())
	}
	if longest > written/2 {
		t.Errorf("the log grew to %d MiB of the %d written", longest>>20, written>>20)
	}
}

var access = regexp.MustCompile(`^(SCAN|SEARCH) (\w+)(?: USING (?:COVERING )?INDEX (\w+))?`)

func explain(c store.Conn, sql string, args []any) (uses []string) {
	c.Query("EXPLAIN QUERY PLAN "+sql, func(_ int, row []store.Value) {
		step := string(row[3].Bytes)
		switch m := access.FindStringSubmatch(step); {
		case strings.Contains(step, "TEMP B-TREE"):
			uses = append(uses, "sort")
		case m == nil || !slices.ContainsFunc(store.Tables, func(t *store.Table) bool { return t.Name == m[2] }):
		case strings.HasPrefix(m[3], "sqlite_autoindex") && m[2] != "endpoints":
			uses = append(uses, m[2]+"_unique")
		case m[3] != "" && !strings.HasPrefix(m[3], "sqlite_autoindex"):
			uses = append(uses, m[3])
		case m[1] == "SEARCH":
			uses = append(uses, m[2]+"_pkey")
		default:
			uses = append(uses, "scan "+m[2])
		}
	}, args)
	return uses
}
