package repoconfig_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

func TestTheShapesOfRunScripts(t *testing.T) {
	const environment, settings = ".cursor/environment.json", ".conductor/settings.toml"
	for name, c := range map[string]struct {
		files   files
		want    []string
		warning string
	}{
		"the file's order":    {files: files{project: `{"run": {"web": "a", "api": "b", "\u00e9": "c"}}`}, want: []string{"web=a", "api=b", "é=c"}},
		"as people save it":   {files: files{project: "\ufeff// scripts\r\n{\"run\": {\"dev\": \"a\", /* b */},\r\n}"}, want: []string{"dev=a"}},
		"one command":         {files: files{project: `{"run": " a "}`}, want: []string{"run=a"}},
		"repeated keys":       {files: files{project: `{"run": {"old": "a"}, "run": {"dev": "b", "dev": "c"}}`}, want: []string{"dev=c"}},
		"nothing to run":      {files: files{project: `{"run": {"a": "", "b": null, "c": "# later"}}`}},
		"Conductor's":         {files: files{project: `{"setup": "x"}`, conductor: `{"scripts": {"run": "a"}}`}, want: []string{"run=a"}},
		"Cursor's terminals":  {files: files{environment: `{"terminals": [{"name": "Dev server", "command": "a"}, {"command": "b"}]}`}, want: []string{"Dev server=a", "terminal-2=b"}},
		"ours first":          {files: files{project: `{"run": {"dev": "a"}}`, conductor: `{"scripts": {"run": "b"}}`}, want: []string{"dev=a"}},
		"a broken file":       {files: files{project: "{\n\"run\" {}}", conductor: `{"scripts": {"run": "b"}}`}, warning: "project.json: line 2"},
		"a list":              {files: files{project: `{"run": ["a"]}`}, warning: "needs names and commands"},
		"a bad entry":         {files: files{project: "{\"run\": {\"a\": \"a\",\n\"b\": [\"b\"]}}"}, want: []string{"a=a"}, warning: "line 2, column 6: a run script must be one command"},
		"hidden text":         {files: files{project: `{"run": {"a": "safe\u202e; other"}}`}, warning: "control character"},
		"no name":             {files: files{project: `{"run": {" ": "a"}}`}, warning: "needs a name"},
		"a huge command":      {files: files{project: `{"run": "` + strings.Repeat("a", 20000) + `"}`}, warning: "16 KiB"},
		"one name twice":      {files: files{environment: `{"terminals": [{"name": "a", "command": "a"}, {"name": "a", "command": "b"}]}`}, want: []string{"a=a"}, warning: "two run scripts"},
		"a terminal's string": {files: files{environment: `{"terminals": ["a"]}`}, warning: `needs a "command"`},

		"TOML as people save it": {files: files{settings: "\ufeff[scripts] # ours\r\nrun = '''\r\na\r\nb'''", conductor: `{"scripts": {"run": "old"}}`}, want: []string{"run=a\nb"}},
		"one person's own":       {files: files{".conductor/settings.local.toml": `scripts.run = "a"`, settings: `scripts.run = "b"`}, want: []string{"run=a"}},
		"named scripts": {
			files: files{settings: "[scripts.run]\nz.command = 'a'\nfar = {command = 'b', available_in = ['cloud']}\nb = 'c'\n" +
				"[scripts.run.dev]\ncommand = 'd'\nargs = ['-p', '$(x) y']\noptions.cwd = 'my app'\ndefault = true\navailable_in = ['local']"},
			want: []string{"dev=cd 'my app' || exit\nd -p '$(x) y'", "z=a", "b=c"},
		},
		"no command":      {files: files{settings: "[scripts.run.dev]\nicon = 'play'"}, warning: `scripts.run.dev: a run script needs a "command"`},
		"broken TOML":     {files: files{settings: "[scripts]\nrun = npm start"}, warning: "settings.toml: line 2, column 7"},
		"deep tables":     {files: files{settings: strings.Repeat("a.", 100_000) + "a = 1"}, warning: "64 levels"},
		"deep lists":      {files: files{settings: "a = " + strings.Repeat("[1,\n", 100_000)}, warning: "64 levels"},
		"dots in strings": {files: files{settings: `scripts.run = "a" # ` + strings.Repeat(".", 99) + "\nb = '" + strings.Repeat("[", 99) + "'"}, want: []string{"run=a"}},
	} {
		t.Run(name, func(t *testing.T) {
			scripts, warnings := repoconfig.FindRunScripts([]string{c.files.write(t)})
			var got []string
			for _, script := range scripts {
				got = append(got, script.Name+"="+script.Command)
			}
			assert.Equal(t, c.want, got)
			if c.warning == "" {
				assert.Empty(t, warnings)
				return
			}
			require.Len(t, warnings, 1)
			assert.Contains(t, warnings[0], c.warning)
		})
	}
}

func TestConductorsSettingsAlsoSetUpAndTearDown(t *testing.T) {
	dir := files{".conductor/settings.toml": "[scripts]\nsetup = 'up'\narchive = 'down'", conductor: `{"scripts": {"setup": "old"}}`}.write(t)
	for purpose, want := range map[api.CommandPurpose]string{api.PurposeSetup: "up", api.PurposeTeardown: "down"} {
		recipe, err := repoconfig.Find(purpose, []string{dir}, "linux")
		require.NoError(t, err)
		assert.Equal(t, []string{want}, recipe.Commands)
	}
}
