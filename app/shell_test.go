package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyWebAndMailLinksOpen(t *testing.T) {
	for _, link := range []string{"https://example.com/~a/Go_(game)?a=1&b=2", "HTTP://example.com", "mailto:a@example.com"} {
		assert.True(t, opensOutside(link), link)
	}
	for _, link := range []string{"", "javascript:alert(1)", " javascript:alert(1)", "file:///tmp/a", "data:text/html,a", "/tmp/a", "--help", "http:a", "https://a\n"} {
		assert.False(t, opensOutside(link), link)
	}
}

func TestSpinneyIsFoundBesideTheWindowThenOnPath(t *testing.T) {
	beside, onPath := t.TempDir(), t.TempDir()
	t.Setenv("PATH", onPath)
	self := filepath.Join(beside, "spinney-desktop")

	_, err := findSpinney(self)
	require.ErrorContains(t, err, beside)

	for _, dir := range []string{onPath, beside} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "spinney"), nil, 0o700))
		found, err := findSpinney(self)
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(dir, "spinney"), found)
	}
}
