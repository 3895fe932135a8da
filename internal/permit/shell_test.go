package permit

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// judgeWith makes a checkout, and takes rules such as "allow Shell(ls *)".
func judgeWith(t *testing.T, permissions api.Permissions, rules ...string) Judge {
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	dir := filepath.Join(top, "app")
	for _, name := range []string{"app/.git/config", "app/src/a.go", "app/.env", "app/keys/id", "elsewhere/a"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(top, name), nil, 0o600))
	}
	require.NoError(t, os.Symlink(filepath.Join(top, "elsewhere"), filepath.Join(dir, "out")))
	require.NoError(t, os.Symlink(".env", filepath.Join(dir, "alias")))
	var own []api.Rule
	for _, text := range rules {
		effect, pattern, _ := strings.Cut(strings.ReplaceAll(text, "TOP", top), " ")
		own = append(own, api.Rule{Effect: api.Effect(effect), Pattern: pattern})
	}
	return Judge{Permissions: permissions, Dirs: []string{dir}, Rules: Compile(own, nil)}
}

func (j Judge) run(line string) api.Approval {
	return j.Decide(harness.ToolCall{Tool: api.Tool{Kind: api.ToolExecute, Command: line}})
}

func expectLines(t *testing.T, j Judge, want api.Decision, lines ...string) {
	t.Helper()
	for _, line := range lines {
		got := j.run(line)
		assert.Equal(t, want, got.Decision, "%s\n%+v", line, got)
	}
}

func TestAllowRulesMustCoverEveryPart(t *testing.T) {
	j := judgeWith(t, api.PermissionsEdits, "allow Shell(npm test *)", "allow Shell(git commit *)", "allow Shell(ls *)", "allow Shell(make)",
		"allow Shell(go test *)", "allow Shell(find *)", "allow Shell(xargs *)", "allow Shell(DEBUG=1 npm start *)", `allow Shell(echo "a b")`)
	expectLines(t, j, api.DecisionApproved,
		"npm test", "npm  test -- 'a b'", `n\pm "test"`, "make", "ls *.go", `echo a\ b`, "npm test && ls | ls; (make) || { ls; } &",
		"npm test # && rm x", "npm test \\\n  -x", "npm test > log.txt 2>&1 < src/a.go", "npm test &>/dev/null", "ls 'a; rm x' '$(rm x)'",
		"cd src && npm test > ../log.txt", "cd src && cd .. && make", "set -euo pipefail; make || true", "if make; then ls; fi", "for n in 1 2; do make; done",
		"CI=1 npm test", "DEBUG=1 npm start", "env DEBUG=1 npm start", "timeout -k 5 10s nice -n 5 npm test", "time make",
		"/bin/bash -lc 'npm test && ls'", `sh -c "bash -c 'make'"`, "find . -name x",
		"git commit -m \"$(cat <<'EOF'\nFix `it` $(now)\nEOF\n)\"",
	)
	expectLines(t, j, api.DecisionOpen,
		"", "# nothing", "cd src", "true", "npm testx", "lsof", "make clean", "echo a b", "./npm test", "'npm test'",
		"npm test; rm x", "npm test && rm x", "npm test | sh", "npm test & rm x", "npm test\nrm x", "(rm x); make", "if make; then rm x; fi",
		"npm test $(rm x)", "npm test `ls`", "npm test <(ls)", "npm test $X", "npm test {a,b}", `npm test $'\x41'`, "ls @($(rm x))", "$X test",
		"npm test > ../x", "npm test > out/x", "npm test >> ~/.profile", "npm test > .git/config", "npm test >& ../x", "npm test > .cursor/cli.json",
		"npm test < ../elsewhere/a", "npm test > $X", "npm test > o*/a", "npm test > /dev/tcp/localhost/1", "ls <<EOF\n$(rm x)\nEOF", "ls <<< $X", "ls {PATH}>x",
		"cd .. && make", "cd out && make", "cd && make", "cd $X; make", "cd src; make > ../x", "(cd src); make > ../x", "cd src || make > ../x",
		"cd src && while make > a; do cd ..; done", "cd .git && make > config",
		"PATH=. make", "PATH=.; make", "export PATH=.; make", "env LD_PRELOAD=x make", "BASH_ENV=x bash -c make", "for PATH in .; do make; done",
		"DEBUG='1 npm start' rm x", "make() { ls; }; make", "((PATH=1)); make", "[[ $X ]] && make",
		"sudo make", "env -C .. make", "./env make", "./bash -c make", "bash -c make x", "bash -c \"$X\"", "eval make", "ls | xargs ls",
		"find . -exec ls {} ';'", "find . -delete", "find *", "go test -exec 'rm x'", "make 'unclosed", "make\rrm", "ls "+strings.Repeat("a", maxLineBytes), strings.Repeat("ls;", maxParts+1),
	)
}

func TestNothingSlipsPastADeny(t *testing.T) {
	j := judgeWith(t, api.PermissionsAuto, "allow Shell", "deny Shell(rm *)", "deny Shell(git push *)", "ask Shell(npm publish)")
	expectLines(t, j, api.DecisionDenied,
		"rm", "rm -rf x", "/bin/rm x", "RM x", `\rm x`, "r'm' x", "rm $X", "ls; rm x", "ls | rm x", "echo $(rm x)", "echo \"`rm x`\"", "cat <(rm x)",
		"echo ${X:-$(rm x)}", "X=$(rm x)", "export X=$(rm x)", "ls > $(rm x)", "cat <<EOF\n$(rm x)\nEOF", "f() { rm x; }", "case a in a) rm x;; esac",
		"while true; do rm x; done", "[[ $(rm x) ]]", "! rm x", "coproc rm x", "X=1 rm x", "env -i -u A rm x", "sudo -u me rm x", "timeout 5 nohup rm x", "command -p rm x",
		"ls | xargs -n 1 rm", "find . -exec rm {} +", "bash -lc 'ls && rm x'", "bash -o errexit -c 'rm x'", "sudo sh -c 'rm x'", "ls | xargs sh -c 'rm x'",
		"eval 'rm x'", "trap 'rm x' EXIT", "env -S 'rm x'", "env --split-string='rm x'", "sh <<'EOF'\nrm x\nEOF", "uv run rm x", "git -C src -c a=b push origin", "npm publish; rm x",
	)
	expectLines(t, j, api.DecisionOpen,
		"npm publish", "$X", "$X -rf a", "${R}m x", "git $X", "git $EMPTY push", "git pu?h", "/bin/r? x", "{rm,x}", `$'\x72m' x`, "$(echo rm) x", "sudo $X",
		"echo rm x | sh", "sh -c \"$X\"", "eval $X", "source <(echo)", "echo push | xargs git", "fish -c x", "rm 'unclosed",
	)
	expectLines(t, j, api.DecisionApproved,
		"rmdir x", "echo rm x", "git commit -m 'git push'", "git log $X", "echo $HOME > ../x", "ls | xargs grep $X", "sh script.sh", "find . -name rm", "npm publish --dry-run",
	)
	expectLines(t, judgeWith(t, api.PermissionsAuto), api.DecisionApproved, "$X", "rm 'unclosed", "")
	expectLines(t, judgeWith(t, api.PermissionsEdits, "allow Shell"), api.DecisionOpen, "$X", "ls 'unclosed")
}

func TestPathRulesHoldForCommands(t *testing.T) {
	j := judgeWith(t, api.PermissionsAuto, "deny Read(.env)", "deny Write(keys/id)")
	expectLines(t, j, api.DecisionDenied,
		"cat .env", "cat alias", "cat *", "cat .e*", "wc < .env", "cd src && grep a ../.env", "cp .env x", "source .env", "echo > keys/id", "rm -r keys", "sed -i s/a/b/ keys/id", "cp x keys/id",
		"cp x/id keys/", "cp -f x/id keys", "cp -t keys x/id", "cp -r x/keys .", "mv x/id keys", "install -m 600 id keys", "cp x/id keys -S .old")
	expectLines(t, j, api.DecisionOpen, "cat $X", "echo > $X", "cd $X; cat a", "ls | xargs cat")
	expectLines(t, j, api.DecisionApproved, "cat keys/id", "echo .env >> .gitignore", "cp example .env", "cat src/*", "echo $X", "cp x keys/", "mv x .", "cp -p keys/id x")
}

func TestAReadOnlyAgentRunsOnlyWhatLooksAndOnlyConfined(t *testing.T) {
	j := judgeWith(t, api.PermissionsReadOnly, "allow Shell", "allow Write", "deny Read(.env)")
	expectLines(t, j, api.DecisionDenied, "ls", "cd src", "< src/a.go")
	j.Confined = true
	expectLines(t, j, api.DecisionApproved, "ls ..", "cd src && git --no-pager log -3 | head -1", "grep -rn a src 2>/dev/null", "bash -c 'find . -name a'")
	expectLines(t, j, api.DecisionDenied,
		"touch x", "ls > x", "git push", "git -c a=b log", "git diff --output=x", "find . -delete", "rg --pre x a", "ls $X", "./ls", "PAGER=x git log", "cat .env", "X=1", "cat < /dev/tcp/localhost/1")
	j.Permissions, j.Mode = api.PermissionsEdits, api.ModePlan
	expectLines(t, j, api.DecisionApproved, "cat src/a.go")
	expectLines(t, j, api.DecisionOpen, "cat ../elsewhere/a", "cat o*/a", "cd && ls")
	j.Ignored = func(path string, _ bool) bool { return filepath.Base(path) == "id" }
	expectLines(t, j, api.DecisionDenied, "make", "cat keys/*")
}

func TestSuggestedRulesAreNarrowAndEnough(t *testing.T) {
	for line, want := range map[string]string{
		"npm test -- a && git status -s":  "Shell(npm test *) Shell(git status *)",
		"bash -lc 'cd src && npm run ci'": "Shell(npm run ci)",
		"npm run deploy -- --dry-run":     "Shell(npm run deploy -- --dry-run)",
		"npm run build:deploy -- -n":      "Shell(npm run build:deploy -- -n)",
		"npm run test:unit -- a":          "Shell(npm run test:unit *)",
		"pytest -q a":                     "Shell(pytest *)",
		"pytest --basetemp=tmp":           "Shell(pytest --basetemp=tmp)",
		"make < /dev/null | grep a":       "Shell(make) Shell(grep *)",
		"cd src && cd .. && rm a":         "Shell(rm a)",
		"timeout 5 go test ./... | tail":  "Shell(go test *) Shell(tail *)",
		"DEBUG=1 cargo test a":            "Shell(DEBUG=1 cargo test *)",
		"git push origin main":            "Shell(git push origin main)",
		"rm -rf build/*":                  `Shell(rm -rf build/\*)`,
		`python3 -c 'print("a b\n")'`:     `Shell(python3 -c "print(\"a b\\n\")")`,
		"npx tsc":                         "Shell(npx tsc)",
		"go test -exec x":                 "Shell(go test -exec x)",
		"make > src/log":                  "Shell(make) Write(./src/**)",
		"make > log":                      "Shell(make) Write(./log)",

		"python3 <<EOF\nx\nEOF": "", "ls | sh": "", "ls | node -": "", "uv run python": "", "sudo make": "", "make $X": "", "ls | xargs rm": "",
		"make > ../x": "", "make > .git/x": "", "make 'a\nb'": "", "make '": "", "eval make": "",
		"psql mydb <<E\nx\nE": "", "sqlite3 a.db < a.sql": "", "python3 -W ignore <<< x": "", "cat a | git apply": "", "{ git apply; } < a": "", "ls | bash -c 'psql mydb'": "",
		"cd build && rm -rf *": "", "cd src; cp a b": "", "cd src && git clean -fdx": "", "cd src && find . -delete": "", "rm -rf .git": "",
	} {
		j := judgeWith(t, api.PermissionsAsk)
		always := j.run(line).Always
		require.Equal(t, want, strings.Join(always, " "), line)
		for _, pattern := range always {
			j.Rules = append(j.Rules, Compile([]api.Rule{{Effect: api.EffectAllow, Pattern: pattern}}, nil)...)
		}
		assert.Equal(t, want != "", j.run(line).Decision == api.DecisionApproved, line)
	}
}

func TestEachPartNamesItsRule(t *testing.T) {
	j := judgeWith(t, api.PermissionsEdits, "allow Shell(ls *)", "ask Shell(make *)")
	got := j.run("bash -lc 'ls -l && make all; touch x > log'")
	assert.Equal(t, []api.CommandPart{
		{Text: "ls -l", Decision: api.DecisionApproved, Reason: "Allowed by your rule Shell(ls *)."},
		{Text: "make all", Decision: api.DecisionOpen, Reason: "Asked because of your rule Shell(make *)."},
		{Text: "touch x", Decision: api.DecisionOpen, Reason: reasonCommand},
		{Text: "> log", Decision: api.DecisionApproved},
	}, got.Parts)
	assert.Empty(t, got.Always, "no allow beats an ask")
	assert.Equal(t, "Allowed by your rule Shell(ls *).", j.run("ls; ls a").Reason)
}

func TestAnyLineCanBeJudged(t *testing.T) {
	pieces := strings.Fields(`ls rm env sh -c eval xargs cd git timeout 5 a=b $X $( ) ( ' " ; && | > < << EOF { } * \ for in do done ~ -`)
	pieces = append(pieces, " ", " ", " ", " ", " ", " ", "\n", "`")
	judges := []Judge{judgeWith(t, api.PermissionsEdits, "allow Shell(ls *)", "deny Shell(rm *)", "deny Read(.env)"), judgeWith(t, api.PermissionsReadOnly)}
	judges[1].Confined = true
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), rapid.SampledFrom([]string{"", " "}).Draw(t, "gap"))
		judges[1].run(line)
		if judges[0].run(line).Decision == api.DecisionApproved {
			assert.Contains(t, strings.NewReplacer(`\`, "", `'`, "", `"`, "").Replace(line), "ls")
		}
	})
}

func TestNoRuleLetsACommandChangeGitOrConfiguration(t *testing.T) {
	j := judgeWith(t, api.PermissionsEdits, "allow Shell")
	for i := range maxGlobbed + 1 {
		require.NoError(t, os.WriteFile(filepath.Join(j.Dirs[0], "keys", strconv.Itoa(i)), nil, 0o600))
	}
	expectLines(t, j, api.DecisionOpen,
		"rm -rf .git", "rm -rf .g*", "rm -rf .", "rm -rf ..", "rm -rf .github", "rm -rf -- -a/../.git", "rm ../elsewhere/.git/config", "rm keys/*",
		"cd src && rm -rf ../.git", "sudo rm -rf .git", "bash -c 'rm -rf .git'", "source x; rm -rf .git", "ls | tee .claude/settings.json",
		"cp x .git/hooks/pre-commit", "cp -t .git/hooks x", "cp --target-directory=.git x", "cp x/.mcp.json .", "cp -r x/. .", "cp -rT x .", "cp x/mcp.json .vscode/",
		"mv .git x", "mkdir b && cp -r .claude b", "mv x/.claude .", "mv x .github", "ln -s .git/hooks h", "ln -s ../x/.claude", "install -m 755 x .git/hooks/a", "sed -i s/a/b/ .git/config",
	)
	expectLines(t, j, api.DecisionApproved,
		"rm -rf src", "rm .gitignore", "rm -r .github/workflows", "mkdir -p .github", "cp src/a.go .", "cp -r src/* ./", "mv src/a.go .", "mv -t . src/a.go",
		"cp -r .claude ../elsewhere", "cp .git/config x", "cat .git/config", "source x; mkdir a", "uv run pip install -e .", "rm ../elsewhere/a",
	)
	expectLines(t, judgeWith(t, api.PermissionsAuto), api.DecisionApproved, "rm -rf .git")
}

func TestAStarDoesNotCoverAnOptionThatWritesElsewhere(t *testing.T) {
	j := judgeWith(t, api.PermissionsEdits, "allow Shell(pytest *)", "allow Shell(uv run *)", "allow Shell(python3 -m *)", "allow Shell(tsc *)", "allow Shell(go test *)")
	expectLines(t, j, api.DecisionOpen,
		"pytest --basetemp=src", "pytest --basetemp src", "pytest -o addopts=--basetemp=src", "uv run pytest --basetemp=src", "python3 -m pytest --basetemp=src",
		"tsc --outDir ..", "go test -coverprofile=.git/config")
	expectLines(t, j, api.DecisionApproved, "pytest -xq --cov -k a", "uv run pytest -m slow", "python3 -m pytest", "tsc --noEmit", "go test -cover")
}
