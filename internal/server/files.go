package server

import (
	"errors"
	"os"
	"path/filepath"
)

const temporaryPrefix = ".bide-"

// createPrivate has fill write a file, which only its owner can read, and then
// gives it its name: a crash leaves the whole file or none.
func createPrivate(path string, fill func(*os.File) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), temporaryPrefix)
	if err != nil {
		return err
	}
	return fillAndRename(file, path, fill)
}

func fillAndRename(file *os.File, path string, fill func(*os.File) error) error {
	defer os.Remove(file.Name())
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

func writeSecret(path, secret string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return createPrivate(path, func(file *os.File) error {
		_, err := file.WriteString(secret + "\n")
		return err
	})
}

// readSecret returns nothing if the file does not exist.
func readSecret(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return string(text), err
}
