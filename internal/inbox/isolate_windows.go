package inbox

import (
	"os/exec"
	"syscall"
)

// isolate gives the command its own process group, so that Ctrl-C lets it finish.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
