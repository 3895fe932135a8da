//go:build unix

package rooted

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner does what this user may: only root can give a file away.
func copyOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}
