package sqlite

import lib "modernc.org/sqlite/lib"

// The connections' shares of the page cache, in KiB.
const (
	writerCache = 4000
	readerCache = 2000
	// The checkpointer reads past the cache. Its share is the others' margin.
	spareCache = (writerCache + readers*readerCache) / 2
)

// trimCache keeps a connection near its share. This build of SQLite has one
// pool for all of them, in which a full cache takes the others' pages, and once
// the pool is full any other cache drops each page as soon as it has read it.
func (c *conn) trimCache() {
	if c.status(lib.SQLITE_DBSTATUS_CACHE_USED)>>10 > c.cache*5/4 {
		lib.Xsqlite3_db_release_memory(c.tls, c.db)
	}
}
