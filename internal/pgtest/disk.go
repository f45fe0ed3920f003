package pgtest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// roomy is the disk's size while it is not full, as a share of the machine's memory.
const roomy = "size=80%"

// Disk is a server's own file system, which a test can fill.
//
// It is a tmpfs in a user namespace, so it needs no root. A limit on file size
// would not do: PostgreSQL takes that error for an internal one, not for a full disk.
type Disk struct {
	// Err says what the machine lacks, if the server had to start on the ordinary disk.
	Err error

	server *Server
	// A shell in the namespace keeps the mount alive, and resizes it.
	commands io.Writer
	answers  *bufio.Reader
}

// StartOnDisk is Start with the data on a disk of its own.
func StartOnDisk(t testing.TB) (*Server, *Disk) {
	t.Helper()
	// With no segments kept for reuse, the log needs room as often as the tables do.
	s := prepareFor(t, []string{"fsync=off", "wal_recycle=off", "max_wal_size=256MB"})
	d := &Disk{server: s}
	if err := d.mount(t); err != nil {
		d.Err = fmt.Errorf("needs Linux, unshare, mount, and user namespaces that may mount a tmpfs: %w", err)
	}
	t.Cleanup(s.Stop)
	check(t, s.initialize(initdb...))
	return s, d
}

func (d *Disk) mount(t testing.TB) error {
	shell := d.server.command("unshare", "--map-root-user", "--mount", "sh")
	commands, err := shell.StdinPipe()
	check(t, err)
	answers, err := shell.StdoutPipe()
	check(t, err)
	shell.Stderr = shell.Stdout
	if err := shell.Start(); err != nil {
		return err
	}
	t.Cleanup(func() { commands.Close(); _ = shell.Wait() }) // run has reported any failure
	d.commands, d.answers = commands, bufio.NewReader(answers)
	if err := d.run("mkdir disk && mount -t tmpfs -o mode=700," + roomy + " tmpfs disk && cd disk"); err != nil {
		return err
	}
	// This link leads into the namespace, so the server can stay outside and be restarted like any other.
	return os.Symlink(fmt.Sprintf("/proc/%d/cwd", shell.Process.Pid), filepath.Join(d.server.dir, "data"))
}

func (d *Disk) run(command string) error {
	fmt.Fprintf(d.commands, "%s; printf '%%s\\0' \"status $?\"\n", command)
	if output, _ := d.answers.ReadString(0); !strings.HasSuffix(output, "status 0\x00") {
		return fmt.Errorf("%s: %q", command, output)
	}
	return nil
}

func (d *Disk) resize(size string) error {
	return d.run(`mount -o "remount,` + size + `" tmpfs "$PWD"`)
}

// Fill shrinks the disk until only so many bytes are free.
func (d *Disk) Fill(t testing.TB, leave int) {
	t.Helper()
	var err error
	// The kernel refuses a size that the files have outgrown since df looked.
	for range 1000 {
		if err = d.resize(fmt.Sprintf("size=$(($(df -B1 --output=used . | tail -n 1) + %d))", leave)); err == nil {
			return
		}
	}
	t.Fatal(err)
}

// ExhaustLog moves a full disk's log on until it needs a new segment. PostgreSQL then panics.
func (d *Disk) ExhaustLog(t testing.TB) {
	t.Helper()
	for range 100 {
		err := d.server.connect(t.Context(), func(conn *pgx.Conn) error {
			_, err := conn.Exec(t.Context(), "SELECT pg_logical_emit_message(true, '', ''), pg_switch_wal()")
			return err
		})
		if err != nil && strings.Contains(d.server.log(), "PANIC") {
			return
		}
	}
	t.Fatalf("PostgreSQL did not panic on a full disk. Its log:\n%s", d.server.log())
}

// Free makes room and, as a supervisor would, starts the server if the full disk has ended it.
func (d *Disk) Free(t testing.TB) {
	t.Helper()
	check(t, d.resize(roomy))
	if d.server.await("SELECT true") != nil {
		d.server.Restart(t)
	}
}
