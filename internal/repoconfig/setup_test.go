package repoconfig_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

const (
	cursor    = ".cursor/worktrees.json"
	project   = ".spinney/project.json"
	conductor = "conductor.json"
)

type files map[string]string

func (f files) write(t *testing.T) string {
	dir := t.TempDir()
	for name, text := range f {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func find(t *testing.T, purpose api.CommandPurpose, goos string, dirs ...string) repoconfig.Recipe {
	t.Helper()
	recipe, err := repoconfig.Find(purpose, dirs, goos)
	require.NoError(t, err)
	return recipe
}

func TestTheShapesOfCursorsFile(t *testing.T) {
	const allKeys = `{"setup-worktree": ["any"], "setup-worktree-unix": ["unix"], "setup-worktree-windows": ["windows"]}`
	for name, c := range map[string]struct {
		text, goos      string
		want            []string
		script, warning string
	}{
		"a list":                     {text: `{"setup-worktree": ["a", "b"]}`, want: []string{"a", "b"}},
		"the Unix key":               {text: allKeys, goos: "darwin", want: []string{"unix"}},
		"the Windows key":            {text: allKeys, goos: "windows", want: []string{"windows"}},
		"an empty platform key":      {text: `{"setup-worktree": ["any"], "setup-worktree-unix": []}`},
		"only the other platform's":  {text: `{"setup-worktree-windows": ["windows"]}`},
		"comments and empty entries": {text: `{"setup-worktree": ["# deps", "", "  ", "make"]}`, want: []string{"make"}},
		"extra keys":                 {text: `{"_comment": 1, "description": {}, "setup-worktree": ["a"]}`, want: []string{"a"}},
		"an empty file":              {text: ""},
		"null":                       {text: `{"setup-worktree": null}`},
		"no known key":               {text: `{"scripts": ["a"]}`, warning: `has no "setup-worktree" key`},
		"an object":                  {text: `{"setup-worktree": {"quick": ["a"]}}`, warning: "is an object"},
		"a script":                   {text: `{"setup-worktree": "both.sh"}`, want: []string{".cursor/both.sh"}, script: "inner\n"},
		"a script above":             {text: `{"setup-worktree": "../both.sh"}`, want: []string{"both.sh"}, script: "outer\n"},
		"a script from the root":     {text: `{"setup-worktree": "./bin/up.sh"}`, want: []string{"bin/up.sh"}, script: "up\n"},
		"a Windows path":             {text: `{"setup-worktree": "bin\\up.sh"}`, goos: "windows", want: []string{"bin/up.sh"}, script: "up\n"},
		"a command as a string":      {text: `{"setup-worktree": "npm ci"}`, want: []string{"npm ci"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := files{cursor: c.text, ".cursor/both.sh": "inner\r\n", "both.sh": "outer\n", "bin/up.sh": "\ufeffup\n"}.write(t)
			recipe := find(t, api.PurposeSetup, c.goos, dir)
			assert.Equal(t, strings.Join(c.want, "|"), strings.Join(recipe.Commands, "|"))
			assert.Equal(t, c.script, recipe.List().Script)
			if c.warning == "" {
				assert.Empty(t, recipe.Warnings)
			} else {
				assert.Contains(t, strings.Join(recipe.Warnings, ""), c.warning)
			}
		})
	}
}

func TestLookupOrder(t *testing.T) {
	all := files{
		project:   `{"setup": "project", "teardown": ["project down"]}`,
		cursor:    `{"setup-worktree": ["cursor"]}`,
		conductor: `{"scripts": {"setup": "conductor", "run": "never", "archive": "conductor down"}}`,
	}
	expect := func(setup, teardown string, dirs ...string) {
		t.Helper()
		assert.Equal(t, []string{setup}, find(t, api.PurposeSetup, "linux", dirs...).Commands)
		assert.Equal(t, []string{teardown}, find(t, api.PurposeTeardown, "linux", dirs...).Commands)
	}
	expect("project", "project down", all.write(t))
	all[project] = `{"checks": {"test": "go test"}}`
	expect("cursor", "conductor down", all.write(t))
	expect("the worktree's", "conductor down", files{cursor: `{"setup-worktree": ["the worktree's"]}`}.write(t), all.write(t))
	delete(all, cursor)
	expect("conductor", "conductor down", t.TempDir(), all.write(t))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			require.NoError(t, err)
			return encoded
		}
	}
	savings := map[string]func(string) string{
		"BOM":       func(text string) string { return "\ufeff" + text },
		"CRLF":      strings.NewReplacer("\n", "\r\n").Replace,
		"UTF-16 LE": utf16(unicode.LittleEndian),
		"UTF-16 BE": utf16(unicode.BigEndian),
	}
	edits := map[string]func(string) string{
		"comments":        func(text string) string { return "// why\n/* and\nhow */" + text + "// end" },
		"trailing commas": strings.NewReplacer("]", ",]", "\n}", ",\n}").Replace,
		"unknown keys":    strings.NewReplacer("{\n", "{\n\"$schema\": [1, {}],\n").Replace,
	}
	for name, save := range savings {
		edits[name] = save
		patterns, err := repoconfig.Includes([]string{files{".worktreeinclude": save(".env\né/\n")}.write(t)})
		require.NoError(t, err)
		assert.Equal(t, ".env\né/\n", string(patterns), name)
	}
	for file, clean := range (files{
		cursor:    "{\n\"setup-worktree\": [\"curl http://x/é # 日本\"]\n}\n",
		project:   "{\n\"setup\": [\"curl http://x/é # 日本\"]\n}\n",
		conductor: "{\n\"scripts\": {\n\"setup\": \"curl http://x/é # 日本\"\n}\n}\n",
	}) {
		digest := find(t, api.PurposeSetup, "linux", files{file: clean}.write(t)).Digest()
		for name, edit := range edits {
			recipe := find(t, api.PurposeSetup, "linux", files{file: edit(clean)}.write(t))
			assert.Equal(t, []string{"curl http://x/é # 日本"}, recipe.Commands, "%s with %s", file, name)
			assert.Equal(t, digest, recipe.Digest(), "%s with %s needs no new approval", file, name)
		}
	}
}

func TestABrokenFileGivesFileLineAndCause(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{cursor, "{\r\n\"setup-worktree\": [\r\n\"a\"\r\n\"b\"]}", "line 4, column 1: invalid character '\"' after array value"},
		{cursor, "{\n\"setup-worktree\": [\"a\",\n 7]}", "line 3, column 2: a command must be text in double quotes"},
		{cursor, "{\n\"setup-worktree\": \"gone.sh\"}", `line 2, column 19: there is no script "gone.sh"`},
		{cursor, "\n[\"a\"]", "line 2, column 1: the file needs an object"},
		{cursor, "{\n\"setup-worktree\": [\"caf\xe9\"]}", "line 2, column 20: this text is not UTF-8"},
		{project, "{\n/* open", "line 2, column 1: this comment is never closed"},
		{project, "{\n\"setup\": [\"a\"", "line 3, column 1: parsing"},
		{project, "{\"a\":" + strings.Repeat("[", 100), "line 1, column 69: it is nested deeper"},
		{project, strings.Repeat(" ", 1<<20+1), "it is larger than the limit of 1 MiB"},
		{conductor, "{\n\"scripts\": \"make\"}", `line 2, column 12: "setup" needs an object`},
		{conductor, "{\"scripts\": {\n\"setup\": true}}", "line 2, column 10: a command must be text"},
	} {
		dir := files{c.file: c.text}.write(t)
		recipe, err := repoconfig.Find(api.PurposeSetup, []string{dir}, "linux")
		assert.ErrorContains(t, err, filepath.Join(dir, c.file)+": "+c.want)
		assert.Empty(t, recipe.Commands)
	}
}

func TestTheDigestCoversAllThatRunsAndWhen(t *testing.T) {
	digests := map[string]bool{find(t, api.PurposeTeardown, "linux", files{project: `{"teardown": ["a", "b"]}`}.write(t)).Digest(): true}
	different := []files{
		{project: `{"setup": ["a", "b"]}`}, {project: `{"setup": ["b", "a"]}`}, {project: `{"setup": ["a b"]}`},
		{cursor: `{"setup-worktree": "s"}`, ".cursor/s": "one"}, {cursor: `{"setup-worktree": "s"}`, ".cursor/s": "two"},
	}
	for _, f := range different {
		digests[find(t, api.PurposeSetup, "linux", f.write(t)).Digest()] = true
	}
	assert.Len(t, digests, len(different)+1)
}
