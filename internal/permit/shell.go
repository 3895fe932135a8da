package permit

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Past these, a line counts as one that cannot be parsed.
const (
	maxLineBytes = 128 << 10
	maxParts     = 200
	maxShells    = 4
	maxFolders   = 16
)

const (
	doubtUnparsed = "Spinney cannot parse this, so no rule can allow it."
	doubtRunTime  = "Part of this is only known at run time, so no rule can allow it."
)

// part is one thing that a shell line does: it runs a command, or reads or writes a file.
type part struct {
	text string
	// settings are the NAME=value words before the command, less the harmless ones.
	settings, command []word
	// wrapped holds the command as it was before each wrapper was taken off.
	wrapped [][]word
	// access is toolRead or toolWrite for a redirection, which has a file and no command.
	access tool
	file   word
	// folders are those that it might run in. An empty one is not known.
	folders []string
	// fed says that its input comes from a pipe, a file or a here-document.
	fed bool
	// doubt says why no rule can allow it.
	doubt string
}

// ends holds the folders that the shell might be in once a statement has succeeded, and once it has failed.
type ends struct{ ok, failed []string }

func stay(folders []string) ends { return ends{folders, folders} }

func (e ends) either() []string { return union(e.ok, e.failed) }

func union(a, b []string) []string {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
	if len(all) > maxFolders {
		return []string{""}
	}
	return all
}

// splitter cuts a shell line into its parts.
type splitter struct {
	parts  []part
	source string
	shells int
}

func split(line, folder string) []part {
	s := &splitter{}
	s.script(line, []string{folder})
	if len(s.parts) == 0 || len(s.parts) > maxParts {
		return []part{unknown(line, doubtUnparsed)}
	}
	return s.parts
}

// unknown is a part that might run anything.
func unknown(text, doubt string) part {
	return part{text: text, command: []word{{text: hole}}, folders: []string{""}, doubt: doubt}
}

func (s *splitter) script(source string, folders []string) {
	if len(source) > maxLineBytes || s.shells > maxShells || strings.ContainsAny(source, hole+"\r") { // the parser drops both, and shells do not
		s.parts = append(s.parts, unknown(source, doubtUnparsed))
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		s.parts = append(s.parts, unknown(source, doubtUnparsed))
		return
	}
	inner := &splitter{parts: s.parts, source: source, shells: s.shells + 1}
	inner.list(file.Stmts, folders)
	s.parts = inner.parts
}

func (s *splitter) text(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.source))
	return s.source[min(int(node.Pos().Offset()), end):end]
}

func (s *splitter) list(statements []*syntax.Stmt, folders []string) ends {
	after := stay(folders)
	for _, statement := range statements {
		after = s.statement(statement, after.either())
	}
	return after
}

func (s *splitter) statement(statement *syntax.Stmt, folders []string) ends {
	if statement == nil || len(s.parts) > maxParts {
		return stay(folders)
	}
	first := len(s.parts)
	after := s.command(statement, folders)
	if slices.ContainsFunc(statement.Redirs, feeds) {
		s.feed(first)
	}
	for _, redirect := range statement.Redirs {
		s.redirect(redirect, folders)
	}
	if statement.Negated || statement.Background {
		return stay(union(folders, after.either()))
	}
	return after
}

func feeds(redirect *syntax.Redirect) bool {
	inputs := []syntax.RedirOperator{syntax.RdrIn, syntax.RdrInOut, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc}
	return slices.Contains(inputs, redirect.Op) && readWord(redirect.Word).text != "/dev/null"
}

// feed marks the parts from first on as given input.
func (s *splitter) feed(first int) {
	for i := first; i < len(s.parts); i++ {
		s.parts[i].fed = true
	}
}

func (s *splitter) command(statement *syntax.Stmt, folders []string) ends {
	switch node := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return s.call(node, statement.Redirs, folders)
	case *syntax.BinaryCmd:
		return s.binary(node, folders)
	case *syntax.Block:
		return s.list(node.Stmts, folders)
	case *syntax.Subshell:
		s.list(node.Stmts, folders)
	case *syntax.TimeClause:
		return s.statement(node.Stmt, folders)
	case *syntax.DeclClause:
		s.declaration(node, folders)
	case *syntax.IfClause, *syntax.WhileClause:
		return s.anyOrder(node, folders)
	default:
		if !isPlainLoop(node) { // a function, arithmetic, a case or a test can each assign or run something
			header, _, _ := strings.Cut(s.text(node), "\n")
			s.parts = append(s.parts, part{text: header, doubt: doubtRunTime})
		}
		return s.anyOrder(node, folders)
	}
	return stay(folders)
}

func (s *splitter) binary(node *syntax.BinaryCmd, folders []string) ends {
	left := s.statement(node.X, folders)
	switch node.Op {
	case syntax.AndStmt:
		right := s.statement(node.Y, left.ok)
		return ends{right.ok, union(left.failed, right.failed)}
	case syntax.OrStmt:
		right := s.statement(node.Y, left.failed)
		return ends{union(left.ok, right.ok), right.failed}
	default: // some shells run the end of a pipe themselves
		first := len(s.parts)
		right := s.statement(node.Y, folders)
		s.feed(first)
		return stay(union(folders, right.either()))
	}
}

// anyOrder takes the statements inside a node, which may run any number of times. If one changes folder, none's folder is known.
func (s *splitter) anyOrder(node syntax.Node, folders []string) ends {
	first := len(s.parts)
	if !s.nested(node, folders) {
		return stay(folders)
	}
	for i := first; i < len(s.parts); i++ {
		s.parts[i].folders = union(s.parts[i].folders, []string{""})
	}
	return stay(union(folders, []string{""}))
}

// nested takes the statements inside a node, such as substitutions, and reports whether any might change folder.
func (s *splitter) nested(node syntax.Node, folders []string) (moves bool) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch inner := inner.(type) {
		case *syntax.Stmt:
			moves = !slices.Equal(s.statement(inner, folders).either(), folders) || moves
		case *syntax.CmdSubst:
			if _, plain := printedDocument(inner); !plain {
				s.list(inner.Stmts, folders)
			}
		case *syntax.ProcSubst:
			s.list(inner.Stmts, folders)
		case *syntax.ExtGlob: // the parser does not look inside
			if strings.ContainsAny(inner.Pattern.Value, "$`<>") {
				s.parts = append(s.parts, unknown(s.text(inner), doubtUnparsed))
			}
		default:
			return true
		}
		return false
	})
	return moves
}

// localName matches the variables that no program reads. zsh ties path to PATH.
var localName = regexp.MustCompile(`^[a-z]+$`)

func isPlainLoop(node syntax.Command) bool {
	loop, ok := node.(*syntax.ForClause)
	if !ok {
		return false
	}
	words, ok := loop.Loop.(*syntax.WordIter)
	return ok && localName.MatchString(words.Name.Value) && !strings.HasSuffix(words.Name.Value, "path") &&
		!slices.ContainsFunc(words.Items, func(item *syntax.Word) bool { return !readWord(item).known() })
}

func (s *splitter) declaration(node *syntax.DeclClause, folders []string) {
	command := []word{{text: node.Variant.Value}}
	for _, assign := range node.Args {
		command = append(command, readAssignment(assign))
	}
	s.parts = append(s.parts, part{text: s.text(node), command: command, folders: folders})
	s.nested(node, folders)
}

func readAssignment(assign *syntax.Assign) word {
	value := readWord(assign.Value).text
	switch {
	case assign.Name == nil:
		return word{text: value}
	case assign.Append || assign.Index != nil || assign.Array != nil:
		return word{text: assign.Name.Value + "=" + hole}
	case assign.Naked:
		return word{text: assign.Name.Value}
	default:
		return word{text: assign.Name.Value + "=" + value}
	}
}

var descriptor = regexp.MustCompile(`^(\d+-?|-)$`)

func (s *splitter) redirect(node *syntax.Redirect, folders []string) {
	p := part{file: readWord(node.Word), folders: folders, access: toolWrite}
	p.text = s.source[node.Pos().Offset():node.Word.End().Offset()]
	switch node.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		p.access, p.file = "", readDocument(node)
	case syntax.WordHdoc:
		p.access = ""
	case syntax.RdrIn:
		p.access = toolRead
	case syntax.DplIn, syntax.DplOut:
		if descriptor.MatchString(p.file.text) {
			p.access = ""
		}
	}
	if slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, p.file.text) {
		p.access = ""
	}
	if (p.access != "" && p.file.globs) || (node.N != nil && !descriptor.MatchString(node.N.Value)) { // {NAME}> assigns
		p.file.text = hole
	}
	if !p.file.known() {
		p.doubt = doubtRunTime
	}
	if p.access != "" || p.doubt != "" {
		s.parts = append(s.parts, p)
	}
	s.nested(node, folders)
}

func (s *splitter) call(node *syntax.CallExpr, redirects []*syntax.Redirect, folders []string) ends {
	p := part{text: s.text(node), folders: folders}
	for _, assign := range node.Assigns {
		p.set(readAssignment(assign))
	}
	for _, argument := range node.Args {
		p.command = append(p.command, readWord(argument))
	}
	p.unwrap()
	s.run(p, redirects)
	s.nested(node, folders)

	switch p.program() {
	case "cd", "pushd":
		if len(p.wrapped) > 0 { // it may have been another process that moved
			return stay(union(folders, p.destinations()))
		}
		return ends{p.destinations(), folders}
	case "popd", "source", ".", "eval":
		return stay(union(folders, []string{""}))
	}
	return stay(folders)
}

// destinations returns where a cd might lead.
func (p part) destinations() []string {
	if len(p.command) != 2 || !p.command[1].known() || p.command[1].globs || strings.IndexAny(p.command[1].text, "-+") == 0 {
		return []string{""}
	}
	to := expandHome(p.command[1].text)
	var all []string
	for _, from := range p.folders {
		switch {
		case filepath.IsAbs(to):
			from = filepath.Clean(to)
		case strings.HasPrefix(to, "~"):
			from = ""
		case from != "":
			from = filepath.Join(from, to)
		}
		all = union(all, []string{from})
	}
	return all
}
