//go:build unix

package inbox

import (
	"os/exec"
	"syscall"
)

// isolate gives the command its own process group, so that Ctrl-C lets it
// finish and a timeout ends its children too.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
