package inbox

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// join takes a share in dir until it is closed. The processes on a folder take
// each other's runs, so it refuses while one that does other work is serving.
func join(dir string, work []string) (io.Closer, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// One process joins at a time, so none finds the folder free between another's two locks.
	joining := flock.New(filepath.Join(dir, "joining.lock"))
	if err := joining.Lock(); err != nil {
		return nil, err
	}
	defer joining.Close()

	serving := flock.New(filepath.Join(dir, "serving.lock"))
	alone, err := serving.TryLock()
	if err = errors.Join(err, serving.Unlock()); err != nil {
		return nil, err
	}
	// A hash, since arguments and URLs may hold secrets.
	path, ours := filepath.Join(dir, "serving.sha256"), fmt.Appendf(nil, "%x\n", sha256.Sum256(fmt.Appendf(nil, "%q", work)))
	theirs := ours
	if alone {
		err = os.WriteFile(path, ours, 0o600)
	} else {
		theirs, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(ours, theirs) {
		return nil, fmt.Errorf("%s is being served with another command or --forward URL, whose callbacks this process would take: give it its own --data, or stop the other first", dir)
	}
	return serving, serving.RLock()
}
