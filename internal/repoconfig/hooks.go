package repoconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	cursorHooks = ".cursor/hooks.json"
	maxHooks    = 200

	cursorLoopLimit, claudeLoopLimit = 5, 8
)

// Hook is one command hook.
type Hook struct {
	// Event is spelled as in the hook's format. Claude says that this is Claude Code's, and not Cursor's.
	Event  string
	Claude bool
	// Command is a line for a shell, unless Direct is set, when it is a program and Args its arguments.
	Command string
	Args    []string
	Direct  bool
	Matcher string
	// If is a pattern in the form of api.Rule that a tool call must match.
	If string
	// Timeout is 0 for the event's default.
	Timeout           time.Duration
	FailClosed, Async bool
	// LoopLimit is how many times running a stop hook may send the agent back to work. It is negative for no limit.
	LoopLimit int
	// Dir is where it runs. It is empty for the working directory.
	Dir     string
	Scripts []Script
	From    Origin

	// unusable says why Spinney cannot run it under any harness.
	unusable string
}

// reach says under which harnesses Spinney can run an event's hooks.
type reach int

const (
	everyHarness reach = iota + 1
	whenAsked          // under another harness, only for the calls that it asks permission for
	afterwards         // under another harness, once it has reported the call
	builtinOnly
)

var (
	cursorEvents = map[string]reach{
		"sessionStart": everyHarness, "sessionEnd": everyHarness, "beforeSubmitPrompt": everyHarness, "stop": everyHarness,
		"afterAgentResponse": everyHarness, "afterAgentThought": everyHarness, "subagentStart": everyHarness, "subagentStop": everyHarness,
		"preToolUse": whenAsked, "beforeShellExecution": whenAsked, "beforeMCPExecution": whenAsked,
		"postToolUse": afterwards, "postToolUseFailure": afterwards, "afterShellExecution": afterwards, "afterMCPExecution": afterwards, "afterFileEdit": afterwards,
		"beforeReadFile": builtinOnly, "preCompact": builtinOnly,
	}
	claudeEvents = map[string]reach{
		"SessionStart": everyHarness, "SessionEnd": everyHarness, "UserPromptSubmit": everyHarness, "Stop": everyHarness,
		"SubagentStart": everyHarness, "SubagentStop": everyHarness,
		"PreToolUse": whenAsked, "PostToolUse": afterwards, "PostToolUseFailure": afterwards, "PreCompact": builtinOnly,
	}
)

func (h Hook) reach() reach {
	if h.Claude {
		return claudeEvents[h.Event]
	}
	return cursorEvents[h.Event]
}

func (h Hook) line() string {
	return redact(strings.Join(append([]string{h.Command}, h.Args...), " "))
}

// String names the hook in a message.
func (h Hook) String() string {
	line, _, _ := strings.Cut(h.line(), "\n")
	return fmt.Sprintf("%s hook `%s` in %s", h.Event, api.Clip(line, 120), h.From.Short())
}

func (l *loading) loadHooks(p place) {
	for _, name := range []string{cursorHooks, claudeLocalSettings, claudeSettings} {
		if p.personal() && name == claudeLocalSettings {
			continue
		}
		// An agent that empties its worktree's file is left with the main checkout's.
		for _, from := range p.find(name) {
			if l.readHooks(from) {
				break
			}
		}
	}
}

// hookReading is one file's hooks being read.
type hookReading struct {
	*loading
	from    Origin
	lines   []string
	scripts []Script
}

func (l *loading) readHooks(from Origin) (found bool) {
	file, r, before := l.object(from), hookReading{loading: l, from: from}, len(l.all.Hooks)
	events := field[map[string]any](l, from, file, "hooks")
	for _, event := range slices.Sorted(maps.Keys(events)) {
		for _, value := range field[[]any](l, from, events, event) {
			entry, _ := value.(map[string]any)
			handlers, grouped := entry["hooks"].([]any)
			if !grouped {
				handlers = []any{value}
			}
			for _, handler := range handlers {
				r.add(event, entry["matcher"], handler)
			}
		}
	}
	l.grant(api.PurposeHooks, from, r.lines, events, r.scripts)
	if file["disableAllHooks"] == true && from.Name != cursorHooks {
		l.all.Hooks = l.all.Hooks[:before]
	}
	return len(l.all.Hooks) > before
}

func (r *hookReading) add(event string, matcher, handler any) {
	entry, _ := handler.(map[string]any)
	h, err := r.hook(event, matcher, entry)
	line := event
	if h.Matcher != "" {
		line += " (" + h.Matcher + ")"
	}
	if h.Command != "" && err == nil {
		r.lines = append(r.lines, line+": "+h.line())
	} else { // a harness that reads the file itself may run what Spinney cannot
		r.lines = append(r.lines, line+": "+strings.Join(flatten("", handler), "\n"))
	}
	r.scripts = append(r.scripts, h.Scripts...)
	switch {
	case err != nil:
		r.warn(r.from, "a %s hook was left out, because %v.", event, err)
	case len(r.all.Hooks) >= maxHooks:
		r.warn(r.from, "there are more than the limit of %d hooks, so the rest were left out.", maxHooks)
	default:
		r.all.Hooks = append(r.all.Hooks, h)
	}
}

func (r *hookReading) hook(event string, matcher any, entry map[string]any) (Hook, error) {
	h := Hook{Event: event, Claude: r.from.Name != cursorHooks, From: r.from, Dir: r.from.Dir, LoopLimit: cursorLoopLimit}
	if h.Claude {
		h.LoopLimit = claudeLoopLimit
	} else if r.from.Personal() {
		h.Dir = filepath.Dir(r.from.Path)
	}
	var ok bool
	if h.Matcher, ok = matcher.(string); !ok && matcher != nil {
		return h, errors.New(`its "matcher" is not text`)
	}
	if h.reach() == 0 {
		h.unusable = "Spinney has no such event."
	}
	if kind, _ := entry["type"].(string); cmp.Or(kind, "command") != "command" {
		h.unusable = fmt.Sprintf("Spinney runs only command hooks, and this is a %s hook.", kind)
		return h, nil
	}
	if h.Command, _ = entry["command"].(string); strings.TrimSpace(h.Command) == "" || strings.ContainsRune(h.Command, 0) {
		return h, errors.New(`it has no "command" in double quotes`)
	}
	// People put numbers and true in quotes.
	if seconds, err := strconv.ParseFloat(fmt.Sprint(entry["timeout"]), 64); err == nil && seconds > 0 {
		h.Timeout = time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
	} else if entry["timeout"] != nil {
		r.warn(r.from, `the "timeout" of a %s hook is not a number of seconds, so it has the default.`, event)
	}
	h.FailClosed, h.Async = fmt.Sprint(entry["failClosed"]) == "true", fmt.Sprint(entry["async"]) == "true"
	if limit, set := entry["loop_limit"]; set && limit == nil {
		h.LoopLimit = -1
	} else if number, ok := limit.(float64); ok {
		h.LoopLimit = int(min(max(number, 0), 1e6))
	}
	if condition, ok := entry["if"].(string); ok {
		if h.If, _ = fromClaude(condition, r.from); h.If == "" {
			h.unusable = fmt.Sprintf("Its condition %s is about no tool of Spinney's.", condition)
		}
	}
	var arguments []any
	if arguments, h.Direct = entry["args"].([]any); !h.Direct {
		h.Scripts = r.scriptsOfLine(r.from, r.from.Dir, h.Command)
		return h, nil
	}
	for _, argument := range arguments {
		text, ok := argument.(string)
		if !ok {
			return h, errors.New(`its "args" holds something that is not text`)
		}
		h.Args = append(h.Args, text)
	}
	h.Scripts = r.scriptsOfWords(r.from, r.from.Dir, h.Words(r.from.Dir), true)
	return h, nil
}

// Words returns a direct hook's program and arguments, with the project's folder filled in.
func (h Hook) Words(project string) []string {
	words := append([]string{h.Command}, h.Args...)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "${CLAUDE_PROJECT_DIR}", project)
	}
	return words
}
