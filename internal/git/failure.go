package git

import (
	"errors"
	"os/exec"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// failure is an API error that also wraps its cause.
type failure struct {
	described *api.Error
	cause     error
}

func (f *failure) Error() string   { return f.described.Message }
func (f *failure) Unwrap() []error { return []error{f.described, f.cause} }

// ExitedWith reports whether err comes from a git that ran and ended with this status.
func ExitedWith(err error, status int) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == status
}

// cause picks the line of git's output that best says what went wrong.
func cause(output string, err error) string {
	last := err.Error()
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if reason, ok := strings.CutPrefix(line, "fatal: "); ok {
			return reason
		}
		if line != "" && !strings.HasPrefix(line, "hint:") {
			last = line
		}
	}
	return last
}

// tail keeps the end of a program's output, where the reason for a failure is.
type tail struct {
	kept []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if extra := len(t.kept) - api.MaxInlineBytes; extra > 0 {
		t.kept, t.cut = t.kept[extra:], true
	}
	return len(p), nil
}

func (t *tail) String() string {
	text := strings.ToValidUTF8(string(t.kept), "\uFFFD")
	if t.cut {
		return "[earlier output left out]\n" + text
	}
	return text
}
