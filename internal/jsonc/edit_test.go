package jsonc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func edited(t *testing.T, text string, change func(*Document) error) string {
	path := filepath.Join(t.TempDir(), "file.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	require.NoError(t, Edit(path, change))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func set(keys string, value any) func(*Document) error {
	return func(d *Document) error { return d.Set(strings.Split(keys, "."), value) }
}

func remove(keys string) func(*Document) error {
	return func(d *Document) error { return d.Delete(strings.Split(keys, ".")) }
}

func TestAnEditChangesNothingElse(t *testing.T) {
	for _, c := range []struct {
		before string
		change func(*Document) error
		after  string
	}{
		{"", set("a", 1), "{\n  \"a\": 1\n}\n"},
		{"// mine", set("a.b", "x,\ny"), "// mine\n{\n  \"a\": {\"b\": \"x,\\ny\"}\n}\n"},
		{"{ // none yet\n}\n", set("a", 1), "{ // none yet\n  \"a\": 1\n}\n"},
		{"{\"a\": /* was */ 1 /* now */}\n", set("a", 2), "{\"a\": /* was */ 2 /* now */}\n"},
		{"{\"a\": 1}\n", set("b", []int{1, 2}), "{\"a\": 1, \"b\": [1, 2]}\n"},
		{"{\n\t\"a\": 1 // one\n}\n", set("b", 2), "{\n\t\"a\": 1, // one\n\t\"b\": 2\n}\n"},
		{"{\n  \"a\": 1\n}\n", set("b", 2), "{\n  \"a\": 1,\n  \"b\": 2\n}\n"},
		{"{\n  \"a\": 1,\n}\n", set("b", 2), "{\n  \"a\": 1,\n  \"b\": 2,\n}\n"},
		{"{\"a\": 1, \"A\": 2}\n", set("a", 3), "{\"a\": 1, \"A\": 3}\n"},
		{"{\"a\": null}\n", set("a.b", 1), "{\"a\": {\"b\": 1}}\n"},
		{"{\"a\": {\"x\": 1, /* why */ \"y\": 2}}\n", set("a", map[string]int{"y": 3, "z": 4}), "{\"a\": { /* why */ \"y\": 3, \"z\": 4}}\n"},
		{"{\n  \"a\": 1, // one\n  \"b\": 2\n}\n", remove("b"), "{\n  \"a\": 1 // one\n}\n"},
		{"{\n  // first\n  \"a\": {\n    \"x\": 1\n  },\n  \"b\": 2\n}\n", remove("a"), "{\n  // first\n  \"b\": 2\n}\n"},
		{"{\"a\": 1 /* , */ ,\"b\": 2,\"a\": 3}\n", remove("a"), "{ /* , */ \"b\": 2}\n"},
		{"{\"a\": 1}\n", remove("a.b"), "{\"a\": 1}\n"},
	} {
		assert.Equal(t, c.after, edited(t, c.before, c.change), c.before)
	}
}

func TestAnEditKeepsTheEncodingAndLineEndings(t *testing.T) {
	const before, after = "{\r\n  \"é\": 1\r\n}\r\n", "{\r\n  \"é\": 1,\r\n  \"b\": 2\r\n}\r\n"
	assert.Equal(t, "\ufeff"+after, edited(t, "\ufeff"+before, set("b", 2)))
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		encoding := unicode.UTF16(order, unicode.UseBOM)
		saved, err := encoding.NewEncoder().String(before)
		require.NoError(t, err)
		want, err := encoding.NewEncoder().String(after)
		require.NoError(t, err)
		assert.Equal(t, want, edited(t, saved, set("b", 2)))
	}
}

func TestAnEditFollowsALinkAndRespectsTheFile(t *testing.T) {
	dir := t.TempDir()
	link, target := filepath.Join(dir, "link.json"), filepath.Join(dir, "dotfile.json")
	require.NoError(t, os.Symlink("dotfile.json", link))
	require.NoError(t, Edit(link, set("a", 1)))
	require.NoError(t, os.Chmod(target, 0o640))
	require.NoError(t, Edit(link, set("a", 2)))
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o640), info.Mode())

	err = Edit(link, func(d *Document) error {
		require.NoError(t, os.WriteFile(target, []byte(`{"theirs": 1}`), 0o600))
		return d.Set([]string{"a"}, 3)
	})
	require.ErrorContains(t, err, "at the same time")
	require.NoError(t, os.Chmod(target, 0o444))
	require.ErrorContains(t, Edit(link, set("a", 3)), "read-only")

	data, err := os.ReadFile(target)
	require.NoError(t, err)
	assert.JSONEq(t, `{"theirs": 1}`, string(data))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 2, "no draft is left")
	assert.Equal(t, os.ModeSymlink, entries[1].Type())
}
