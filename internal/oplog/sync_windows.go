package oplog

// syncFolder does nothing: Windows cannot flush a folder, and NTFS journals its entries.
func syncFolder(string) error { return nil }
