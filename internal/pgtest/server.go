package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

var initdb = []string{"initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"}

// programs is the folder of the server programs, or "" if there is none.
var programs = sync.OnceValue(func() string {
	if paths, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(paths) > 0 {
		return filepath.Dir(paths[len(paths)-1])
	}
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path)
	}
	return ""
})

// Server is one PostgreSQL server. Its user is postgres, with no password.
type Server struct {
	dir       string
	port      string
	settings  []string
	wrapper   []string
	account   *syscall.SysProcAttr
	databases atomic.Int64

	process *os.Process
	exited  chan struct{}
}

// prepare makes a server's folder, with no data in it yet.
func prepare(settings []string) (*Server, error) {
	// Not t.TempDir, whose parent is closed to the account that the server runs as.
	dir, err := os.MkdirTemp("", "pgtest-")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, settings: settings}
	if s.account, err = account(dir); err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

// initialize fills the data folder by running populate, and starts the server on it.
func (s *Server) initialize(populate ...string) error {
	if output, err := s.command(onData(populate...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", populate[0], err, output)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.port = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	listener.Close()
	return s.start()
}

// Dir is the server's working folder, where it and its wrapper may write.
func (s *Server) Dir() string { return s.dir }

// Addr returns the server's host and port, which a restart keeps.
func (s *Server) Addr() string { return "127.0.0.1:" + s.port }

// NewDatabase creates an empty database and returns its URL.
func (s *Server) NewDatabase(t testing.TB) string {
	t.Helper()
	name := fmt.Sprintf("test_%s_%d", s.port, s.databases.Add(1))
	s.exec(t, "CREATE DATABASE "+name)
	return s.url(name)
}

// Stop ends the server as a crash would, with no checkpoint, and waits for it.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Signal(syscall.SIGQUIT) // fails only if it has exited
		<-s.exited
		s.process = nil
	}
}

// Restart stops the server if it is running, starts it, and waits until it answers.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Stop()
	check(t, s.start())
}

// Standby starts a streaming copy with the same settings. Once it returns, a
// commit on s waits until the copy has it.
func (s *Server) Standby(t testing.TB) *Server {
	t.Helper()
	standby := prepareFor(t, s.settings)
	check(t, standby.initialize("pg_basebackup", "--dbname="+s.url("postgres"), "--write-recovery-conf", "--checkpoint=fast", "--no-sync"))
	s.exec(t, "ALTER SYSTEM SET synchronous_standby_names = '*'")
	s.exec(t, "SELECT pg_reload_conf()")
	check(t, s.await("SELECT count(*) > 0 FROM pg_stat_replication WHERE sync_state = 'sync'"))
	return standby
}

// Promote makes a standby a primary, and waits until it takes writes.
func (s *Server) Promote(t testing.TB) {
	t.Helper()
	s.exec(t, "SELECT pg_promote(wait => false)")
	check(t, s.await("SELECT NOT pg_is_in_recovery()"))
}

func (s *Server) url(database string) string {
	return "postgres://postgres@" + s.Addr() + "/" + database + "?sslmode=disable"
}

// onData points one of PostgreSQL's programs, given with its arguments, at the data folder.
func onData(args ...string) []string {
	return slices.Concat([]string{filepath.Join(programs(), args[0])}, args[1:], []string{"-D", "data"})
}

func (s *Server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = s.dir
	cmd.SysProcAttr = s.account
	return cmd
}

func (s *Server) start() error {
	args := []string{"postgres", "-p", s.port, "-h", "127.0.0.1", "-k", "", "-c", "max_connections=300"}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.command(slices.Concat(s.wrapper, onData(args...))...)
	cmd.Stderr = log
	started, exited := make(chan error), make(chan struct{})
	go func() {
		// The kernel signals the child when the thread that started it ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread() // A thread that ended would take with it whatever else it had started.
		defer close(exited)
		started <- cmd.Start()
		_ = cmd.Wait() // await reports an early exit, with the log
	}()
	if err := <-started; err != nil {
		return err
	}
	s.process, s.exited = cmd.Process, exited
	return s.await("SELECT true")
}

// await polls until the query answers true.
func (s *Server) await(query string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for {
		var ready bool
		err := s.connect(ctx, func(conn *pgx.Conn) error { return conn.QueryRow(ctx, query).Scan(&ready) })
		if ready {
			return nil
		}
		select {
		case <-time.After(10 * time.Millisecond):
			continue
		case <-s.exited:
		case <-ctx.Done():
		}
		return errors.Join(fmt.Errorf("PostgreSQL did not answer true to %q. Its log:\n%s", query, s.log()), err)
	}
}

func (s *Server) log() string {
	text, _ := os.ReadFile(filepath.Join(s.dir, "log")) // start made it.
	return string(text)
}

func (s *Server) exec(t testing.TB, statement string) {
	t.Helper()
	Exec(t, s.url("postgres"), statement)
}

func (s *Server) connect(ctx context.Context, use func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return use(conn)
}

func (s *Server) remove() {
	s.Stop()
	os.RemoveAll(s.dir)
}
