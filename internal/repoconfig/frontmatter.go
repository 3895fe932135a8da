package repoconfig

import (
	"regexp"
	"strings"
)

// frontMatter holds the keys at the top of a Markdown file, each with its lines. It is read line by line, because most
// real ones are not YAML: their globs start with a bare star, and their descriptions have colons.
type frontMatter map[string][]string

var (
	frontMatterKey  = regexp.MustCompile(`^([A-Za-z][\w-]*)[ \t]*:(.*)$`)
	blockScalar     = regexp.MustCompile(`^[>|][+-]?\d?$`)
	trailingComment = regexp.MustCompile(`\s+#.*$`)
)

// splitFrontMatter returns a file's front matter, if it has any, and the rest.
func splitFrontMatter(text string) (frontMatter, string) {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(text, "\u00a0", " ")), "\n")
	whole := strings.Split(strings.TrimSpace(text), "\n")
	if strings.TrimSpace(lines[0]) != "---" {
		return nil, strings.TrimSpace(text)
	}
	matter, key, indent := frontMatter{}, "", ""
	for i, line := range lines[1:] {
		trimmed := strings.TrimSpace(line)
		if trimmed == "---" && (key == "" || !strings.HasPrefix(line, indent+" ")) {
			if len(matter) == 0 && strings.TrimSpace(strings.Join(lines[1:i+1], "")) != "" {
				break // two rules around ordinary text
			}
			return matter, strings.TrimSpace(strings.Join(whole[i+2:], "\n"))
		}
		if key == "" {
			indent = line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		}
		if match := frontMatterKey.FindStringSubmatch(strings.TrimPrefix(line, indent)); match != nil {
			key = strings.ToLower(match[1])
			matter[key] = []string{strings.TrimSpace(match[2])}
		} else if key != "" && trimmed != "" && !strings.HasPrefix(trimmed, "#") {
			matter[key] = append(matter[key], trimmed)
		}
	}
	return nil, strings.TrimSpace(text)
}

func (m frontMatter) lines(key string) []string {
	lines := m[key]
	if len(lines) > 0 && blockScalar.MatchString(lines[0]) {
		return lines[1:]
	}
	return lines
}

// text returns a value on one line.
func (m frontMatter) text(key string) string {
	return unquote(strings.TrimSpace(strings.Join(m.lines(key), " ")))
}

// flag reports whether a key is set to the given truth value. An absent key is neither.
func (m frontMatter) flag(key string, is bool) bool {
	switch strings.ToLower(unquote(trailingComment.ReplaceAllString(m.text(key), ""))) {
	case "true", "yes", "on":
		return is
	case "false", "no", "off":
		return !is
	default:
		return false
	}
}

// list reads a block list, a list in brackets, or text with commas.
func (m frontMatter) list(key string) (items []string) {
	var lines []string
	for _, line := range m.lines(key) {
		if line = strings.TrimSpace(trailingComment.ReplaceAllString(" "+strings.TrimPrefix(line, "- "), "")); line != "" {
			lines = append(lines, line)
		}
	}
	text := strings.Join(lines, ",")
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		text = text[1 : len(text)-1]
	}
	for _, item := range splitOutsideBraces(text) {
		if item = strings.Trim(item, " \t\"'"); item != "" && item != "null" {
			items = append(items, item)
		}
	}
	return items
}

func splitOutsideBraces(text string) (parts []string) {
	depth, start := 0, 0
	for i, char := range text {
		switch {
		case char == '{':
			depth++
		case char == '}' && depth > 0:
			depth--
		case char == ',' && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

func unquote(text string) string {
	switch last := len(text) - 1; {
	case last < 1 || text[0] != text[last]:
		return text
	case text[0] == '"':
		return strings.NewReplacer(`\"`, `"`, `\n`, " ", `\\`, `\`).Replace(text[1:last])
	case text[0] == '\'':
		return strings.ReplaceAll(text[1:last], "''", "'")
	default:
		return text
	}
}
