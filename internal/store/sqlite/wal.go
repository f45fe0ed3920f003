package sqlite

import (
	"sync"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// gatherBytes is the most that SQLite's file layer takes in one write.
const gatherBytes = 1<<17 - 1

// gatherer joins the writes to the write-ahead log, which SQLite makes two to
// a page, into one for each commit. That is sound because the writer syncs the
// log before it shows a commit to anyone, and a sync, like every other use of
// the file, first writes what has been gathered. Nothing follows that sync:
// with powersafe overwrite, which is SQLite's default, a commit has no padding.
type gatherer struct {
	// file is the log's sqlite3_file, own is its methods, and methods is the copy that stands in for them.
	file, methods, buffer uintptr
	own                   lib.Tsqlite3_io_methods
	offset                int64
	size                  int32
}

// gatherers finds a gatherer by its file.
var gatherers sync.Map

// gatherLogWrites starts that on a connection whose log is open.
func (h *handle) gatherLogWrites() *gatherer {
	file := h.file(lib.SQLITE_FCNTL_JOURNAL_POINTER)
	installed := &at[lib.Tsqlite3_file](file).FpMethods
	g := &gatherer{file: file, own: *at[lib.Tsqlite3_io_methods](*installed)}
	const methodsSize = int32(unsafe.Sizeof(g.own))
	g.methods = lib.Xsqlite3_malloc(h.tls, methodsSize+gatherBytes)
	g.buffer = g.methods + uintptr(methodsSize)
	methods := g.own
	methods.FxWrite, methods.FxRead, methods.FxSync = cFunc(gatherWrite), cFunc(gatherRead), cFunc(gatherSync)
	methods.FxTruncate, methods.FxFileSize = cFunc(gatherTruncate), cFunc(gatherFileSize)
	*at[lib.Tsqlite3_io_methods](g.methods), *installed = methods, g.methods
	gatherers.Store(file, g)
	return g
}

// forget drops what a transaction that did not commit has left. Written later, it could land on another process's commit.
func (g *gatherer) forget() {
	if g != nil {
		g.size = 0
	}
}

// free is for when the connection has closed.
func (g *gatherer) free() {
	if g != nil {
		gatherers.CompareAndDelete(g.file, g)
		tls := libc.NewTLS()
		defer tls.Close()
		lib.Xsqlite3_free(tls, g.methods)
	}
}

type transfer = func(tls *libc.TLS, file, data uintptr, n int32, offset int64) int32

func gathererOf(file uintptr) *gatherer {
	g, _ := gatherers.Load(file)
	return g.(*gatherer)
}

// after writes what has been gathered and, if that succeeds, goes on.
func (g *gatherer) after(tls *libc.TLS, next func() int32) int32 {
	if size := g.size; size > 0 {
		g.size = 0
		if code := goFunc[transfer](g.own.FxWrite)(tls, g.file, g.buffer, size, g.offset); code != lib.SQLITE_OK {
			return code
		}
	}
	return next()
}

func gatherWrite(tls *libc.TLS, file, data uintptr, n int32, offset int64) int32 {
	g := gathererOf(file)
	keep := func() int32 {
		g.offset = offset - int64(g.size)
		g.size += int32(copy(libc.GoBytes(g.buffer+uintptr(g.size), int(n)), libc.GoBytes(data, int(n))))
		return lib.SQLITE_OK
	}
	if offset == g.offset+int64(g.size) && g.size+n <= gatherBytes {
		return keep()
	}
	return g.after(tls, keep)
}

func gatherRead(tls *libc.TLS, file, data uintptr, n int32, offset int64) int32 {
	g := gathererOf(file)
	return g.after(tls, func() int32 { return goFunc[transfer](g.own.FxRead)(tls, file, data, n, offset) })
}

func gatherSync(tls *libc.TLS, file uintptr, flags int32) int32 {
	return passOn(tls, file, flags, gathererOf(file).own.FxSync)
}

func gatherTruncate(tls *libc.TLS, file uintptr, size int64) int32 {
	return passOn(tls, file, size, gathererOf(file).own.FxTruncate)
}

func gatherFileSize(tls *libc.TLS, file, out uintptr) int32 {
	return passOn(tls, file, out, gathererOf(file).own.FxFileSize)
}

func passOn[Arg any](tls *libc.TLS, file uintptr, arg Arg, method uintptr) int32 {
	return gathererOf(file).after(tls, func() int32 { return goFunc[func(*libc.TLS, uintptr, Arg) int32](method)(tls, file, arg) })
}
