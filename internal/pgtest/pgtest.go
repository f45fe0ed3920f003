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
		if shared.server, shared.err = prepare([]string{"fsync=off", "full_page_writes=off"}); shared.err == nil {
			shared.err = shared.server.initialize(initdb...)
		}
	})
	check(t, shared.err)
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
	return StartUnder(t, nil, settings...)
}

// StartUnder is Start with a command, such as a tracer, that the server runs under.
func StartUnder(t testing.TB, wrapper []string, settings ...string) *Server {
	t.Helper()
	s := prepareFor(t, settings)
	s.wrapper = wrapper
	check(t, s.initialize(initdb...))
	return s
}

func prepareFor(t testing.TB, settings []string) *Server {
	t.Helper()
	skipIfMissing(t)
	s, err := prepare(settings)
	check(t, err)
	t.Cleanup(s.remove)
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func skipIfMissing(t testing.TB) {
	t.Helper()
	if programs() == "" {
		t.Skip("needs PostgreSQL's server programs (initdb and postgres) on PATH or in /usr/lib/postgresql/*/bin")
	}
}
