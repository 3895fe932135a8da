package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dlclark/regexp2"
	"mvdan.cc/sh/v3/syntax"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

const matchTimeout = 250 * time.Millisecond

var (
	exactNames = regexp.MustCompile(`^[\w ,|-]+$`)
	// wrappers are the shells and other programs that may run any command.
	wrappers = strings.Fields(`sh bash zsh dash ksh ash fish csh tcsh nu cmd powershell pwsh busybox eval source . trap builtin command exec
		env nohup time nice ionice stdbuf timeout setsid flock chrt taskset caffeinate watch xargs parallel script strace ltrace
		sudo doas su runuser pkexec chroot unshare nsenter ssh`)
	// launch starts a command that has another among its arguments.
	launch = regexp.MustCompile(`^(find|fd|npx|bunx|pnpx|uvx|\S+ (exec|run|dlx|x)) `)
)

func (r *Runner) matches(h repoconfig.Hook, e event) bool {
	if e.call != nil && (r.inAnotherRoot(h, e.call.Path) || !meets(h.If, r.project(h), *e.call)) {
		return false
	}
	if h.Matcher == "" || h.Matcher == "*" || len(e.subjects) == 0 {
		return true
	}
	if h.Claude && exactNames.MatchString(h.Matcher) {
		names := strings.FieldsFunc(h.Matcher, func(char rune) bool { return char == '|' || char == ',' })
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(e.subjects, strings.TrimSpace(name)) })
	}
	expression, err := regexp2.Compile(h.Matcher, regexp2.ECMAScript)
	if err != nil {
		r.notify(api.LevelWarning, fmt.Sprintf("The matcher of the %s is not a valid regular expression: %v.", h, err))
		return h.FailClosed
	}
	expression.MatchTimeout = matchTimeout
	return slices.ContainsFunc(e.subjects, func(subject string) bool {
		matched, err := expression.MatchString(subject)
		if err != nil { // a command that is slow to match must not slip past the hook
			r.notify(api.LevelWarning, fmt.Sprintf("The matcher of the %s took too long, so it counted as a match.", h))
		}
		return matched || err != nil
	})
}

// inAnotherRoot keeps one root's hooks, such as its formatter, off the files of the others.
func (r *Runner) inAnotherRoot(h repoconfig.Hook, path string) bool {
	holds := func(dir string) bool { return lexical.Within(dir, path) }
	return path != "" && !h.From.Personal() && !holds(h.From.Dir) && slices.ContainsFunc(r.opts.Dirs, holds)
}

// meets reports whether a call fits a condition in the form of api.Rule. In doubt it does, so that the hook gets to judge.
func meets(condition, project string, call Call) bool {
	tool, pattern, _ := strings.Cut(strings.TrimSuffix(condition, ")"), "(")
	tools := map[string][]Tool{"Shell": {Shell}, "Read": {Read, Search, List}, "Write": {Write, Edit, Delete}, "WebFetch": {Fetch}, "Mcp": {MCP}}
	switch {
	case condition == "":
		return true
	case !slices.Contains(tools[tool], call.Tool):
		return false
	case pattern == "" || call.Tool == Fetch:
		return true
	case call.Tool == MCP:
		return wildcard(pattern, call.Server+":"+call.Name)
	case call.Tool == Shell:
		return runs(pattern, call.Command)
	}
	path, _ := lexical.Below(project, call.Path)
	if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
		home, _ := os.UserHomeDir() // without one, nothing is in it
		pattern = filepath.ToSlash(home) + "/" + rest
	}
	if strings.HasPrefix(pattern, "/") || filepath.IsAbs(pattern) {
		path = filepath.ToSlash(call.Path)
	} else if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	matched, err := doublestar.Match(strings.TrimPrefix(pattern, "./"), path)
	return matched || err != nil
}

// runs reports whether any command in a line fits a pattern.
func runs(pattern, line string) (found bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return true
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if command, ok := node.(*syntax.CallExpr); ok && len(command.Args) > 0 {
			var words []string
			for _, word := range command.Args {
				words = append(words, strings.Trim(line[word.Pos().Offset():word.End().Offset()], `"'`))
			}
			found = found || command.Args[0].Lit() == "" || mayRun(pattern, words)
		}
		return !found
	})
	return found
}

// mayRun reports whether a command fits a pattern, or could start one that does.
func mayRun(pattern string, words []string) bool {
	program := strings.TrimSuffix(words[0][strings.LastIndexAny(words[0], `/\`)+1:], ".exe")
	plain := strings.Join(append([]string{program}, words[1:]...), " ")
	return slices.Contains(wrappers, program) || wildcard(pattern, strings.Join(words, " ")) || wildcard(pattern, plain) ||
		launch.MatchString(plain) && wildcard("* "+pattern, plain)
}

func wildcard(pattern, text string) bool {
	expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
	if prefix, ok := strings.CutSuffix(expression, " .*"); ok {
		expression = prefix + "( .*)?"
	}
	matched, _ := regexp.MatchString("(?s)^"+expression+"$", text) // it was quoted
	return matched
}
