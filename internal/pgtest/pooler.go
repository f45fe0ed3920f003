package pgtest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/bide-dev/bide/internal/proctest"
)

// Pooled puts PgBouncer, in transaction mode, in front of a database, and returns the URL by way of it.
func Pooled(t testing.TB, database string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			t.Skip("needs pgbouncer on PATH or in /usr/sbin")
		}
	}
	u, err := url.Parse(database)
	check(t, err)
	addr := proctest.FreeAddr(t)
	host, port, err := net.SplitHostPort(addr)
	check(t, err)
	dir, err := os.MkdirTemp("", "pgtest-")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	config := filepath.Join(dir, "pgbouncer.ini")
	check(t, os.WriteFile(config, fmt.Appendf(nil, `[databases]
* = host=%s port=%s user=postgres
[pgbouncer]
listen_addr = %s
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
server_login_retry = 1
log_connections = 0
log_disconnections = 0
`, u.Hostname(), u.Port(), host, port), 0o644))
	cmd := exec.Command(program, config)
	cmd.SysProcAttr, err = account(dir)
	check(t, err)
	proctest.Start(t, cmd).AwaitListening(addr)
	u.Host = addr
	return u.String()
}
