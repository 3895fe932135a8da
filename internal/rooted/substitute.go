package rooted

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const maxNamedLines = 10

// Substitute replaces the one place where old is, or every place. It never guesses: its errors say what would match.
func Substitute(content, old, replacement string, all bool) (string, error) {
	switch count := strings.Count(content, old); {
	case old == "" && content != "":
		return "", errors.New("old_text is empty. Give the text to replace, or use write to replace the whole file")
	case old == replacement:
		return "", errors.New("old_text and new_text are the same")
	case count == 0:
		return "", notFound(content, old)
	case all:
		return strings.ReplaceAll(content, old, replacement), nil
	case strings.Index(content, old) != strings.LastIndex(content, old): // also places that overlap
		return "", fmt.Errorf("old_text is there more than once (lines %s). Add the lines around the one that you mean, or set replace_all", linesOf(content, old))
	}
	return strings.Replace(content, old, replacement, 1), nil
}

func linesOf(content, text string) string {
	var numbers []string
	for at := 0; len(numbers) < maxNamedLines; at++ {
		next := strings.Index(content[at:], text)
		if next < 0 {
			break
		}
		at += next
		numbers = append(numbers, strconv.Itoa(1+strings.Count(content[:at], "\n")))
	}
	return strings.Join(numbers, ", ")
}

// notFound shows the lines that differ from old only in their spaces, which is the usual slip.
func notFound(content, old string) error {
	squeeze := func(lines []string) []string {
		squeezed := make([]string, len(lines))
		for i, line := range lines {
			squeezed[i] = strings.Join(strings.Fields(line), "")
		}
		return squeezed
	}
	lines := strings.Split(content, "\n")
	have, want := squeeze(lines), squeeze(strings.Split(strings.TrimSpace(old), "\n"))
	for i := 0; i+len(want) <= len(have) && want[0] != ""; i++ {
		if slices.Equal(have[i:i+len(want)], want) {
			return fmt.Errorf("old_text is not there. It differs only in white space from the text at line %d, which is exactly:\n%s", i+1, strings.Join(lines[i:i+len(want)], "\n"))
		}
	}
	return errors.New("old_text is not there. Read the file again, and copy the text exactly, without line numbers")
}
