//go:build unix

package equip

import "syscall"

func freeBytes(dir string) *uint64 {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
		return nil
	}
	return new(disk.Bavail * uint64(disk.Bsize))
}
