package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

// printf writes a result for people. Main reports a failed write.
func (inv *invocation) printf(format string, args ...any) {
	_, _ = io.WriteString(inv.stdout, plain(fmt.Sprintf(format, args...)))
}

// note writes a line of progress or advice, which is never part of the result.
func (inv *invocation) note(format string, args ...any) {
	_, _ = io.WriteString(inv.stderr, plain(fmt.Sprintf(format, args...))+"\n")
}

// result prints value as JSON if that was asked for, and otherwise calls forPeople.
func (inv *invocation) result(value any, forPeople func()) error {
	if !inv.json {
		forPeople()
		return nil
	}
	encoder := inv.encoder()
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func (inv *invocation) encoder() *json.Encoder {
	encoder := json.NewEncoder(inv.stdout)
	encoder.SetEscapeHTML(false)
	return encoder
}

func (inv *invocation) table(rows [][]string) {
	columns := tabwriter.NewWriter(inv.stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = oneLine(cell)
		}
		_, _ = fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush()
}

// mayAsk reports whether there is a person to answer a question.
func (inv *invocation) mayAsk() bool { return inv.terminal && !inv.json }

// ask puts a yes-or-no question, and reports whether it got either answer.
func (inv *invocation) ask(ctx context.Context, question string) (yes, answered bool) {
	line, _ := inv.readLine(ctx, question+" [y/n] ")
	line = strings.ToLower(line)
	yes = line == "y" || line == "yes"
	return yes, yes || line == "n" || line == "no"
}

// readLine prompts for a line, and reports whether one was typed.
func (inv *invocation) readLine(ctx context.Context, prompt string) (line string, typed bool) {
	line, typed = inv.readAsTyped(ctx, prompt)
	return strings.TrimSpace(line), typed
}

func (inv *invocation) readAsTyped(ctx context.Context, prompt string) (line string, typed bool) {
	if !inv.mayAsk() {
		return "", false
	}
	if len(inv.typed) > 0 { // meant for a question that was dropped
		inv.typed = nil
	}
	_, _ = io.WriteString(inv.stderr, plain(prompt))
	if inv.typed == nil {
		inv.typed = make(chan string, 1)
		go func(typed chan<- string) { // if the question is dropped, it serves the next or ends with the process
			line, _ := inv.stdin.ReadString('\n')
			typed <- line
		}(inv.typed)
	}
	select {
	case line := <-inv.typed:
		inv.typed = nil
		return line, line != ""
	case <-ctx.Done():
		return "", false
	}
}

// plain shows control characters instead of letting them drive the terminal.
func plain(text string) string {
	return escape(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t")
}

// oneLine is plain for a name, which must not pass for more than one line or column.
func oneLine(text string) string { return escape(text, "") }

func escape(text, allowed string) string {
	var out strings.Builder
	for _, c := range text {
		if (unicode.IsControl(c) || (c >= '\u202a' && c <= '\u202e') || (c >= '\u2066' && c <= '\u2069')) && !strings.ContainsRune(allowed, c) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		} else {
			out.WriteRune(c)
		}
	}
	return out.String()
}

func indent(text, prefix string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+prefix)
}

func age(since time.Time) string {
	switch elapsed := time.Since(since); {
	case elapsed < time.Minute:
		return "now"
	case elapsed < time.Hour:
		return fmt.Sprintf("%dm", int(elapsed.Minutes()))
	case elapsed < 48*time.Hour:
		return fmt.Sprintf("%dh", int(elapsed.Hours()))
	default:
		return fmt.Sprintf("%dd", int(elapsed.Hours()/24))
	}
}

// notes is note for each text that is not blank.
func (inv *invocation) notes(texts ...string) {
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			inv.note("%s", text)
		}
	}
}

func describeBranch(branch string) string { return cmp.Or(branch, "a detached HEAD") }
