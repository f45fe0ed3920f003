package sqlite

import (
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// at is a C address as a Go pointer.
func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// cFunc and goFunc convert between a top-level function and what the C code knows it by.
func cFunc[F any](f F) uintptr  { return *(*uintptr)(unsafe.Pointer(&f)) }
func goFunc[F any](p uintptr) F { return *(*F)(unsafe.Pointer(&p)) }

// file is the sqlite3_file of the database or of its log.
func (h *handle) file(which int32) uintptr {
	return h.create([]byte("main"), func(name, out uintptr) { lib.Xsqlite3_file_control(h.tls, h.db, name, which, out) })
}

// syncDatabase goes through SQLite's own descriptor, since closing any other would drop the process's locks on the file.
func (h *handle) syncDatabase() (ok bool) {
	file := h.file(lib.SQLITE_FCNTL_FILE_POINTER)
	sync := at[lib.Tsqlite3_io_methods](at[lib.Tsqlite3_file](file).FpMethods).FxSync
	return goFunc[func(*libc.TLS, uintptr, int32) int32](sync)(h.tls, file, lib.SQLITE_SYNC_NORMAL) == lib.SQLITE_OK
}

// failedToSync reports whether that is why the last statement failed.
func (h *handle) failedToSync() bool {
	return lib.Xsqlite3_extended_errcode(h.tls, h.db) == lib.SQLITE_IOERR_FSYNC
}
