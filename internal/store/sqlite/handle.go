package sqlite

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/bide-dev/bide/internal/store"
)

// handle is one connection through SQLite's C interface. database/sql boxes
// every value and looks up the column names of every query, which costs more
// than the point reads and writes that make up nearly all of Bide's work.
type handle struct {
	tls        *libc.TLS
	db         uintptr
	statements map[string]*statement
}

type statement struct {
	*handle
	ptr uintptr
	row []store.Value
}

const (
	pointerSize = int(unsafe.Sizeof(uintptr(0)))
	// patience is how long a connection waits for a lock that another process has.
	patience = 5 * time.Second
	// transient has SQLite copy what is bound.
	transient = ^uintptr(0)
)

func openHandle(path string, pragmas ...string) (*handle, error) {
	h := &handle{tls: libc.NewTLS(), statements: map[string]*statement{}}
	var code int32
	h.db = h.create([]byte(path), func(name, out uintptr) {
		code = lib.Xsqlite3_open_v2(h.tls, name, out, lib.SQLITE_OPEN_READWRITE|lib.SQLITE_OPEN_NOMUTEX|lib.SQLITE_OPEN_EXRESCODE, 0)
	})
	err := h.check(code)
	if err == nil {
		h.waitUpTo(patience)
		err = errors.Join(
			// Each run of a statement allocates its cursors, and these slots spare it the allocator's lock.
			h.configure(lib.SQLITE_DBCONFIG_LOOKASIDE, uintptr(0), int32(1200), int32(128)),
			// Without this, a statement with a LIMIT parameter is compiled again each time it runs.
			h.configure(lib.SQLITE_DBCONFIG_ENABLE_QPSG, int32(1), uintptr(0)))
	}
	for _, pragma := range pragmas {
		if err == nil {
			err = h.exec("PRAGMA " + pragma)
		}
	}
	if err != nil {
		h.close()
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	return h, nil
}

func (h *handle) configure(option int32, args ...any) error {
	list := h.tls.Alloc(8 * len(args))
	defer h.tls.Free(8 * len(args))
	return h.check(lib.Xsqlite3_db_config(h.tls, h.db, option, libc.VaList(list, args...)))
}

func (h *handle) close() {
	for _, s := range h.statements {
		lib.Xsqlite3_finalize(h.tls, s.ptr)
	}
	lib.Xsqlite3_close_v2(h.tls, h.db)
	h.tls.Close()
}

// lend copies bytes, with a NUL after them, to memory that SQLite may read until tls.Free(len(b)+1).
func (h *handle) lend(b []byte) uintptr {
	p := h.tls.Alloc(len(b) + 1)
	memory := libc.GoBytes(p, len(b)+1)
	memory[copy(memory, b)] = 0
	return p
}

// create calls a C function that takes a string and returns an object through a pointer.
func (h *handle) create(text []byte, call func(text, out uintptr)) uintptr {
	out := h.tls.Alloc(pointerSize)
	defer h.tls.Free(pointerSize)
	p := h.lend(text)
	defer h.tls.Free(len(text) + 1)
	call(p, out)
	return libc.AtomicLoadPUintptr(out)
}

// check turns a result code into an error that the store can classify.
func (h *handle) check(code int32) error {
	if code == lib.SQLITE_OK || code == lib.SQLITE_DONE {
		return nil
	}
	message := libc.GoString(lib.Xsqlite3_errmsg(h.tls, h.db))
	switch {
	case outage(code):
		return fmt.Errorf("%w: %s", store.ErrUnavailable, message)
	case code&0xff == lib.SQLITE_CONSTRAINT:
		return fmt.Errorf("%w: %s", store.ErrRace, message)
	}
	return fmt.Errorf("sqlite: %s", message)
}

// outage reports whether a result code blames the machine, and not the statement or the data.
func outage(code int32) bool {
	return slices.Contains([]int32{lib.SQLITE_FULL, lib.SQLITE_IOERR, lib.SQLITE_BUSY, lib.SQLITE_NOMEM, lib.SQLITE_CANTOPEN, lib.SQLITE_READONLY}, code&0xff)
}

func (h *handle) prepare(sql string) (*statement, error) {
	if s := h.statements[sql]; s != nil {
		return s, nil
	}
	var code int32
	ptr := h.create([]byte(strings.ReplaceAll(sql, "$", "?")), func(text, out uintptr) {
		code = lib.Xsqlite3_prepare_v3(h.tls, h.db, text, -1, lib.SQLITE_PREPARE_PERSISTENT, out, 0)
	})
	if err := h.check(code); err != nil {
		return nil, err
	}
	s := &statement{handle: h, ptr: ptr, row: make([]store.Value, lib.Xsqlite3_column_count(h.tls, ptr))}
	h.statements[sql] = s
	return s, nil
}

func (h *handle) exec(sql string) error {
	s, err := h.prepare(sql)
	if err != nil {
		return err
	}
	return s.run(nil)
}

func (h *handle) inTransaction() bool { return lib.Xsqlite3_get_autocommit(h.tls, h.db) == 0 }

func (h *handle) waitUpTo(d time.Duration) {
	lib.Xsqlite3_busy_timeout(h.tls, h.db, int32(d.Milliseconds()))
}

// changes counts the rows that have been written.
func (h *handle) changes() int64 { return lib.Xsqlite3_total_changes64(h.tls, h.db) }

// status reads one of the connection's figures. Those that count start again from 0.
func (h *handle) status(which int32) int {
	out := h.tls.Alloc(8)
	defer h.tls.Free(8)
	lib.Xsqlite3_db_status(h.tls, h.db, which, out, out+4, 1)
	return int(libc.AtomicLoadPInt32(out))
}

// pagesWritten counts the pages that have gone to the log since it was last called.
func (h *handle) pagesWritten() int { return h.status(lib.SQLITE_DBSTATUS_CACHE_WRITE) }

// bind sets parameter i, from 0.
func (s *statement) bind(i int, t store.Type, v store.Value) error {
	if t == store.Integer {
		return s.check(lib.Xsqlite3_bind_int64(s.tls, s.ptr, int32(i+1), v.Int))
	}
	bind := lib.Xsqlite3_bind_blob
	if t == store.Text {
		bind = lib.Xsqlite3_bind_text
	}
	if len(v.Bytes) == 0 {
		// Any address that outlives the statement stands for no bytes, and saves a copy.
		return s.check(bind(s.tls, s.ptr, int32(i+1), s.db, 0, 0))
	}
	code := bind(s.tls, s.ptr, int32(i+1), s.lend(v.Bytes), int32(len(v.Bytes)), transient)
	s.tls.Free(len(v.Bytes) + 1)
	return s.check(code)
}

// run steps through the statement's rows for as long as each returns true.
func (s *statement) run(each func(row []store.Value) bool) error {
	defer lib.Xsqlite3_reset(s.tls, s.ptr)
	for {
		if code := lib.Xsqlite3_step(s.tls, s.ptr); code != lib.SQLITE_ROW {
			return s.check(code)
		}
		if each == nil {
			continue
		}
		for i := range s.row {
			v := lib.Xsqlite3_column_value(s.tls, s.ptr, int32(i))
			if lib.Xsqlite3_value_type(s.tls, v) == lib.SQLITE_INTEGER {
				s.row[i] = store.Value{Int: lib.Xsqlite3_value_int64(s.tls, v)}
			} else {
				p := lib.Xsqlite3_value_blob(s.tls, v)
				s.row[i] = store.Value{Bytes: libc.GoBytes(p, int(lib.Xsqlite3_value_bytes(s.tls, v)))}
			}
		}
		if !each(s.row) {
			return nil
		}
	}
}
