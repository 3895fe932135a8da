//go:build unix

package ide

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
)

// standIns empties the PATH and the home folder, and returns a way to put programs there that record what they were given.
func standIns(t *testing.T) (install func(path, then string), recorded func() []string) {
	failsWithin = time.Minute // every stand-in here ends, but on a busy machine not at once
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", filepath.Join(home, "bin"))
	t.Setenv(proc.MarkerVariable, "the daemon's")
	install = func(path, then string) {
		path = filepath.Join(home, path)
		script := "#!/bin/sh\nprintf '%s\\0' \"${0##*/}$" + proc.MarkerVariable + "\" \"$@\" > ~/record\n" + then
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(script), 0o700))
	}
	return install, func() []string {
		data, err := os.ReadFile(filepath.Join(home, "record"))
		require.NoError(t, err)
		return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
	}
}

func TestEachIDEGetsItsOwnCommandLineAndNoMarker(t *testing.T) {
	install, recorded := standIns(t)
	for _, name := range []string{"code", "cursor", "zeditor", "goland", "vi"} {
		install("bin/"+name, "")
	}
	folder := t.TempDir()
	file := filepath.Join(folder, "a b; $(touch x) {line}.go")
	for _, c := range []struct{ ide, command, atLine, folderOnly string }{
		{"auto", "", "code D --goto F:7", "code D"},
		{"cursor", "", "cursor D --goto F:7", "cursor D"},
		{"zed", "", "zeditor D F:7", "zeditor D"},
		{"goland", "", "goland D --line 7 F", "goland D"},
		{"command", "vi", "vi D F", "vi D"},
		{"command", "~/bin/vi +{line} {file}", "vi +7 F", "vi D"},
		{"command", "vi --project={folder} -g {file}:{line} -n", "vi --project=D -g F:7 -n", "vi --project=D -n"},
	} {
		for want, target := range map[string]Target{c.atLine: {folder, file, 7}, c.folderOnly: {Folder: folder}} {
			_, err := Open(t.Context(), c.ide, strings.Fields(c.command), target)
			require.NoError(t, err)
			words := strings.Fields(want)
			for i, word := range words {
				words[i] = strings.NewReplacer("D", folder, "F", file).Replace(word)
			}
			assert.Equal(t, words, recorded())
		}
	}
}

func TestAnIDEGetsYourVariablesButNoForgesToken(t *testing.T) {
	install, recorded := standIns(t)
	install("bin/code", `printf '%s\0' "$THEME" "$GITEA_TOKEN" > ~/record`)
	t.Setenv("THEME", "dark")
	t.Setenv("GITEA_TOKEN", "made-up")
	proc.KeepToSelf(func() []string { return []string{"GITEA_TOKEN"} })
	t.Cleanup(func() { proc.KeepToSelf(func() []string { return nil }) })
	_, err := Open(t.Context(), "auto", nil, Target{Folder: t.TempDir()})
	require.NoError(t, err)
	assert.Equal(t, []string{"dark", ""}, recorded())
}

func TestAnIDEIsFoundInItsUsualPlace(t *testing.T) {
	install, recorded := standIns(t)
	install(".local/share/JetBrains/Toolbox/scripts/rubymine", "")
	install("Applications/RubyMine 2026.app/Contents/MacOS/rubymine", "")
	opened, err := Open(t.Context(), "rubymine", nil, Target{Folder: "/work"})
	require.NoError(t, err)
	assert.Equal(t, []string{"rubymine", "/work"}, recorded())
	assert.Contains(t, List().IDEs, api.IDE{Name: "rubymine", Label: "RubyMine", Program: opened.Command[0]})
}

func TestAnIDEThatCannotOpenSaysWhy(t *testing.T) {
	install, _ := standIns(t)
	install("bin/code", "echo no display >&2; exit 3")
	install("planted", "")
	home := os.Getenv("HOME")
	t.Chdir(home)

	_, err := Open(t.Context(), "notepad", nil, Target{Folder: home})
	assert.ErrorContains(t, err, "one of vscode, cursor, zed")
	for _, program := range []string{"missing", "./planted"} {
		_, err = Open(t.Context(), "command", []string{program}, Target{Folder: home})
		assert.ErrorContains(t, err, "Give its full path")
	}
	_, err = Open(t.Context(), "vscode", nil, Target{Folder: home})
	require.ErrorContains(t, err, "exit status 3")
	assert.Equal(t, "no display", api.AsError(err).Output)
}
