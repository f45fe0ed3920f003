package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// builtPath is where a built program is kept, outside the source tree.
func builtPath(program string) string {
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	return filepath.Join(dir, "bide-bench", program)
}

func bidePath() string { return cmp.Or(*bideFlag, builtPath("bide")) }

func build(program string) error {
	switch program {
	case "bide":
		return runToEnd(exec.Command("go", "build", "-C", "..", "-o", builtPath(program), "./cmd/bide"))
	case "bullmq":
		return installNodePeer(filepath.Join("peers", program), builtPath(program))
	}
	return runToEnd(exec.Command("go", "build", "-o", builtPath(program), "./peers/"+program))
}

func installNodePeer(src, dst string) error {
	if err := os.MkdirAll(dst, 0o755); err != nil {
		return err
	}
	for _, name := range []string{"server.js", "package.json"} {
		text, err := os.ReadFile(filepath.Join(src, name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dst, name), text, 0o644); err != nil {
			return err
		}
	}
	manifest, stamp := filepath.Join(dst, "package.json"), filepath.Join(dst, "installed.json")
	want, _ := os.ReadFile(manifest)
	if have, _ := os.ReadFile(stamp); bytes.Equal(have, want) {
		return nil
	}
	cmd := exec.Command("npm", "install", "--omit=dev", "--no-audit", "--no-fund", "--no-package-lock")
	cmd.Dir = dst
	if err := runToEnd(cmd); err != nil {
		return err
	}
	return os.WriteFile(stamp, want, 0o644)
}

func runToEnd(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
