package workspace

import "syscall"

// birthTime is when a file was made, or 0 if that cannot be read.
func birthTime(path string) int64 {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return 0
	}
	return stat.Birthtimespec.Nano()
}
