package repoconfig_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

func TestChecksAreReadInOrderAndBadOnesLeftOut(t *testing.T) {
	found, err := repoconfig.FindChecks(realFolder(t, files{".spinney/project.json": "\ufeff" + `{"checks": { // fast first
		"vet": " go vet ./... ", "off": null, "later": "# not yet",
		"e2e": {"command": "make e2e", "timeoutMinutes": 30},
		"list": ["a", "b"], "hidden": "true\u202e", "never": {"command": "x", "timeoutMinutes": 0}, "bare": {}, "": "x", "vet ": "y",
	}}`}))
	require.NoError(t, err)
	assert.Equal(t, []api.CheckCommand{{Name: "vet", Command: "go vet ./..."}, {Name: "e2e", Command: "make e2e", TimeoutMinutes: 30}}, found.Checks)
	problems := []string{"join several with &&", "control character", "above 0", `needs a "command"`, "needs a name", "two checks are named"}
	require.Len(t, found.Warnings, len(problems))
	for i, problem := range problems {
		assert.Contains(t, found.Warnings[i], problem)
		assert.Contains(t, found.Warnings[i], "line 4")
	}

	for _, broken := range []string{`{"checks": {"test" "x"}}`, `{"checks": ["go test"]}`, `{"checks": {"test": ["go", "test"]}}`, `[]`} {
		_, err := repoconfig.FindChecks(realFolder(t, files{".spinney/project.json": broken}))
		assert.ErrorContains(t, err, "project.json: line 1", broken)
	}
}

func TestChecksAreSuggestedFromManifests(t *testing.T) {
	for want, folder := range map[string]files{
		"":                                   {"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`, "Makefile": "test := 1\n"},
		"test=npm run test;":                 {"package.json": `{"scripts": {"test": "jest", "dev": "vite"}}`},
		"lint=pnpm run lint;":                {"package.json": `{"scripts": {"lint": "eslint"}}`, "pnpm-lock.yaml": ""},
		"check=yarn run check;":              {"package.json": `{"packageManager": "yarn@4", "scripts": {"check": "tsc"}}`, "pnpm-lock.yaml": ""},
		"test=make test;vet=go vet ./...;":   {"Makefile": "test: build\n\tgo test\n", "go.mod": "module shop", "package.json": "{broken"},
		"test=cargo test;lint=cargo clippy;": {"Cargo.toml": ""},
		"test=./gradlew test;":               {"gradlew": "", "build.gradle": ""},
		"test=uv run pytest;lint=uv run ruff check;":                {"pyproject.toml": "[tool.ruff]\n[tool.pytest.ini_options]", "uv.lock": ""},
		"test=npm run test;go-test=go test ./...;vet=go vet ./...;": {"package.json": `{"scripts": {"test": "jest"}}`, "go.mod": ""},
	} {
		got := ""
		for _, check := range repoconfig.SuggestChecks(realFolder(t, folder)) {
			got += check.Name + "=" + check.Command + ";"
		}
		assert.Equal(t, want, got)
	}
}
