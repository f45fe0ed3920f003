//go:build !linux

package pgtest

import "syscall"

// account runs a server as the current user. Only Linux can tie its life to the test process.
func account(string) (*syscall.SysProcAttr, error) { return nil, nil }
