package repoconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/proc"
)

const maxServers = 64

var variable = regexp.MustCompile(`\$\{(?:env:)?([\w/]+)(:-[^}]*)?\}`)

func (l *loading) loadServers(p place) {
	names := []string{".cursor/mcp.json", ".mcp.json"}
	if p.personal() {
		names[1] = ".claude.json"
	}
	for _, name := range names {
		if from, ok := p.first(name); ok {
			l.readServers(from)
		}
	}
}

func (l *loading) readServers(from Origin) {
	file := l.object(from)
	entries := field[map[string]any](l, from, file, "mcpServers")
	if _, known := file["mcpServers"]; !known && len(file) > 0 && !from.Personal() {
		l.warn(from, `it has no "mcpServers" key, so Spinney starts nothing from it.`)
		l.grantOwn(api.PurposeMCP, from, file)
		return
	}
	var lines []string
	var scripts []Script
	for i, name := range slices.Sorted(maps.Keys(entries)) {
		entry, _ := entries[name].(map[string]any)
		reading := serverReading{loading: l, from: from, name: name, entry: entry}
		server, err := reading.server()
		// A harness that reads the file itself may start what Spinney cannot, so every entry is shown.
		server.shown, server.filledIn = showServer(entries[name]), reading.filledIn
		if len(reading.fromFile) > 0 { // a new variable can change what runs, and a new value is only a new key
			server.shown += "\nfrom envFile: " + strings.Join(reading.fromFile, ", ")
			entry["envFile"] = []any{entry["envFile"], reading.fromFile}
		}
		lines, scripts = append(lines, name+": "+server.shown), append(scripts, server.Scripts...)
		switch {
		case entry["disabled"] == true || entry["enabled"] == false:
		case err != nil:
			l.warn(from, "the MCP server %q was left out, because %v.", name, err)
		case i >= maxServers:
			l.warn(from, "it has more than the limit of %d MCP servers, so the rest were left out.", maxServers)
		default:
			l.all.MCP = append(l.all.MCP, server)
		}
	}
	l.grant(api.PurposeMCP, from, lines, entries, scripts)
}

// serverReading is one entry being read. It keeps the first problem.
type serverReading struct {
	*loading
	from  Origin
	name  string
	entry map[string]any
	err   error
	// filledIn holds the secrets that variables gave, and fromFile the names that envFile sets.
	filledIn, fromFile []string
}

func (r *serverReading) server() (MCPServer, error) {
	server := MCPServer{Name: r.name, Source: r.from.Short(), From: r.from, Dir: r.project()}
	kind := strings.ToLower(r.text("type", r.entry["type"]))
	command, address := r.text("command", r.entry["command"]), r.text("url", r.entry["url"])
	switch {
	case command == "" && address == "":
		return server, cmp.Or(r.err, errors.New(`it has neither "command" nor "url"`))
	case command != "" && (address == "" || kind == "" || kind == "stdio"):
		r.local(&server, command)
	case !slices.Contains([]string{"", "http", "streamable-http", "streamablehttp", "streamable_http", "sse"}, kind):
		return server, fmt.Errorf("its type is %q, and Spinney speaks only stdio, http and sse", kind)
	default:
		server.URL, server.Headers, server.SSE = address, r.texts("headers"), kind == "sse"
		if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
			return server, errors.New(`its "url" is not an http or https address`)
		}
		if r.entry["auth"] != nil || r.entry["oauth"] != nil || r.entry["headersHelper"] != nil {
			r.warn(r.from, `Spinney does not sign in to the MCP server %q. If it refuses the connection, put a token in "headers".`, r.name)
		}
	}
	return server, r.err
}

func (r *serverReading) local(server *MCPServer, command string) {
	arguments, ok := r.entry["args"].([]any)
	if !ok && r.entry["args"] != nil {
		r.fail(`its "args" is not a list`)
	}
	if dir := r.text("cwd", r.entry["cwd"]); dir != "" {
		server.Dir = r.path(dir, server.Dir)
	}
	server.Command = []string{command}
	// Cursor also takes a whole line as the command.
	if _, err := os.Stat(r.path(command, server.Dir)); err != nil {
		server.Command = splitArguments(command)
	}
	if len(server.Command) == 0 {
		r.fail(`its "command" is blank`)
		return
	}
	for _, argument := range arguments {
		server.Command = append(server.Command, r.text("args", argument))
	}
	if strings.ContainsAny(server.Command[0], `/\`) {
		server.Command[0] = r.path(server.Command[0], server.Dir)
	}
	server.Env = r.envFile()
	r.fromFile = slices.Sorted(maps.Keys(server.Env))
	maps.Copy(server.Env, r.texts("env"))
	server.Scripts = r.scriptsOfWords(r.from, server.Dir, server.Command, false)
}

// project is the folder that ${workspaceFolder} stands for. For the user's own file it is the working directory.
func (r *serverReading) project() string {
	return cmp.Or(r.from.Dir, r.workingDir)
}

func (r *serverReading) path(name, dir string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(r.home, rest)
	} else if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func (r *serverReading) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// text fills in the variables of both files' styles. People write ports and flags without quotes, so those count as text.
func (r *serverReading) text(key string, value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		if strings.ContainsRune(value, 0) {
			r.fail("its %q holds a null character", key)
		}
		return variable.ReplaceAllStringFunc(value, r.lookUp)
	case float64, bool:
		return compact(value)
	default:
		r.fail("its %q needs text in double quotes", key)
		return ""
	}
}

func (r *serverReading) lookUp(reference string) string {
	match := variable.FindStringSubmatch(reference)
	switch match[1] {
	case "workspaceFolder", "CLAUDE_PROJECT_DIR":
		return r.project()
	case "workspaceFolderBasename":
		return filepath.Base(cmp.Or(r.from.Main, r.project()))
	case "userHome":
		return r.home
	case "pathSeparator", "/":
		return string(filepath.Separator)
	}
	value, set := os.LookupEnv(match[1])
	if proc.IsOwnToken(match[1]) { // such as the forge's token that a host was sent
		value, set = "", false
	}
	if namesSecret.MatchString(match[1]) {
		r.filledIn = append(r.filledIn, value)
	}
	if fallback, has := strings.CutPrefix(match[2], ":-"); has {
		return cmp.Or(value, fallback)
	} else if !set {
		r.warn(r.from, "the MCP server %q uses the variable %s, which is not set. Set it, and restart Spinney's daemon.", r.name, match[1])
		return reference
	}
	return value
}

func (r *serverReading) texts(key string) map[string]string {
	values, ok := r.entry[key].(map[string]any)
	if !ok && r.entry[key] != nil {
		r.fail("its %q is not an object in { }", key)
	}
	texts := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		texts[name] = r.text(key, values[name])
	}
	return texts
}

// envFile prefers the main checkout's copy, since such a file is seldom in git, and the agent's own is not the user's word.
func (r *serverReading) envFile() map[string]string {
	env, name := map[string]string{}, r.text("envFile", r.entry["envFile"])
	if name == "" {
		return env
	}
	file := r.path(name, r.project())
	if relative, ok := lexical.Below(r.from.Dir, file); ok {
		if _, err := os.Stat(filepath.Join(r.from.Main, relative)); err == nil {
			file = filepath.Join(r.from.Main, relative)
		}
	}
	text, err := r.readText(Origin{}, file) // it goes to the server that the user approved, and never into a prompt
	if err != nil {
		r.fail("its envFile %s cannot be read: %v", file, err)
	}
	for line := range strings.Lines(text) {
		name, value, ok := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if value = strings.TrimSpace(value); unquote(value) == value {
			value = trailingComment.ReplaceAllString(value, "")
		}
		if ok && name != "" && !strings.HasPrefix(name, "#") {
			env[strings.TrimSpace(name)] = unquote(value)
		}
	}
	return env
}

// showServer lays out an entry as its file has it, with variables by name and without secrets.
func showServer(value any) string {
	entry, ok := value.(map[string]any)
	if !ok {
		return show("", value)
	}
	rest := maps.Clone(entry)
	var words []string
	for _, key := range []string{"command", "url"} {
		if text, ok := rest[key].(string); ok {
			words = append(words, text)
			delete(rest, key)
		}
	}
	if arguments, ok := rest["args"].([]any); ok {
		for _, argument := range arguments {
			if text, ok := argument.(string); ok && !strings.ContainsAny(text, " \t\n") {
				words = append(words, text)
			} else {
				words = append(words, compact(argument))
			}
		}
		delete(rest, "args")
	}
	return strings.Join(append([]string{redact(strings.Join(words, " "))}, flatten("", rest)...), "\n")
}
