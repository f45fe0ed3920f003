// Package receiver_test runs receivers as real processes: `bide inbox`, and
// package receiver against `bide serve`.
package receiver_test

import (
	"os"
	"testing"

	"github.com/bide-dev/bide/internal/pgtest"
)

func TestMain(m *testing.M) {
	os.Exit(pgtest.Main(m))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
