package repoconfig_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestEachInstructionIsGivenOnceWithTheUsersOwnFirst(t *testing.T) {
	l := lay(t, files{
		"AGENTS.md":         "Use tabs. See @docs/style.md, and `@docs/quoted.md`. Install @scope/package.\n```\n@docs/fenced.md\n```",
		"CLAUDE.md":         "@AGENTS.md\n",
		".claude/CLAUDE.md": "@../docs/style.md and more",
		".cursorrules":      "Legacy rule.",
		"docs/style.md":     "Short lines. @../AGENTS.md @deeper.md",
		"docs/deeper.md":    "Deeper.",
		"docs/quoted.md":    "QUOTED",
		"docs/fenced.md":    "FENCED",
	}, files{".claude/CLAUDE.md": "Mine. @~/notes.md", "notes.md": "My notes."})
	text := l.config().Instructions()
	last := -1
	for _, want := range []string{"Mine.", "My notes.", "Use tabs.", "Short lines.", "Deeper.", "and more", "Legacy rule."} {
		assert.Equal(t, 1, strings.Count(text, want), want)
		assert.Greater(t, strings.Index(text, want), last, want)
		last = strings.Index(text, want)
	}
	assert.NotRegexp(t, "QUOTED|FENCED", text)
	assert.Empty(t, l.load().Warnings)
}

func TestLinksAndImportsStayInsideTheWorkspace(t *testing.T) {
	l := lay(t, files{
		".cursorignore": "private/\n", "private/a.md": "SECRET", ".git/config": "SECRET", "keys.txt": "SECRET", "shared.md": "Shared.",
		".claude/settings.json": `{"permissions": {"deny": ["Read(keys.txt)"]}}`,
	}, files{"secret.md": "SECRET", "skill/SKILL.md": "SECRET", "rules/a.mdc": "---\nalwaysApply: true\n---\nSECRET"})
	outside, err := filepath.Rel(l.dir, filepath.Join(l.home, "secret.md"))
	require.NoError(t, err)
	repo := gitrepo.At(t, l.dir)
	repo.Write("AGENTS.md", fmt.Sprintf("Kept. @%s @~/secret.md @%s/secret.md @private/a.md @.git/config @keys.txt", outside, l.home))
	repo.Link("CLAUDE.md", filepath.Join(l.home, "secret.md"))
	repo.Link("CLAUDE.local.md", "shared.md")
	repo.Link(".cursorrules", "private/a.md")
	repo.Link(".cursor/rules", filepath.Join(l.home, "rules"))
	repo.Link(".cursor/skills/leak", filepath.Join(l.home, "skill"))
	repo.Link(".cursor/skills/loop", ".")
	repo.Link(".cursor/commands/leak.md", filepath.Join(l.home, "secret.md"))
	repo.Link("sub/AGENTS.md", filepath.Join(l.home, "secret.md"))

	config := l.config()
	all := config.Instructions() + config.SkillIndex() + config.Expand("/leak") + l.guidance("sub/a.go")
	assert.NotContains(t, all, "SECRET")
	assert.Contains(t, all, "Kept.")
	assert.Contains(t, all, "Shared.")
	assert.False(t, config.Readable(l.path(".cursor/skills/leak/SKILL.md")))
	assert.Contains(t, l.load().Warnings, l.path("CLAUDE.md")+": it leads outside the workspace, so it was not used.")
}

func TestFrontMatterAsPeopleWriteIt(t *testing.T) {
	type want struct {
		description string
		globs       []string
		always      bool
	}
	for matter, want := range map[string]want{
		"globs: **/*.go\nalwaysApply: false":                     {globs: []string{"**/*.go"}},
		"description: Tests: how, and why\nglobs:":               {description: "Tests: how, and why"},
		"globs: **/*.{c,h}, docs/**":                             {globs: []string{"**/*.{c,h}", "docs/**"}},
		`globs: "*.ts,*.tsx"`:                                    {globs: []string{"*.ts", "*.tsx"}},
		`globs: ["*.ts", '*.tsx',]`:                              {globs: []string{"*.ts", "*.tsx"}},
		"globs: [\n  \"*.ts\",\n  \"[ab].js\"\n]":                {globs: []string{"*.ts", "[ab].js"}},
		"globs:\n  - \"*.ts\" # all\n- src/**\nalwaysApply: no":  {globs: []string{"*.ts", "src/**"}},
		"globs: []\nalwaysApply: True # yes":                     {always: true},
		"description: >-\n  Two\n  lines: here\nglobs: null":     {description: "Two lines: here"},
		"description: \"Say \\\"hi\\\"\"\nalwaysApply: \"true\"": {description: `Say "hi"`, always: true},
		"metadata:\n  globs: x\ndescription:\u00a0Pasted":        {description: "Pasted"},
		"  description: Indented\n  alwaysApply : true":          {description: "Indented", always: true},
	} {
		rules := lay(t, files{".cursor/rules/deep/a.mdc": "---\n" + matter + "\n---\nBody\n---\nmore"}, nil).config().Rules
		require.Len(t, rules, 1, matter)
		assert.Equal(t, want.description, rules[0].Description, matter)
		assert.Equal(t, want.globs, rules[0].Globs, matter)
		assert.Equal(t, want.always, rules[0].Always, matter)
		assert.Equal(t, "Body\n---\nmore", rules[0].Text, matter)
	}
}

func TestEveryFormatAsPeopleSaveIt(t *testing.T) {
	clean := files{
		"AGENTS.md":                 "Café\nrules\n",
		".cursor/rules/a.mdc":       "---\nglobs: *.go\n---\nGo\nrule\n",
		".claude/skills/s/SKILL.md": "---\ndescription: D\n---\nSkill\ntext\n",
		".cursorignore":             "a\nb/\n",
		".cursor/cli.json":          "{\"permissions\": {\"deny\": [\"Shell(rm)\",]}, // no\n}\n",
		".cursor/hooks.json":        "{\"hooks\": {\"stop\": [{\"command\": \"make\"},]}}\n",
		".mcp.json":                 "{\"mcpServers\": {\n\"s\": {\"command\": \"s\"}}}\n",
	}
	summary := func(l layout) string {
		c := l.config()
		return strings.ReplaceAll(fmt.Sprint(c.Instructions(), l.guidance("x.go"), c.SkillIndex(), c.Expand("/s"), c.Ignored(l.path("a"), false), c.Ignored(l.path("b/c"), false),
			patterns(c), l.digests(repoconfig.Builtin), l.load().Warnings), l.dir, "")
	}
	want := summary(lay(t, clean, nil))
	for name, save := range map[string]func(string) string{
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":           func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"blank lines":  func(text string) string { return "\n\n" + strings.TrimSpace(text) },
		"UTF-16": func(text string) string {
			encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			require.NoError(t, err)
			return encoded
		},
	} {
		saved := files{}
		for path, text := range clean {
			saved[path] = save(text)
		}
		assert.Equal(t, want, summary(lay(t, saved, nil)), name)
	}
}

func TestWhenEachKindOfRuleApplies(t *testing.T) {
	l := lay(t, files{
		"AGENTS.md":                     "TOP",
		".cursor/rules/always.mdc":      "---\nalwaysApply: true\nglobs: *.go\n---\nALWAYS",
		".cursor/rules/go.mdc":          "---\nglobs: *.go\n---\nGO",
		".cursor/rules/asked.mdc":       "---\ndescription: About releases\n---\nASKED",
		".cursor/rules/manual.mdc":      "MANUAL",
		".cursor/rules/readme.md":       "IGNORED",
		".claude/rules/plain.md":        "PLAIN",
		".claude/rules/web.md":          "---\npaths:\n  - \"web/**/*.ts\"\n---\nWEB",
		"api/AGENTS.md":                 "OUTER",
		"api/CLAUDE.md":                 "@../AGENTS.md",
		"api/v1/AGENTS.md":              "INNER",
		"api/.cursor/rules/sql.mdc":     "---\nglobs: v1/*.sql\n---\nSQL",
		"api/.agents/skills/m/SKILL.md": "---\ndescription: Migrations\n---\nText",
	}, files{".cursor/rules/mine.mdc": "---\nglobs: *.ts\n---\nMINE"})
	config := l.config()
	words := func(text string) []string {
		return regexp.MustCompile(`\b(TOP|ALWAYS|GO|ASKED|MANUAL|IGNORED|PLAIN|WEB|OUTER|INNER|SQL|MINE|Migrations)\b`).FindAllString(text, -1)
	}
	assert.Equal(t, []string{"TOP", "ALWAYS", "PLAIN"}, words(config.Instructions()))
	assert.Equal(t, []string{"GO"}, words(l.guidance("cmd/x/main.go")))
	assert.Equal(t, []string{"MINE", "WEB"}, words(l.guidance("web/a/b.ts")))
	assert.Equal(t, []string{"OUTER", "SQL", "INNER", "Migrations"}, words(l.guidance("api/v1/a.sql")))
	assert.Empty(t, config.GuidanceFor(filepath.Join(l.home, "a.go")))
	assert.Equal(t, []string{"MANUAL"}, words(config.Expand("Do it as @manual says, not `@asked`.")))
	assert.Contains(t, config.SkillIndex(), "- .cursor/rules/asked.mdc: About releases")
	text, ok := config.Skill(".cursor/rules/asked.mdc")
	assert.True(t, ok)
	assert.Equal(t, []string{"ASKED"}, words(text))
}

func TestCommandsTakeArguments(t *testing.T) {
	l := lay(t, files{
		".cursor/commands/plain.md":        "Review it.",
		".claude/commands/fix.md":          "---\nargument-hint: [issue] [how]\n---\nFix $0 by $ARGUMENTS[1] for $5; \\$0, $HOME. All: $ARGUMENTS",
		".claude/commands/git/sync.md":     "---\narguments: [from, to]\n---\nSync $from to $to.",
		".claude/skills/ship/SKILL.md":     "---\ndisable-model-invocation: true\n---\nRun ${CLAUDE_SKILL_DIR}/go.sh",
		".claude/skills/ship/sub/SKILL.md": "An example.",
		".agents/skills/a/quiet/SKILL.md":  "---\nuser-invocable: false\ndescription: Background\n---\nQuiet",
	}, files{".cursor/commands/plain.md": "Mine.", ".codex/skills/mine/SKILL.md": "My skill", ".codex/skills/mine/ref.md": "", ".codex/auth.json": ""})
	config := l.config()
	for prompt, want := range map[string]string{
		"/plain":                "Review it.",
		" /PLAIN and\nbe kind":  "Review it.\n\nand\nbe kind",
		`/fix #12 "a test" $0`:  `Fix #12 by a test for $5; $0, $HOME. All: #12 "a test" $0`,
		"/git:sync it's":        "Sync it's to .",
		"/quiet":                "/quiet",
		"/usr/bin/env is wrong": "/usr/bin/env is wrong",
		"Use /plain":            "Use /plain",
	} {
		assert.Equal(t, want, config.Expand(prompt), prompt)
	}
	assert.Contains(t, config.Expand("/ship"), "Run "+l.path(".claude/skills/ship")+"/go.sh")
	assert.Regexp(t, "name:\n- quiet: Background\n- mine: My skill$", config.SkillIndex())
	_, ok := config.Skill("ship")
	assert.False(t, ok)
	assert.True(t, config.Readable(filepath.Join(l.home, ".codex/skills/mine/ref.md")))
	assert.False(t, config.Readable(filepath.Join(l.home, ".codex/skills/mine/../../auth.json")))
	assert.Contains(t, l.load().Select("codex", nil).Report.Commands, api.Command{Name: "fix", Hint: "[issue] [how]", Description: "Fix $0 by $ARGUMENTS[1] for $5; \\$0, $HOME. All: $ARGUMENTS"})
}

func TestSizesAreBounded(t *testing.T) {
	many := files{"AGENTS.md": strings.Repeat("a", 100<<10), "CLAUDE.md": strings.Repeat("b", 2<<20), ".cursorrules": "\x00\x01"}
	for i := range 8 {
		many[fmt.Sprintf(".claude/rules/%d.md", i)] = strings.Repeat(fmt.Sprint(i), 60<<10)
	}
	l := lay(t, many, nil)
	assert.Less(t, len(l.config().Instructions()), 270<<10)
	assert.Contains(t, l.config().Instructions(), "These did not fit")
	assert.Regexp(t, "(?s)AGENTS.md: .*64 KiB.*CLAUDE.md: .*1 MiB.*cursorrules: it is not text", strings.Join(l.load().Warnings, "\n"))
}

func TestEveryRootAndItsRepositoryCount(t *testing.T) {
	repo, other := gitrepo.New(t), realFolder(t, files{"AGENTS.md": "OTHER", ".mcp.json": `{"mcpServers": {"s": {"command": "other"}, "t": {"command": "other"}}}`})
	repo.Write("AGENTS.md", "TOP")
	repo.Write("apps/web/AGENTS.md", "WEB")
	repo.Write("apps/web/.mcp.json", `{"mcpServers": {"s": {"command": "web"}}}`)
	repo.Write("apps/api/AGENTS.md", "API")
	found := repoconfig.Load([]api.Checkout{{Root: repo.Path("apps/web"), Path: repo.Path("apps/web")}, {Root: other, Path: other, NotIsolated: true}}, "")
	config := found.Select(repoconfig.Builtin, nil).Config
	assert.Regexp(t, "(?s)TOP.*WEB.*OTHER", config.Instructions())
	assert.NotContains(t, config.Instructions(), "API")
	require.Len(t, config.MCP, 2)
	assert.Equal(t, []string{"web"}, config.MCP[0].Command)
	servers := found.Select("claude", nil).Config.MCP
	require.Len(t, servers, 1, "Claude Code reads only the first root's file")
	assert.Equal(t, []string{other, "other"}, servers[0].Command[3:], "it starts in its own root")
}

func TestCursorignoreAgreesWithGit(t *testing.T) {
	repo := gitrepo.New(t)
	list := "# note\n*.key\n!public.key\n/top\nbuild/\n!build/keep\ndocs/**\n!docs/index.md\na/**/z\n{x,y}\n\\#hash\nspace\\ \ntrail  \n[ab].txt\nsrc/*.gen\n[broken\n"
	repo.Write(".gitignore", list)
	repo.Write(".cursorignore", list)
	config := layout{dir: repo.Dir, main: repo.Dir}.config()
	for _, name := range []string{
		"a.key", "d/e.key", "d/public.key", "top", "d/top", "build/keep", "d/build/f", "e/build", "docs/index.md", "docs/s/t.md", "a/z", "a/b/c/z/f",
		"x", "{x,y}", "#hash", "space ", "space", "trail", "a.txt", "c.txt", "src/a.gen", "src/d/a.gen", "[broken",
	} {
		repo.Write(name, "")
		_, notIgnored := repo.TryGit("check-ignore", "--quiet", "--", name)
		assert.Equal(t, notIgnored == nil, config.Ignored(repo.Path(name), false), name)
	}
	assert.False(t, config.Ignored(filepath.Join(os.TempDir(), "a.key"), false))
}
