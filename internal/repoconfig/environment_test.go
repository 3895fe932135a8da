package repoconfig_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

const environmentFile = ".cursor/environment.json"

var cloudProject = files{
	environmentFile: "\ufeff// for the cloud\r\n" + `{"build": {"dockerfile": "Dockerfile"}, "install": "npm ci", "start": "service db start",
		"terminals": [{"name": "dev", "command": "npm run dev"}, {"name": "watch", "command": "tsc -w"},]}`,
	project: `{"setup": "cp ../.env .", "run": {"dev": "make dev"}}`,
}

func setupOf(t *testing.T, l layout) repoconfig.Recipe {
	recipe, err := repoconfig.Find(api.PurposeSetup, []string{l.dir}, "linux")
	require.NoError(t, err)
	return recipe
}

func commandsOf(l layout) (commands []string) {
	scripts, _ := repoconfig.FindRunScripts([]string{l.dir})
	for _, script := range scripts {
		commands = append(commands, script.Command)
	}
	return commands
}

func TestAnEnvironmentRunsOnlyInAPodAndCanBeApprovedAhead(t *testing.T) {
	t.Setenv(repoconfig.PodVariable, "")
	l := lay(t, cloudProject, nil)
	assert.Equal(t, []string{"cp ../.env ."}, setupOf(t, l).Commands)
	assert.Equal(t, []string{"make dev"}, commandsOf(l))
	assert.Empty(t, l.shown(repoconfig.Builtin))
	var ahead []string
	for _, grant := range l.load().AllGrants() {
		ahead = append(ahead, grant.Digest)
	}

	t.Setenv(repoconfig.PodVariable, "spinney-a")
	install := setupOf(t, l)
	assert.Equal(t, []string{"npm ci"}, install.Commands)
	require.Len(t, install.Warnings, 1)
	assert.Contains(t, install.Warnings[0], `"build" is not used`)
	assert.Equal(t, []string{"make dev", "tsc -w"}, commandsOf(l))
	assert.Equal(t, "The run scripts in "+l.path(environmentFile)+":\n  $ service db start\n  $ npm run dev\n  $ tsc -w\n", l.shown(repoconfig.Builtin))
	assert.Equal(t, ahead, append([]string{install.Digest()}, l.digests(repoconfig.Builtin)...))
}

func TestTerminalsThatAreTheRunScriptsAreListedOnce(t *testing.T) {
	t.Setenv(repoconfig.PodVariable, "")
	l := lay(t, files{environmentFile: `{"terminals": [{"name": "dev", "command": "a"}]}`}, nil)
	assert.Equal(t, []string{"a"}, commandsOf(l))
	assert.Empty(t, l.load().AllGrants())
}

func TestAPodFallsBackOnTheSetupButNotPastABrokenEnvironment(t *testing.T) {
	t.Setenv(repoconfig.PodVariable, "spinney-a")
	l := lay(t, files{environmentFile: `{"start": ["a"], "terminals": {"a": "b"}}`, project: `{"setup": "make"}`}, nil)
	assert.Equal(t, []string{"make"}, setupOf(t, l).Commands)
	require.Len(t, l.load().Warnings, 2)
	assert.Empty(t, l.shown(repoconfig.Builtin))

	l = lay(t, files{environmentFile: "{\n\"install\": 3}", project: `{"setup": "make"}`}, nil)
	_, err := repoconfig.Find(api.PurposeSetup, []string{l.dir}, "linux")
	assert.ErrorContains(t, err, "environment.json: line 2")
}
