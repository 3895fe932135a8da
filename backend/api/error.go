package api

import (
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Code identifies a kind of error. Codes are stable; messages are not.
type Code string

// The error codes.
const (
	CodeInvalid          Code = "invalid"
	CodeNotARepository   Code = "not_a_repository"
	CodeBadSettings      Code = "bad_settings"
	CodeTooLarge         Code = "too_large"
	CodeNotFound         Code = "not_found"
	CodeUnauthorized     Code = "unauthorized"
	CodeForbidden        Code = "forbidden"
	CodeUntrusted        Code = "untrusted"
	CodeConflict         Code = "conflict"          // a merge conflict; nothing changed
	CodeRefused          Code = "refused"           // not safe or not possible now; nothing changed
	CodeBranchSwitched   Code = "branch_switched"   // a demote wants to be confirmed; nothing changed
	CodeChangedMeanwhile Code = "changed_meanwhile" // a file is no longer as the request saw it; nothing changed
	CodeNoCommits        Code = "no_commits"
	CodeBusy             Code = "busy"
	CodeGitFailed        Code = "git_failed"
	CodeWorktreeFailed   Code = "worktree_failed"
	CodeSetupFailed      Code = "setup_failed"
	CodeNeedsRepair      Code = "needs_repair"
	CodeHarnessMissing   Code = "harness_missing"
	CodeHarnessLogin     Code = "harness_login"
	CodeHarnessFailed    Code = "harness_failed"
	CodeUsageLimit       Code = "usage_limit" // the provider's rate limit or quota
	CodeOutage           Code = "outage"      // the provider is down, or cannot be reached
	CodeOverBudget       Code = "over_budget"
	CodeBlockedByHook    Code = "blocked_by_hook"
	CodeInterrupted      Code = "interrupted"
	CodeUnavailable      Code = "unavailable"
	CodeInternal         Code = "internal"
)

// Error is the body of every failed request.
type Error struct {
	Code    Code       `json:"code" doc:"Stable. New codes may appear."`
	Message string     `json:"message" doc:"The cause and what to do next."`
	Paths   []string   `json:"paths,omitempty" doc:"The files that a conflict or refusal is about."`
	Output  string     `json:"output,omitempty" doc:"What git, a hook or a harness printed."`
	RetryAt *time.Time `json:"retryAt,omitempty" doc:"When a provider or a forge said that its limit lifts."`
	Forge   string     `json:"forge,omitempty" doc:"The URL of the forge whose token is wanted."`
	Host    string     `json:"host,omitempty" doc:"The host that lacks that token."`
	Secret  string     `json:"secret,omitempty" doc:"The secret that would give it to that host."`
}

// Errorf builds an Error whose message should name the cause and the fix.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// AsError finds the Error in err's chain, or describes err as an internal one.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Code: CodeInternal, Message: err.Error()}
}

// HasCode reports whether err is an Error with this code.
func HasCode(err error, code Code) bool {
	return err != nil && AsError(err).Code == code
}

func (e *Error) Error() string { return e.Message }

// GetStatus returns the HTTP status that carries the error.
func (e *Error) GetStatus() int {
	switch e.Code {
	case CodeInvalid, CodeNotARepository, CodeBadSettings:
		return http.StatusBadRequest
	case CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	case CodeNotFound:
		return http.StatusNotFound
	case CodeUnauthorized:
		return http.StatusUnauthorized
	case CodeForbidden, CodeUntrusted:
		return http.StatusForbidden
	case CodeConflict, CodeRefused, CodeBranchSwitched, CodeChangedMeanwhile, CodeNoCommits, CodeBusy, CodeNeedsRepair, CodeOverBudget, CodeBlockedByHook, CodeNoCloud,
		CodeUnknownForge, CodeForgeTokenMissing, CodePushRejected, CodeBranchProtected, CodeBranchDeleted:
		return http.StatusConflict
	case CodeHarnessMissing, CodeHarnessLogin, CodeHarnessFailed, CodeGitFailed, CodeWorktreeFailed, CodeSetupFailed, CodeUsageLimit, CodeOutage,
		CodeHostUnreachable, CodeHostRefused, CodeHostKeyChanged, CodeHostFailed, CodeVersionMismatch,
		CodeForgeLogin, CodeForgeScope, CodeForgeRateLimit, CodeForgeUnreachable, CodeForgeFailed:
		return http.StatusFailedDependency
	case CodeUnavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}
