package main

import (
	"io/fs"
	"os"
	"path/filepath"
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
	page, took := make([]byte, 4096), make([]time.Duration, scaled(3000))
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

// diskMB is the size of Bide's data: the embedded store's folder, or PostgreSQL's tables without its log.
func (b *bench) diskMB() (total float64) {
	for _, dir := range []string{b.node.data, b.stack.path("pg/base")} {
		_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, _ error) error {
			if info != nil { // Files come and go meanwhile.
				total += float64(info.Size()) / (1 << 20)
			}
			return nil
		})
	}
	return total
}
