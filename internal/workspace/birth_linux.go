package workspace

import "golang.org/x/sys/unix"

// birthTime is when a file was made, or 0 on a file system that does not say. Inode numbers are reused too soon to serve.
func birthTime(path string) int64 {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return stat.Btime.Sec*1e9 + int64(stat.Btime.Nsec)
}
