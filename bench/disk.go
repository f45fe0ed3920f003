package main

import (
	"os"
	"syscall"
	"time"
)

// measureDisk times 4 KiB appends, each with its fdatasync, in scratch storage.
func measureDisk() (spread, error) {
	f, err := os.CreateTemp("", "bide-bench-")
	if err != nil {
		return spread{}, err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	page, took := make([]byte, 4096), make([]time.Duration, 3000)
	for i := range took {
		start := time.Now()
		if _, err := f.Write(page); err != nil {
			return spread{}, err
		}
		if err := syscall.Fdatasync(int(f.Fd())); err != nil {
			return spread{}, err
		}
		took[i] = time.Since(start)
	}
	return spreadOf(took), nil
}
