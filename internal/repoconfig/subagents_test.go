package repoconfig_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

func (l layout) definitions(spinneyHome string) api.DefinitionList {
	return repoconfig.LoadDefinitions([]api.Checkout{{Root: l.main, Path: l.dir}}, spinneyHome, l.home)
}

func TestDefinitionsAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]api.DefinitionSpec{
		"# Check the SQL\nCarefully.": {Name: "file", Description: "Check the SQL", Prompt: "# Check the SQL\nCarefully."},
		"\ufeff---\r\nname: Db Expert\r\ndescription: Use when: slow\r\nmodel: inherit\r\nreadonly: True # safe\r\n---\r\nGo.": {
			Name: "Db-Expert", Description: "Use when: slow", Prompt: "Go.", ReadOnly: true,
		},
		"---\ndescription: >\n  Two\n  lines\nmodel: \"sonnet\" # cheap\nharness: claude\nshared: yes\n---\nGo.": {
			Name: "file", Description: "Two lines", Prompt: "Go.", Model: "sonnet", Harness: "claude", Shared: true,
		},
	} {
		list := lay(t, files{".claude/agents/team/file.md": text}, nil).definitions(t.TempDir())
		require.Len(t, list.Definitions, 1, text)
		assert.Equal(t, want, list.Definitions[0].DefinitionSpec)
	}
}

func TestWhatMakesADefinitionReadOnly(t *testing.T) {
	for matter, want := range map[string]bool{
		"tools: Read, Grep, Glob": true, "tools:\n  - Read\n  - WebFetch": true, "permissionMode: plan": true, "disallowedTools: [Write, Edit, Bash]": true,
		"read-only: yes": true, "tools: Read, Bash(git diff:*)": false, "tools: Read Edit": false, "tools: '*'": false, "tools: Read, mcp__db__drop": false,
		"disallowedTools: Write, Edit": false, "readonly: false": false, "tools: []": false,
	} {
		definition, err := repoconfig.ParseDefinition("a", "---\n"+matter+"\n---\nGo.")
		require.NoError(t, err, matter)
		assert.Equal(t, want, definition.ReadOnly, matter)
	}
}

func TestTheNearestDefinitionWinsAndABadOneIsNamed(t *testing.T) {
	l := lay(t, files{
		".cursor/agents/a.md": "cursor", ".claude/agents/A.md": "claude", ".claude/agents/README.md": "Not one",
		".cursor/agents/empty.md": "---\nname: empty\n---\n", ".cursor/agents/open.md": "---\nreadonly: true\nGo.", ".cursor/agents/typo.md": "---\nreadonly: ture\n---\nGo.",
	}, files{".claude/agents/b.md": "user", ".claude/agents/c.md": "user", "secret.md": "hidden"})
	require.NoError(t, os.Symlink(filepath.Join(l.home, "secret.md"), l.path(".cursor/agents/link.md")))

	list := l.definitions(files{"agents/a.md": "saved", "agents/b.md": "saved"}.write(t))

	var found []string
	for _, d := range list.Definitions {
		found = append(found, d.Name+" "+string(d.Scope)+" "+d.Prompt)
	}
	assert.Equal(t, []string{"a project cursor", "b saved saved", "c user user"}, found)
	require.Len(t, list.Warnings, 4)
	for i, cause := range []string{"no prompt", "outside the workspace", "does not end", "must be true or false"} {
		assert.Contains(t, list.Warnings[i], cause)
	}
}

func TestASavedDefinitionReadsBackTheSame(t *testing.T) {
	spec := api.DefinitionSpec{
		Name: "café", Description: `It's "odd": # really \n`, Prompt: "---\nreadonly: false\n---\n\nGo.", Harness: "builtin", Model: "lab/m:1", ReadOnly: true, Shared: true,
	}
	read, err := repoconfig.ParseDefinition("other", repoconfig.FormatDefinition(spec))
	require.NoError(t, err)
	assert.Equal(t, spec, read.DefinitionSpec)
}
