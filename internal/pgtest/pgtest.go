// Package pgtest runs throwaway PostgreSQL servers for tests, on loopback. A
// test that asks for one is skipped if the server programs are not installed.
package pgtest

import (
	"sync"
	"testing"
)

var shared struct {
	once   sync.Once
	server *Server
	err    error
}

// URL returns a fresh database on a server that the whole test binary shares,
// and that does not sync to disk. The package's TestMain must call [Main].
func URL(t testing.TB) string {
	t.Helper()
	skipIfMissing(t)
	shared.once.Do(func() {
		shared.server, shared.err = create([]string{"fsync=off", "full_page_writes=off"}, initdb...)
	})
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.server.NewDatabase(t)
}

// Main runs the tests and then removes the shared server:
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
func Main(m *testing.M) int {
	defer func() {
		if shared.server != nil {
			shared.server.remove()
		}
	}()
	return m.Run()
}

// Start runs a server for this test alone. Each setting is "name=value".
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	return createFor(t, settings, initdb...)
}

func createFor(t testing.TB, settings []string, populate ...string) *Server {
	t.Helper()
	skipIfMissing(t)
	s, err := create(settings, populate...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.remove)
	return s
}

func skipIfMissing(t testing.TB) {
	t.Helper()
	if programs() == "" {
		t.Skip("needs PostgreSQL's server programs (initdb and postgres) on PATH or in /usr/lib/postgresql/*/bin")
	}
}
