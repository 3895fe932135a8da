package repoconfig

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

const (
	maxScripts = 32
	// maxValueBytes keeps a line that doubles a variable again and again from filling the memory.
	maxValueBytes = 4096
)

var (
	// launcher is a word that comes before the script in a command.
	launcher   = regexp.MustCompile(`^(\.|source|(ba|z|da|k)?sh|node|deno|bun|bunx|tsx|ts-node|npx|pnpm|python[\d.]*|uv|uvx|poetry|pipenv|ruby|perl|php|pwsh|powershell|go|env|exec|command|timeout|nohup|run|\d+s?)(\.exe)?$`)
	wrapper    = regexp.MustCompile(`^(env|exec|command|nohup|\d+s?|\w+=.*)$`)
	isCode     = endsIn(".sh", ".bash", ".zsh", ".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".rb", ".pl", ".php", ".ps1", ".cmd", ".bat", ".go")
	shell      = regexp.MustCompile(`(^|/)(ba|z|da|k)?sh$`)
	lineOption = regexp.MustCompile(`^-[a-z]*c$`)
	// folderOption moves a launcher to another folder, and fileOption has it load a file before the script.
	folderOption = regexp.MustCompile(`^(-C|--(directory|dir|cwd|chdir))$`)
	fileOption   = regexp.MustCompile(`^(-r|--(require|import|preload|(experimental-)?loader|config|env-file(-if-exists)?))$`)
	// Installed dependencies are like programs on the PATH, and differ from one worktree to the next.
	dependency = regexp.MustCompile(`(^|/)(node_modules|\.?venv)/`)
	pathLike   = regexp.MustCompile(`[\w./-]+`)
	importLine = regexp.MustCompile(`\b(import|from|require|require_relative)\b`)
)

// scriptSearch finds the files of a repository that one command runs, so that approval covers them too.
type scriptSearch struct {
	*reader
	from Origin
	// borrow lets the main checkout's copy stand in for a script that the worktree lacks.
	borrow bool
	found  []Script
	// variables holds what the line has assigned so far.
	variables map[string]string
}

// scriptsOfLine searches a line for a shell.
func (r *reader) scriptsOfLine(from Origin, dir, line string) []Script {
	s := scriptSearch{reader: r, from: from, borrow: true, variables: projectVariables(from)}
	if !from.Personal() {
		s.line(dir, line, true)
	}
	return s.found
}

func projectVariables(from Origin) map[string]string {
	return map[string]string{"CLAUDE_PROJECT_DIR": from.Dir, "CURSOR_PROJECT_DIR": from.Dir, "GEMINI_PROJECT_DIR": from.Dir, "QWEN_PROJECT_DIR": from.Dir}
}

// scriptsOfWords searches a program and its arguments.
func (r *reader) scriptsOfWords(from Origin, dir string, words []string, borrow bool) []Script {
	s := scriptSearch{reader: r, from: from, borrow: borrow, variables: projectVariables(from)}
	if !from.Personal() {
		s.command(dir, words, func(i int) Span { return Span{i, i + 1} })
	}
	return s.found
}

func (s *scriptSearch) line(dir, line string, outermost bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil { // another shell's syntax, in which the plain words are the best guess
		s.command(dir, splitArguments(line), nil)
		return
	}
	settings := &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			if name == "PWD" {
				return dir
			}
			return s.variables[name]
		}),
		CmdSubst: func(out io.Writer, inner *syntax.CmdSubst) error {
			if text := line[inner.Pos().Offset():inner.End().Offset()]; !strings.Contains(text, "--show-toplevel") && text != "$(pwd)" {
				return errors.ErrUnsupported
			}
			_, err := io.WriteString(out, s.from.Dir)
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", errors.ErrUnsupported },
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		for _, assignment := range assignmentsOf(node) {
			if assignment.Name != nil && assignment.Value != nil && !assignment.Append {
				s.variables[assignment.Name.Value] = api.Clip(literal(settings, assignment.Value), maxValueBytes)
			}
		}
		command, ok := node.(*syntax.CallExpr)
		if !ok {
			return true
		}
		words := make([]string, len(command.Args))
		for i, word := range command.Args {
			words[i] = literal(settings, word)
		}
		switch {
		case len(words) == 2 && words[0] == "cd":
			dir = lexical.Absolute(dir, words[1])
		case outermost:
			s.command(dir, words, func(i int) Span {
				return Span{int(command.Args[i].Pos().Offset()), int(command.Args[i].End().Offset())}
			})
		default:
			s.command(dir, words, nil)
		}
		return true
	})
}

// assignmentsOf returns the assignments that last beyond a command.
func assignmentsOf(node syntax.Node) []*syntax.Assign {
	if command, ok := node.(*syntax.CallExpr); ok && len(command.Args) == 0 {
		return command.Assigns
	}
	if declaration, ok := node.(*syntax.DeclClause); ok {
		return declaration.Args
	}
	return nil
}

// literal is empty for a word that cannot be known, which so names no file.
func literal(settings *expand.Config, word *syntax.Word) string {
	defer func() { _ = recover() }() // expand panics at some words that the parser accepts
	text, _ := expand.Literal(settings, word)
	return text
}

// command takes the first word that is not an interpreter or one of its options. Later words are the script's data.
func (s *scriptSearch) command(dir string, words []string, spanOf func(word int) Span) {
	if spanOf == nil {
		spanOf = func(int) Span { return Span{} }
	}
	for i := 0; i < len(words); i++ {
		word, afterOption := words[i], i > 0 && strings.HasPrefix(words[i-1], "-")
		option, value, joined := strings.Cut(word, "=")
		if !joined && i+1 < len(words) {
			value = words[i+1]
		}
		switch file := lexical.Absolute(dir, word); {
		case lineOption.MatchString(word) && slices.ContainsFunc(words[:i], shell.MatchString):
			s.line(dir, value, false)
			return
		case folderOption.MatchString(option) && (option != "-C" || isFolder(lexical.Absolute(dir, value))): // -C means other things to a shell and to node
			if dir = lexical.Absolute(dir, value); !joined {
				i++
			}
		case fileOption.MatchString(option) && value != "" && !launcher.MatchString(value):
			var span Span // a copy cannot stand in for part of a word
			if !joined {
				i++
				span = spanOf(i)
			}
			s.addLoaded(option, lexical.Absolute(dir, value), span)
		case launcher.MatchString(word), filepath.IsAbs(word) && !lexical.Within(s.from.Dir, word) && launcher.MatchString(filepath.Base(word)):
		case strings.HasPrefix(word, "-"), joined, dependency.MatchString(filepath.ToSlash(word)) && launcher.MatchString(filepath.Base(word)):
		case word == "" || strings.HasPrefix(word, "~") || isFolder(file):
			if !afterOption {
				return
			}
		case strings.HasPrefix(word, "@"):
			return
		case strings.ContainsAny(word, `/\`) || i > 0 && (isCode(word) || exists(file)):
			s.add(file, spanOf(i), i == 0 || wrapper.MatchString(words[i-1]))
			if !afterOption || !strings.HasPrefix(words[i-1], "--") || isCode(word) || !slices.ContainsFunc(words[i+1:], isCode) {
				return // otherwise it was that option's value, and the script is still to come
			}
		case !afterOption: // otherwise it may be that option's value
			return
		}
	}
}

// addLoaded records the file that an option names.
func (s *scriptSearch) addLoaded(option, file string, span Span) {
	if strings.HasPrefix(option, "--env-file") { // it is full of secrets, so only its sum is kept
		if relative, ok := lexical.Below(s.from.Dir, file); ok && len(s.found) < maxScripts {
			s.found = append(s.found, Script{Path: relative, File: file, Sum: sumOf(file)})
		}
		return
	}
	for _, ending := range []string{"", ".js", ".ts", ".rb", "/index.js"} {
		if whole := filepath.Clean(file + ending); exists(whole) && !isFolder(whole) {
			file = whole
			break
		}
	}
	s.add(file, span, false)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// add records a file even if it is absent, since an agent could then write it.
func (s *scriptSearch) add(file string, span Span, direct bool) {
	relative, ok := lexical.Below(s.from.Dir, file)
	inWorkspace := slices.ContainsFunc(s.bounds, func(bound string) bool { return lexical.Within(bound, file) })
	known := slices.ContainsFunc(s.found, func(script Script) bool { return script.File == file })
	if !ok && !inWorkspace || dependency.MatchString(relative) || len(s.found) >= maxScripts || known && span == (Span{}) {
		return
	}
	source := file
	if s.borrow && span != (Span{}) && !exists(file) {
		source = filepath.Join(s.from.Main, relative)
	}
	script := Script{Path: relative, File: file, Span: span, Direct: direct, Sum: sumOf(source)}
	if info, err := os.Stat(source); err == nil && info.Mode().IsRegular() && info.Size() <= api.MaxSettingsBytes {
		if _, err := s.locate(s.from, source); err == nil {
			if raw, _ := os.ReadFile(source); utf8.Valid(raw) && !slices.Contains(raw, 0) {
				script.Text, script.Sum = string(raw), fmt.Sprintf("%x", sha256.Sum256(raw))
			}
		}
	}
	s.found = append(s.found, script)
	if source == file && !known {
		s.addCompanions(script)
	}
}

// addCompanions adds the code in a script's folder, or below it, that the script names.
func (s *scriptSearch) addCompanions(script Script) {
	folder, tried := filepath.Dir(script.File), map[string]bool{}
	for line := range strings.Lines(script.Text) {
		imports := importLine.MatchString(line)
		for _, word := range pathLike.FindAllString(line, 200) {
			if !isCode(word) && imports {
				word = strings.ReplaceAll(strings.TrimLeft(word, "./"), ".", "/") + filepath.Ext(script.File)
			}
			if !isCode(word) || tried[word] || len(tried) > maxWalkEntries {
				continue
			}
			tried[word] = true
			_, afterVariable, _ := strings.Cut(word, "/")
			for _, name := range []string{word, afterVariable} {
				for _, file := range []string{filepath.Join(folder, name), filepath.Join(s.from.Dir, name)} {
					if lexical.Within(folder, file) && exists(file) && !isFolder(file) {
						s.add(file, Span{}, false)
					}
				}
			}
		}
	}
}

// sumOf identifies a file's bytes. It is empty if there is no such file.
func sumOf(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	opened, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer func() { _ = opened.Close() }()
	sum := sha256.New()
	_, _ = io.Copy(sum, opened) // a failed read gives another sum, which is asked about
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Changed reports whether the checkout now holds something other than the script that was read.
func (s Script) Changed() bool { return sumOf(s.File) != s.Sum }
