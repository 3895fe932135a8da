package permit

import "strings"

// Control characters, which no pattern holds, mark what plain text cannot say.
const (
	// hole stands for text that is only known at run time.
	hole = "\x00"
	// innerSpace is a space inside a word, so that one word cannot pass for two.
	innerSpace = "\x01"
	// star is a pattern's wildcard, once it has been told from an escaped one.
	star = "\x02"
)

// unquote reads a glob as a shell would read its words. A quote need not be closed.
func unquote(glob string) string {
	var out strings.Builder
	var quote rune
	escaped := false
	for _, c := range glob {
		switch {
		case c == '\\' && !escaped:
			escaped = true
			continue
		case c == ' ' && (escaped || quote != 0):
			out.WriteString(innerSpace)
		case escaped && !strings.ContainsRune(`*\'"`, c):
			out.WriteString(`\` + string(c))
		case escaped:
			out.WriteRune(c)
		case c == '*':
			out.WriteString(star)
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c != ' ' || !strings.HasSuffix(out.String(), " "):
			out.WriteRune(c)
		}
		escaped = false
	}
	return out.String()
}

var quoter = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `'`, `\'`, `"`, `\"`)

// quote writes a word so that unquote reads it back.
func quote(word string) string {
	if word = quoter.Replace(word); strings.Contains(word, " ") {
		return `"` + word + `"`
	}
	return word
}

// overlap reports whether some text fits both sides, in which star is any text. With no star in b, that is a plain match.
func overlap(a, b string) bool {
	// reached[j] says that a[:i] and b[:j] can be the same text.
	reached, next := make([]bool, len(b)+1), make([]bool, len(b)+1)
	reached[0] = true
	for i := 0; ; i++ {
		aWild, alive := i < len(a) && a[i] == star[0], false
		for j := range reached {
			if !reached[j] {
				continue
			}
			alive = true
			bWild := j < len(b) && b[j] == star[0]
			if j < len(b) && (aWild || bWild) {
				reached[j+1] = true
			}
			if aWild || bWild {
				next[j] = true
			} else if i < len(a) && j < len(b) && a[i] == b[j] {
				next[j+1] = true
			}
		}
		if i == len(a) || !alive {
			return reached[len(b)]
		}
		reached, next = next, reached
		clear(next)
	}
}

// matchesName matches a host or an MCP tool, in any case.
func (p pattern) matchesName(name string) bool {
	return p.glob == "" || overlap(strings.ReplaceAll(strings.ToLower(p.glob), "*", star), strings.ReplaceAll(strings.ToLower(name), star, hole))
}

// matchesLine matches a command's words against an unquoted glob. A final " *" also matches no arguments.
func matchesLine(glob, line string) bool {
	bare, open := strings.CutSuffix(glob, " "+star)
	return glob == "" || overlap(glob, line) || (open && overlap(bare, line))
}
