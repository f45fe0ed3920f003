//go:build unix && !linux

package inbox

import "syscall"

func dieWithParent(*syscall.SysProcAttr) {}
