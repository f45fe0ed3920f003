package server

// Windows has no limit on sockets to speak of, and cannot sync a folder.

func openFileLimit() int { return 1 << 16 }

func syncFolder(string) error { return nil }
