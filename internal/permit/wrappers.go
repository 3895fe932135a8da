package permit

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// plainWrappers run the rest of their words, and change nothing that matters. Each expression
// matches the options that are understood, with a space after each word.
var plainWrappers = map[string]*regexp.Regexp{
	"builtin": regexp.MustCompile(`^`),
	"command": regexp.MustCompile(`^`),
	"exec":    regexp.MustCompile(`^`),
	"env":     regexp.MustCompile(`^`),
	"nohup":   regexp.MustCompile(`^`),
	"time":    regexp.MustCompile(`^(-p )?`),
	"nice":    regexp.MustCompile(`^(-n ?\d+ )?`),
	"stdbuf":  regexp.MustCompile(`^(-[ioe] ?\w+ )*`),
	"timeout": regexp.MustCompile(`^((--foreground|--preserve-status|-[ks] ?\w+|--(kill-after|signal)=\w+) )*\d[\d.]*[smhd]? `),
}

// launchers run a command that is somewhere among their arguments. A rule allows one only by naming it.
var launchers = strings.Fields(`sudo doas su runuser pkexec xargs parallel find fd watch setsid flock ionice chrt taskset chroot unshare nsenter
	strace ltrace script busybox caffeinate ssh npx bunx pnpx uvx`)

// launchingVerbs make launchers of tools such as uv, bundle and docker.
var launchingVerbs = []string{"exec", "run", "dlx", "x"}

var shells = strings.Fields("sh bash zsh dash ksh ash")

// foreignShells take a line that is not in a POSIX shell's syntax.
var foreignShells = strings.Fields("fish csh tcsh nu cmd powershell pwsh")

var systemFolders = []string{".", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"}

// harmless matches the variables that cannot make a command run something else.
var harmless = regexp.MustCompile(`^(CI|NO_COLOR|FORCE_COLOR|TERM|COLUMNS|LANG|LC_ALL|TZ|NODE_ENV|RUST_BACKTRACE|RUST_LOG|CGO_ENABLED|GOOS|GOARCH|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE)=[\w.:,-]*$`)

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

func (p *part) set(setting word) {
	if !harmless.MatchString(setting.text) {
		p.settings = append(p.settings, setting)
	}
}

// program is the command's name, unless it is a file that only has the name of a system's program.
func (p part) program() string {
	if len(p.command) == 0 {
		return ""
	}
	name := p.command[0].text
	if strings.HasPrefix(name, ".") && name != "." || strings.Contains(name, "..") || !slices.Contains(systemFolders, path.Dir(name)) {
		return name
	}
	return path.Base(name)
}

// baseName is what a program might be, wherever it is and however it is spelt.
func baseName(program string) string {
	return strings.TrimSuffix(strings.ToLower(program[strings.LastIndexAny(program, `/\=`)+1:]), ".exe")
}

// unwrap takes off the plain wrappers, so that rules see the command inside.
func (p *part) unwrap() {
	for len(p.wrapped) < maxShells {
		options := plainWrappers[p.program()]
		if options == nil {
			return
		}
		rest := p.command[1:]
		matched := options.FindStringIndex(join(rest) + " ")
		if matched == nil {
			return
		}
		rest = rest[strings.Count((join(rest) + " ")[:matched[1]], " "):]
		var settings []word
		for p.program() == "env" && len(rest) > 0 && assignment.MatchString(rest[0].text) {
			settings, rest = append(settings, rest[0]), rest[1:]
		}
		if len(rest) == 0 || strings.HasPrefix(rest[0].text, "-") {
			return
		}
		for _, setting := range settings {
			p.set(setting)
		}
		p.wrapped, p.command = append(p.wrapped, p.command), rest
	}
}

// join makes the text that an allow rule is matched against.
func join(words []word) string {
	all := texts(words)
	for i := range all {
		all[i] = strings.ReplaceAll(all[i], " ", innerSpace)
	}
	return strings.Join(all, " ")
}

// launches reports whether a command runs another that is among its words.
func launches(command []word) bool {
	if len(command) < 2 {
		return false
	}
	name := baseName(command[0].text)
	if name == "find" || name == "fd" {
		return escapes(command)
	}
	return slices.Contains(launchers, name) || plainWrappers[name] != nil ||
		(slices.Contains(launchingVerbs, command[1].text) && name != "go" && name != "cargo" && !runsScript(command))
}

var shellOptions = regexp.MustCompile(`^(-[celux]+|--login|--noprofile|--norc)$`)

// run adds a command, and the parts of any shell line that it is given.
func (s *splitter) run(p part, redirects []*syntax.Redirect) {
	if len(p.command) == 0 && len(p.settings) == 0 {
		return
	}
	if !allKnown(slices.Concat(p.settings, p.command)) || (len(p.command) > 0 && p.command[0].globs) {
		p.doubt = doubtRunTime
	}
	if line, ok := p.plainShellLine(); ok {
		p.wrapped, p.command = append(p.wrapped, p.command), nil
		s.parts = append(s.parts, p)
		s.script(line, p.folders)
		return
	}
	at := len(s.parts)
	s.parts = append(s.parts, p)
	for _, command := range p.candidates() {
		name := baseName(command[0].text)
		if name == "xargs" || name == "parallel" || ((name == "find" || name == "fd") && launches(command)) {
			s.parts[at].doubt = doubtRunTime
		}
		for _, line := range linesGivenTo(command, redirects) {
			if !line.known() {
				s.parts = append(s.parts, unknown(p.text, doubtRunTime))
			} else if s.script(line.text, union(p.folders, []string{""})); name == "eval" || name == "trap" || name == "alias" {
				s.parts[at].doubt = doubtRunTime
			}
		}
	}
}

// plainShellLine recognises bash -lc LINE, which does just what LINE does.
func (p part) plainShellLine() (string, bool) {
	if p.doubt != "" || len(p.command) < 3 || !slices.Contains(shells, p.program()) {
		return "", false
	}
	options, line := texts(p.command[1:len(p.command)-1]), p.command[len(p.command)-1]
	plain := !slices.ContainsFunc(options, func(option string) bool { return !shellOptions.MatchString(option) })
	return line.text, plain && !line.globs && slices.ContainsFunc(options, isLineOption)
}

func isLineOption(option string) bool {
	return strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--") && strings.Contains(option, "c")
}

// linesGivenTo returns the shell lines that a command would run.
func linesGivenTo(command []word, redirects []*syntax.Redirect) []word {
	name, arguments := baseName(command[0].text), command[1:]
	operands := slices.DeleteFunc(slices.Clone(arguments), func(w word) bool { return strings.HasPrefix(w.text, "-") })
	switch {
	case slices.Contains(foreignShells, name):
		return []word{{text: hole}}
	case name == "eval" && len(arguments) > 0:
		return []word{{text: strings.Join(texts(arguments), " ")}}
	case name == "trap" && len(operands) > 1:
		return operands[:1]
	case name == "alias":
		for i := range operands {
			_, operands[i].text, _ = strings.Cut(operands[i].text, "=")
		}
		return operands
	case slices.Contains([]string{"su", "runuser", "watch", "flock", "script", "ssh", "env", "parallel"}, name):
		return slices.DeleteFunc(operands, func(w word) bool { return !strings.Contains(w.text, " ") })
	case name == "source" || name == ".":
		return slices.DeleteFunc(operands, func(w word) bool { return w.known() && !strings.HasPrefix(w.text, "/dev/") })
	case !slices.Contains(shells, name) || slices.Equal(texts(arguments), []string{"--version"}):
		return nil
	case slices.ContainsFunc(texts(arguments), isLineOption) || !allKnown(arguments):
		return operands
	case len(operands) > 0 && !slices.Contains(texts(arguments), "-s") && !strings.HasPrefix(operands[0].text, "/dev/") && !strings.HasSuffix(arguments[0].text, "o"):
		return nil // a script's file
	case len(redirects) == 1 && (redirects[0].Op == syntax.Hdoc || redirects[0].Op == syntax.DashHdoc):
		return []word{readDocument(redirects[0])}
	default: // whatever comes in
		return []word{{text: hole}}
	}
}

// maxLauncherWords bounds how far into a launcher's words its command is looked for.
const maxLauncherWords = 40

// candidates returns each run of the command's words that might be run as a command. It errs towards
// too many, so that a launcher's options need not be understood.
func (p part) candidates() [][]word {
	if len(p.command) == 0 {
		return nil
	}
	all := [][]word{p.command}
	if !launches(p.command) {
		return all
	}
	command := slices.Clone(p.command)
	for i, w := range command {
		command[i].text = strings.ReplaceAll(w.text, "{}", hole)
	}
	if slices.ContainsFunc(command, func(w word) bool { return baseName(w.text) == "xargs" || baseName(w.text) == "parallel" }) {
		command = append(command, word{text: hole})
	}
	for i := 1; i < len(p.command); i++ {
		if i > maxLauncherWords {
			return append(all, []word{{text: hole}})
		}
		// After the command has begun, a name that is not known is one of its arguments.
		if w := command[i]; (w.known() && !w.globs) || !slices.ContainsFunc(command[1:i], isKnownProgram) {
			all = append(all, command[i:])
		}
	}
	return all
}

func isKnownProgram(w word) bool {
	name := baseName(w.text)
	return slices.Contains(readers, name) || slices.Contains(writers, name) || slices.Contains(inspectors, name) || families[name] != nil
}
