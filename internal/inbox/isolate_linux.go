package inbox

import "syscall"

// dieWithParent keeps a command from working on after a crash has left its run to be parked or repeated.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
