package repoconfig_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/repoconfig"
)

func TestTheShapesOfRunScripts(t *testing.T) {
	const environment = ".cursor/environment.json"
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
