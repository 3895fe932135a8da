package permit

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word is one word of a command, without its quotes.
type word struct {
	// text has a hole for each piece that is only known at run time.
	text string
	// globs says that the shell will replace it with the names of files.
	globs bool
}

func (w word) known() bool { return !strings.Contains(w.text, hole) }

func allKnown(words []word) bool {
	return !slices.ContainsFunc(words, func(w word) bool { return !w.known() })
}

func texts(words []word) []string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return texts
}

// unmark keeps a command's own control characters from passing for ours.
var unmark = strings.NewReplacer(innerSpace, hole, star, hole)

func readWord(node *syntax.Word) word {
	if node == nil {
		return word{}
	}
	if split := *node; syntax.SplitBraces(&split) {
		node = &split
	}
	var w word
	w.text = unmark.Replace(w.read(node.Parts, false))
	return w
}

func (w *word) read(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		piece := hole
		switch part := part.(type) {
		case *syntax.Lit:
			piece = w.unescape(part.Value, quoted)
		case *syntax.SglQuoted:
			if !part.Dollar || !strings.Contains(part.Value, `\`) {
				piece = part.Value
			}
		case *syntax.DblQuoted:
			if !part.Dollar {
				piece = w.read(part.Parts, true)
			}
		case *syntax.CmdSubst:
			if document, ok := printedDocument(part); ok && quoted {
				piece = strings.TrimRight(document, "\n")
			}
		}
		text.WriteString(piece)
	}
	return text.String()
}

func (w *word) unescape(literal string, quoted bool) string {
	var text strings.Builder
	for i := 0; i < len(literal); i++ {
		c := literal[i]
		if c == '\\' && i+1 < len(literal) && (!quoted || strings.IndexByte("$`\"\\", literal[i+1]) >= 0) {
			i++
			c = literal[i]
		} else if !quoted && (c == '*' || c == '?' || (c == '[' && literal != "[")) {
			w.globs = true
		}
		text.WriteByte(c)
	}
	return text.String()
}

// printedDocument recognises $(cat <<'EOF' ... EOF), in which agents pass a commit's message.
func printedDocument(substitution *syntax.CmdSubst) (string, bool) {
	if len(substitution.Stmts) != 1 || len(substitution.Stmts[0].Redirs) != 1 {
		return "", false
	}
	redirect := substitution.Stmts[0].Redirs[0]
	call, ok := substitution.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 || len(call.Args) != 1 || call.Args[0].Lit() != "cat" || redirect.Op != syntax.Hdoc || redirect.N != nil {
		return "", false
	}
	document := readDocument(redirect)
	return document.text, document.known()
}

// readDocument reads a here-document, whose backslashes count only if its delimiter has no quotes.
func readDocument(redirect *syntax.Redirect) word {
	if redirect.Hdoc == nil {
		return word{}
	}
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return word{text: unmark.Replace(redirect.Hdoc.Lit())}
	}
	if strings.Contains(redirect.Hdoc.Lit(), `\`) {
		return word{text: hole}
	}
	return word{text: unmark.Replace(new(word).read(redirect.Hdoc.Parts, true))}
}
