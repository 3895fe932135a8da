package proc

import (
	"os"
	"slices"
	"strings"
	"sync/atomic"
)

// withheld are the variables that describe whatever started the daemon, not the user.
var withheld = []string{
	// An agent whose tool started it. Some harnesses refuse to nest, or join that agent's session.
	"AI_AGENT", "CLAUDECODE", "CLAUDE_AGENT_SDK_VERSION", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT",
	"CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT", "CLAUDE_ENV_FILE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR",
	"CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_THREAD_ID", "CURSOR_AGENT", "GEMINI_CLI", "OPENCODE", "QWEN_CODE",
	// A git hook or alias. These would point the agent's git at another checkout.
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_DIR", "GIT_GRAFT_FILE",
	"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_QUARANTINE_PATH",
	"GIT_SHALLOW_FILE", "GIT_WORK_TREE",
	"PWD", "OLDPWD", "SPINNEY_PORT", "SPINNEY_ARTIFACTS",
}

// daemonsOwn holds a function that names more variables that no child gets.
var daemonsOwn atomic.Pointer[func() []string]

// KeepToSelf has the variables that names returns withheld from all children, as Spinney's own tokens are.
func KeepToSelf(names func() []string) { daemonsOwn.Store(&names) }

// IsOwnToken reports whether a variable is named like one that Spinney keeps a token in.
func IsOwnToken(name string) bool {
	return strings.HasPrefix(name, "SPINNEY_") && strings.Contains(name, "TOKEN")
}

// WithoutTokens takes the daemon's own tokens out of an environment, in place.
func WithoutTokens(env []string) []string {
	var own []string
	if names := daemonsOwn.Load(); names != nil {
		own = (*names)()
	}
	return slices.DeleteFunc(env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return IsOwnToken(name) || slices.Contains(own, name)
	})
}

// Inherited is the part of this process's environment that an agent's programs get.
func Inherited() []string {
	return slices.DeleteFunc(WithoutTokens(os.Environ()), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "" || slices.Contains(withheld, name)
	})
}
