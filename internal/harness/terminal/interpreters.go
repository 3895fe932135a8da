package terminal

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	interpreter = regexp.MustCompile(`^(\$\{?SHELL\}?|(ba|da|z|k|c|tc|fi|xon)?sh|nu|elvish|pwsh|powershell|cmd|i?python[\d.]*|node|deno|irb|iex)(\.exe)?$`)
	// console takes code whatever its arguments are.
	console = regexp.MustCompile(`^(ssh|psql|mysql|sqlite3|redis-cli|mongosh)(\.exe)?$`)
)

// RunsMessages reports whether a message would be run as code. command is the harness's own, if it has
// one, and program is what harness.Interactive last said. It knows the common shells and consoles by name.
func RunsMessages(command []string, program string) bool {
	if len(command) > 0 {
		return readsCode(command)
	}
	commands := strings.FieldsFunc(program, func(c rune) bool { return strings.ContainsRune(";&|()\n", c) })
	return program == "" || slices.ContainsFunc(commands, func(each string) bool { return readsCode(strings.Fields(each)) })
}

// readsCode looks for an interpreter that is given no script, also behind such commands as exec, env and docker.
func readsCode(words []string) bool {
	name := func(word string) string { return filepath.Base(strings.Trim(word, `"'`)) }
	last := ""
	for _, word := range words {
		if !strings.HasPrefix(word, "-") && word != placeholder {
			last = word
		}
	}
	wraps := len(words) > 0 && (strings.Contains(words[0], "=") || slices.Contains([]string{"exec", "env", "sudo", "docker", "podman", "kubectl", "uv", "poetry"}, name(words[0])))
	return len(words) > 0 && (console.MatchString(name(words[0])) || (wraps || last == words[0]) && interpreter.MatchString(name(last)))
}
