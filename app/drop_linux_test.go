package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyThisComputersFilesCountAsDropped(t *testing.T) {
	list := "# a comment\r\nfile:///tmp/a%20b%23.png\r\nhttps://example.invalid/c.png\r\nfile://elsewhere.invalid/d.png\r\nfile://localhost/tmp/%E7%94%BB.txt\r\nfile:relative"
	assert.Equal(t, []string{"/tmp/a b#.png", "/tmp/画.txt"}, localPaths(list))
}

func TestADropIsReadOnceAndOnlyItsImages(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	for _, name := range []string{"shot.PNG", "notes.txt", "huge.png"} {
		require.NoError(t, os.WriteFile(at(name), []byte(name), 0o600))
	}
	require.NoError(t, os.Truncate(at("huge.png"), maxDroppedBytes+1))
	require.NoError(t, syscall.Mkfifo(at("pipe.png"), 0o600))
	lastDrop.Store(&[]string{at("shot.PNG"), at("notes.txt"), at("pipe.png"), at("huge.png"), at("gone.png")})

	files := new(Shell).TakeDrop()
	require.Len(t, files, 5)
	assert.Equal(t, []DroppedFile{{Path: at("shot.PNG"), Data: []byte("shot.PNG")}, {Path: at("notes.txt")}, {Path: at("pipe.png")}}, files[:3])
	assert.Contains(t, files[3].Problem, "20 MiB")
	assert.Contains(t, files[4].Problem, "no such file")
	assert.Empty(t, new(Shell).TakeDrop())
}
