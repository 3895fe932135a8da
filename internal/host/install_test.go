package host

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyAWholeUploadReplacesTheProgram(t *testing.T) {
	home := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(home, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
		return path
	}
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(home, name))
		require.NoError(t, err)
		return string(text)
	}
	const id = "ce013625030ba8dba906f756967f9e9ca394464a" // git's, for "hello\n"
	write(Program, "old")
	abandoned, underWay := filepath.Dir(write("bin/upload-1/spinney", "")), filepath.Dir(write("bin/upload-2/spinney", ""))
	require.NoError(t, os.Chtimes(abandoned, time.Time{}, time.Now().Add(-2*abandonedAfter)))

	assert.ErrorContains(t, Install(home, write("bin/upload-3/spinney", "hell"), id), "damaged")
	assert.ErrorContains(t, Install(home, write("mine/spinney", "hello\n"), id), "not an upload")
	assert.Equal(t, "old", read(Program))

	require.NoError(t, Install(home, write("bin/upload-3/spinney", "hello\n"), id))
	assert.Equal(t, "hello\n", read(Program))
	assert.Equal(t, id+"\n", read(Program+stampSuffix))
	assert.NoDirExists(t, filepath.Join(home, "bin/upload-3"))
	assert.NoDirExists(t, abandoned)
	assert.DirExists(t, underWay)
}
