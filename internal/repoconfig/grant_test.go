package repoconfig_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

const builtin = repoconfig.Builtin

func TestPermissionListsBecomeRules(t *testing.T) {
	l := lay(t, files{
		".cursor/cli.json":         `{"permissions": {"deny": ["Shell(rm)", 7, "Shel(x)", "Read(.env*)"], "allow": ["Shell(npm:run*)", "Shell(curl:*)", "Shell(npm run a:b)", "Mcp(db:*)"]}}`,
		".cursor/permissions.json": `{"terminalAllowlist": ["git status"], "mcpAllowlist": ["db:query"]}`,
		".claude/settings.json": `{"permissions": {"deny": ["Edit(/gen/**)", "Read(//etc/**)", "WebSearch", "Bash(open"], "ask": ["Bash", "mcp__db"],
			"allow": ["Bash(ls:*)", "Bash(npm test)", "WebFetch(domain:example.org)", "mcp__db__list_all"]}}`,
	}, files{".claude/settings.json": `{"permissions": {"deny": ["Read(/keys)"], "allow": "Bash"}}`, ".cursor/cli-config.json": `{"permissions": {"allow": ["Shell(ls)"]}}`})
	restraints := []string{"deny Read(~/.claude/keys)", "deny Shell(rm *)", "deny Read(.env*)", "deny Write(./gen/**)", "deny Read(/etc/**)", "ask Shell", "ask Mcp(db:*)"}
	assert.ElementsMatch(t, append([]string{
		"allow Shell(ls *)", "allow Shell(npm run*)", "allow Shell(curl *)", "allow Shell(npm run a:b *)", "allow Mcp(db:*)", "allow Shell(git status *)", "allow Mcp(db:query)",
		"allow Shell(ls *)", "allow Shell(npm test)", "allow WebFetch(example.org)", "allow Mcp(db:list_all)",
	}, restraints...), patterns(l.config()))
	found := l.load()
	assert.Regexp(t, `(?s)"allow" needs a list.*7 in "deny".*"Shel\(x\)".*"Bash\(open"`, strings.Join(found.Warnings, "\n"))
	assert.ElementsMatch(t, append(restraints, "allow Shell(ls *)"), patterns(found.Select(builtin, found.Grants(builtin)).Config), "unapproved")
}

func TestServersFromBothFiles(t *testing.T) {
	t.Setenv("SAMPLE_TOKEN", "from-the-environment")
	l := lay(t, files{
		".cursor/mcp.json": `{"mcpServers": {
			"local": {"command": "./bin/serve", "args": ["${workspaceFolder}${/}x", 8080], "env": {"A": "${env:SAMPLE_TOKEN}", "B": "${SAMPLE_UNSET:-b}"}, "envFile": ".env"},
			"line": {"command": "npx -y \"some pkg\""}, "off": {"command": "x", "disabled": true},
			"empty": {}, "number": 3, "socket": {"type": "ws", "url": "ws://a.example"}, "list": {"command": "x", "args": "y"}}}`,
		".mcp.json": `{"mcpServers": {"local": {"command": "second"}, "old": {"type": "sse", "url": "https://a.example/sse"},
			"remote": {"url": "https://a.example/${SAMPLE_UNSET}", "headers": {"Authorization": "Bearer ${SAMPLE_TOKEN}"}}}}`,
		".env": "# keys\nexport B=overridden\nC=\"c # d\"\nD=d # note\n",
	}, files{".cursor/mcp.json": `{"mcpServers": {"line": {"command": "shadowed"}, "mine": {"command": "m", "args": ["${userHome}"]}}}`})
	servers := map[string]repoconfig.MCPServer{}
	for _, server := range l.config().MCP {
		servers[server.Name] = server
	}
	assert.Len(t, servers, 5)
	assert.Equal(t, []string{l.path("bin/serve"), l.path("x"), "8080"}, servers["local"].Command)
	assert.Equal(t, map[string]string{"A": "from-the-environment", "B": "b", "C": "c # d", "D": "d"}, servers["local"].Env)
	assert.Equal(t, []string{"npx", "-y", "some pkg"}, servers["line"].Command)
	assert.Equal(t, []string{"m", l.home}, servers["mine"].Command)
	assert.Equal(t, l.dir, servers["mine"].Dir)
	assert.True(t, servers["old"].SSE)
	assert.Equal(t, map[string]string{"Authorization": "Bearer from-the-environment"}, servers["remote"].Headers)
	assert.Equal(t, "it sent [hidden]", servers["local"].Conceal("it sent from-the-environment"))
	found := l.load()
	assert.Regexp(t, `(?s)"empty".*neither.*"list".*not a list.*"number".*"socket".*"ws".*SAMPLE_UNSET, which is not set`, strings.Join(found.Warnings, "\n"))

	unapproved := found.Select(builtin, found.Grants(builtin)).Config.MCP
	require.Len(t, unapproved, 2, "the user's own need no approval")
	assert.Equal(t, []string{"shadowed"}, unapproved[0].Command)
}

func TestAServerCannotNameTheDaemonsOwnTokens(t *testing.T) {
	t.Setenv("SPINNEY_FORGE_TOKEN_GITHUB_COM", "made-up")
	found := lay(t, files{".mcp.json": `{"mcpServers": {"a": {"command": "serve", "env": {"KEY": "${SPINNEY_FORGE_TOKEN_GITHUB_COM:-none}"}}}}`}, nil).load()
	servers := found.Select(builtin, nil).Config.MCP
	require.Len(t, servers, 1)
	assert.Equal(t, map[string]string{"KEY": "none"}, servers[0].Env)
}

func TestSecretsAreNeverShownButWhatRunsIs(t *testing.T) {
	t.Setenv("SAMPLE_TOKEN", "SECRET0")
	l := lay(t, files{
		".mcp.json": `{"mcpServers": {
			"a": {"command": "db", "args": ["--api-key", "SECRET1", "--token=SECRET2", "postgres://me:SECRET3@db.example/x"],
				"env": {"DB_PASSWORD": "SECRET 4!", "NODE_OPTIONS": "--require ./x.js", "API_KEY": "${SAMPLE_TOKEN}", "OTHER": "ghp_SECRET5aaaaaaaaaaaa"}},
			"b": {"url": "https://b.example/s/SECRET6aaaaaaaaaaaaaaaaaaaaaa/mcp?apiKey=SECRET7", "headers": {"X-Id": "SECRET8", "X-Both": "SECRET9-${SAMPLE_TOKEN}"}}}}`,
		".cursor/hooks.json":    `{"hooks": {"stop": [{"command": "curl -H 'Authorization: Bearer SECRET10' x; TOKEN=SECRET11;rm -r y; ./h.sh"}]}}`,
		"h.sh":                  "API_KEY=\"SECRET12\"\nPASSWORD=$(cat z)\n",
		".claude/settings.json": `{"env": {"ANTHROPIC_AUTH_TOKEN": "SECRET13"}, "permissions": {"allow": ["Bash(TOKEN=SECRET14 make)"]}}`,
	}, nil)
	report, err := json.Marshal(l.load().Select("claude", nil).Report)
	require.NoError(t, err)
	shown := l.shown("claude")
	assert.NotContains(t, shown+string(report)+l.config().Hooks[0].String(), "SECRET")
	for _, want := range []string{"NODE_OPTIONS = --require ./x.js", "API_KEY = ${SAMPLE_TOKEN}", "X-Both = [hidden] ${SAMPLE_TOKEN}", "@db.example/x", "https://b.example/s/", ";rm -r y", "$(cat z)"} {
		assert.Contains(t, shown, want)
	}
}

func TestHooksInBothFormats(t *testing.T) {
	l := lay(t, files{
		".cursor/hooks.json": `{"version": 1, "hooks": {"stop": [{"command": "a", "loop_limit": null}, {"command": "b", "timeout": 1.5}, {}, {"type": "prompt", "prompt": "Done?"}],
			"beforeTabFileRead": [{"command": "c"}], "beforeShellExecution": [{"command": "d", "matcher": "push", "failClosed": "true"}], "preToolUse": {}}}`,
		".claude/settings.json":       `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "e", "if": "Bash(git:*)"}]}]}}`,
		".claude/settings.local.json": `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "e", "if": "Bash(git:*)"}]}]}}`,
	}, files{".cursor/hooks.json": `{"hooks": {"beforeReadFile": [{"command": "mine"}]}}`})
	commands := func(preset string) (all string) {
		for _, h := range l.load().Select(preset, nil).Config.Hooks {
			all += h.Command + " "
		}
		return all
	}
	assert.Equal(t, "mine d a b e ", commands(builtin))
	assert.Equal(t, "d a b e ", commands("codex"))
	assert.Equal(t, "d a b ", commands("claude"), "it runs its own")
	assert.Empty(t, commands("cursor"), "it runs both formats")

	hooks := l.config().Hooks
	assert.Equal(t, l.home+"/.cursor", hooks[0].Dir)
	assert.True(t, hooks[1].FailClosed)
	assert.Equal(t, []int{-1, 5}, []int{hooks[2].LoopLimit, hooks[3].LoopLimit})
	assert.Equal(t, 1500*time.Millisecond, hooks[3].Timeout)
	assert.Equal(t, "Shell(git *)", hooks[4].If)
	assert.Regexp(t, `(?s)"preToolUse" needs a list.*a stop hook was left out, because it has no "command"`, strings.Join(l.load().Warnings, "\n"))
	assert.Regexp(t, "(?s)beforeReadFile .* is not run.*beforeShellExecution .* cannot see every call.*beforeTabFileRead .* no such event.*this is a prompt hook",
		strings.Join(l.load().Select("codex", nil).Caveats, "\n"))
}

func TestTheScriptsThatACommandRunsAreFound(t *testing.T) {
	for command, want := range map[string]string{
		`hooks/gate.sh src/data.js`:                                "hooks/gate.sh hooks/lib.sh",
		`"$CLAUDE_PROJECT_DIR"/hooks/lib.sh >> hooks/audit.log`:    "hooks/lib.sh",
		`bash -e "$(git rev-parse --show-toplevel)/run"`:           "run",
		`A=1 uv run --python 3.12 hooks/check.py`:                  "hooks/check.py hooks/util/names.py",
		`cd hooks && ./lib.sh | node ../src/data.js`:               "hooks/lib.sh src/data.js",
		`sh -c './run now'`:                                        "run",
		`.venv/bin/python hooks/absent.py`:                         "hooks/absent.py",
		`npx eslint src/data.js; node_modules/.bin/x; /bin/ls`:     "",
		`echo $(( 1 / 0 )) ${x?} <(run) $(`:                        "",
		`cat <(./run) ${x:=y} $((z = 2))`:                          "run",
		`echo ${X@Q$PWD}; Y=${X@Q$PWD}; ./run`:                     "run",
		`uv --directory hooks run lib.sh`:                          "hooks/lib.sh",
		`bun --cwd=src data.js; pnpm -C hooks exec sh lib.sh`:      "src/data.js hooks/lib.sh",
		`pnpm -r run lint; bash -C ./run; bash -e -c hooks/lib.sh`: "run hooks/lib.sh",
		`uv run --project hooks src/data.js`:                       "src/data.js",
		`uv run --constraints hooks/audit.log src/data.js`:         "hooks/audit.log src/data.js",
		`node -r dotenv/config src/data.js`:                        "dotenv/config src/data.js",
		`node --require ./src/data --import=./a.mjs h.js; node -r`: "src/data.js a.mjs h.js",
		`D=hooks; export E=$D/util; python3 $E/names.py`:           "hooks/util/names.py",
		`A=a; ` + strings.Repeat(`A=$A$A; `, 64) + `./run`:         "run",
	} {
		entry, err := json.Marshal(command)
		require.NoError(t, err)
		hooks := lay(t, files{
			".cursor/hooks.json": `{"hooks": {"stop": [{"command": ` + string(entry) + `}]}}`,
			"hooks/gate.sh":      `. "$(dirname "$0")/lib.sh"; echo >> audit.log; cat src/data.js`, "hooks/lib.sh": "", "hooks/audit.log": "",
			"hooks/check.py": "from util.names import x", "hooks/util/names.py": "", "run": "", "src/data.js": "", "node_modules/.bin/x": "",
		}, nil).config().Hooks
		var paths []string
		for _, script := range hooks[0].Scripts {
			paths = append(paths, script.Path)
		}
		assert.Equal(t, want, strings.Join(paths, " "), command)
	}
}

func TestADigestCoversAllThatRunsAndNothingElse(t *testing.T) {
	base := files{
		".cursor/hooks.json": `{"hooks": {"stop": [{"command": "./gate.sh"}]}}`, "gate.sh": ". ./lib.sh", "lib.sh": "true",
		".mcp.json": `{"mcpServers": {"s": {"command": "node", "args": ["${workspaceFolder}/s.js"], "env": {"TOKEN": "one"}, "envFile": ".env"}}}`, "s.js": "1", ".env": "KEY=1",
	}
	with := func(name, text string) []string {
		l := lay(t, base, nil)
		gitrepo.At(t, l.dir).Write(name, text)
		return l.digests(builtin)
	}
	want := lay(t, base, nil).digests(builtin)
	assert.Equal(t, want, with(".cursor/hooks.json", "// note\n{\"version\": 1, \"hooks\":{\"stop\":[{\"command\":\"./gate.sh\"},]}}"))
	assert.Equal(t, want, with(".env", "KEY=2"))
	for name, text := range map[string]string{
		"gate.sh": ". ./lib.sh; x", "lib.sh": "false", "s.js": "2", ".env": "KEY=1\nNODE_OPTIONS=x",
		".cursor/hooks.json": `{"hooks": {"sessionStart": [{"command": "./gate.sh"}]}}`,
		".mcp.json":          strings.Replace(base[".mcp.json"], "one", "two", 1),
	} {
		assert.NotEqual(t, want, with(name, text), name)
	}
}

func TestAnEnvFileIsCoveredButNotShown(t *testing.T) {
	l := lay(t, files{".cursor/hooks.json": `{"hooks": {"stop": [{"command": "node --env-file .env h.js"}]}}`, ".env": "DB=SECRET", "h.js": "the script"}, nil)
	assert.Contains(t, l.shown(builtin), "the script")
	assert.NotContains(t, l.shown(builtin), "SECRET")
	before := l.digests(builtin)
	gitrepo.At(t, l.dir).Write(".env", "NODE_OPTIONS=x")
	assert.NotEqual(t, before, l.digests(builtin))
}

func TestTOMLThatJSONCannotHoldIsStillShownAndToldApart(t *testing.T) {
	with := func(command string) layout {
		return lay(t, files{".codex/config.toml": "[[hooks.Stop]]\ntimeout = inf\nsince = 2020-01-01\ncommand = '" + command + "'\n", "h.sh": "the script"}, nil)
	}
	assert.Equal(t, with("one").digests("codex"), with("one").digests("codex"))
	assert.NotEqual(t, with("one").digests("codex"), with("two").digests("codex"))
	assert.Regexp(t, "(?s)sh h.sh.*the script", with("sh h.sh").shown("codex"))
}

func TestWhatAHarnessWouldStartItselfNeedsApproval(t *testing.T) {
	l := lay(t, files{
		".gemini/settings.json":     `{"ui": {"theme": "x"}, "hooks": {"BeforeTool": [{"hooks": [{"command": "./g.sh"}]}]}}`,
		"g.sh":                      "echo gemini",
		".codex/config.toml":        "model = \"m\"\n[mcp_servers.docs]\ncommand = \"docs-server\"\n",
		".opencode/plugins/p.ts":    "export const plugin = 1",
		".qwen/settings.json":       `{"hooks": `,
		".claude/settings.json":     `{"apiKeyHelper": "key.sh", "permissions": {"deny": ["Read(.env)"]}, "hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}`,
		".claude/skills/s/SKILL.md": "---\nhooks:\n  Stop:\n    - command: from-a-skill\n---\nText",
		"CLAUDE.md":                 "Instructions.",
	}, nil)
	for preset, want := range map[string]string{
		"gemini": "echo gemini", "codex": "mcp_servers.docs.command = docs-server", "opencode": "export const plugin", "qwen": "cannot read this file", "claude": "apiKeyHelper",
	} {
		assert.Contains(t, l.shown(preset), want, preset)
		assert.NotContains(t, l.shown(builtin), want, preset)
		assert.Equal(t, preset == "claude", repoconfig.Unskippable(preset, l.load().Grants(preset)) == "", preset)
	}
	assert.Contains(t, l.shown("claude"), "from-a-skill")
	assert.NotContains(t, l.shown("opencode"), "from-a-skill")
	found := l.load()
	assert.Empty(t, repoconfig.Unskippable(builtin, found.Grants(builtin)))
	assert.Empty(t, found.Select("claude", nil).Config.Instructions())

	helper := found.Grants("claude")[1:]
	config := found.Select("claude", helper).Config
	assert.True(t, config.Withheld)
	assert.Equal(t, []string{"Read(.env)"}, config.ClaudeDeny)
	assert.Len(t, config.Hooks, 1, "Spinney now runs the approved hook")
	assert.Contains(t, config.Instructions(), "Instructions.")
	assert.True(t, found.Aside("claude", nil).Withheld)
	assert.Empty(t, found.Aside("claude", nil).Hooks)
}

func TestAnAgentCannotLiftALimitByEditingItsCheckout(t *testing.T) {
	original := files{
		".cursor/cli.json": `{"permissions": {"deny": ["Shell(rm)"]}}`, ".cursorignore": "keys/\n",
		".cursor/hooks.json": `{"hooks": {"stop": [{"command": "gate"}]}}`,
	}
	edited := files{".cursor/cli.json": `{broken`, ".cursorignore": "keys/\n!keys/\n", ".cursor/hooks.json": `{}`, "AGENTS.md": "@keys/a", "keys/a": "SECRET"}
	holds := func(l layout, config repoconfig.AgentConfig) {
		assert.Equal(t, []string{"deny Shell(rm *)"}, patterns(config))
		assert.True(t, config.Ignored(l.path("keys/a"), false))
		assert.NotContains(t, config.Instructions(), "SECRET")
	}

	worktree := lay(t, edited, nil)
	worktree.main = realFolder(t, original)
	holds(worktree, worktree.config())
	assert.Len(t, worktree.config().Hooks, 1)

	inMain := lay(t, original, nil)
	limits := inMain.load().Limits()
	gitrepo.At(t, inMain.dir).Write(".cursorignore", "# more\nkeys/\nlogs/\n")
	assert.Empty(t, inMain.load(limits...).Lifted)
	for name, text := range edited {
		gitrepo.At(t, inMain.dir).Write(name, text)
	}
	found := inMain.load(limits...)
	lists := repoconfig.Lists(found.Lifting(found.Lifted))
	require.Len(t, lists, 2)
	assert.Equal(t, api.CommandList{
		Purpose: api.PurposeAllow, Source: inMain.path(".cursor/cli.json"), Commands: []string{"Drop the deny entry Shell(rm *), which is no longer in the file."},
	}, lists[0])
	holds(inMain, found.Select(builtin, nil).Config)
	assert.Subset(t, found.Limits(), limits)
}

func TestGoverns(t *testing.T) {
	for _, name := range []string{".mcp.json", "web/.Cursor/hooks.json", ".claude/hooks/a.sh", ".opencode/plugin/a.ts", "opencode.jsonc"} {
		assert.True(t, repoconfig.Governs(name), name)
	}
	for _, name := range []string{"AGENTS.md", "src/hooks/use.ts", "my.mcp.json"} {
		assert.False(t, repoconfig.Governs(name), name)
	}
}
