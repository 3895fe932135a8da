package workspace

import (
	"os"
	"syscall"
)

// birthTime is when a file was made, or 0 if that cannot be read.
func birthTime(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds()
}
