package scriptedmodel

import (
	"fmt"
	"net/http"
)

// cause picks out the failures that each API words in its own way.
type cause int

const (
	causeStatus cause = iota
	causeOverflow
	causeCredit
)

// failure is an error answer. Each format gives it its API's shape.
type failure struct {
	status        int
	message, code string
	cause         cause
	limit         int // of an overflow
	lasting       bool
	header        http.Header
}

// invalid is the refusal of a request that breaks one of an API's rules.
func invalid(format string, args ...any) *failure {
	return &failure{status: http.StatusBadRequest, message: fmt.Sprintf(format, args...)}
}

func (f *failure) coded(code string) *failure {
	f.code = code
	return f
}

// Fail answers this request and all later ones of its script with an HTTP error, and asks not to be retried.
func Fail(status int, message string) Step {
	return Step{failure: &failure{status: status, message: message, lasting: true}}.Header("X-Should-Retry", "false")
}

// FailOnce answers one request with an HTTP error. A retry gets the next step.
func FailOnce(status int, message string) Step {
	return Step{failure: &failure{status: status, message: message}}
}

// Overflow answers one request as its API does when the prompt exceeds a context of limit tokens.
func Overflow(limit int) Step {
	return Step{failure: &failure{status: http.StatusBadRequest, cause: causeOverflow, limit: limit}}
}

// OutOfCredit answers one request as its API does when the account cannot pay.
func OutOfCredit() Step { return Step{failure: &failure{cause: causeCredit}} }

// RetryAfter gives a failure that header: seconds or an HTTP date.
func (s Step) RetryAfter(value string) Step { return s.Header("Retry-After", value) }

// Header adds a header to a failure.
func (s Step) Header(name, value string) Step {
	changed := *s.failure
	if changed.header = changed.header.Clone(); changed.header == nil {
		changed.header = http.Header{}
	}
	changed.header.Set(name, value)
	s.failure = &changed
	return s
}
