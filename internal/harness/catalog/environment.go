package catalog

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// withheld are the variables that describe whatever started the daemon, not the user.
var withheld = []string{
	// An agent whose tool started it. Some harnesses refuse to nest, or join that agent's session.
	"AI_AGENT", "CLAUDECODE", "CLAUDE_AGENT_SDK_VERSION", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT",
	"CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT", "CLAUDE_ENV_FILE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR",
	"CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_THREAD_ID", "CURSOR_AGENT", "GEMINI_CLI", "OPENCODE",
	// A git hook or alias. These would point the agent's git at another checkout.
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_DIR", "GIT_GRAFT_FILE",
	"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_QUARANTINE_PATH",
	"GIT_SHALLOW_FILE", "GIT_WORK_TREE",
	"PWD", "OLDPWD", "SPINNEY_PORT",
}

// environment is a child's variables.
type environment map[string]string

func childEnvironment(extra map[string]string) environment {
	env := environment{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		ourToken := strings.HasPrefix(name, "SPINNEY_") && strings.Contains(name, "TOKEN")
		if name != "" && !ourToken && !slices.Contains(withheld, name) {
			env[canonical(name)] = value
		}
	}
	return env.with(extra)
}

func canonical(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

func (env environment) with(extra map[string]string) environment {
	merged := maps.Clone(env)
	for name, value := range extra {
		merged[canonical(name)] = value
	}
	return merged
}

func (env environment) get(name string) string { return env[canonical(name)] }

func (env environment) home() string { return cmp.Or(env.get("HOME"), env.get("USERPROFILE")) }

// xdg is a program's folder of one kind, such as DATA, which is under home at usual unless a variable moves it.
func (env environment) xdg(kind, usual, program string) string {
	return filepath.Join(cmp.Or(env.get("XDG_"+kind+"_HOME"), filepath.Join(env.home(), usual)), program)
}

// withDotenv adds the variables in these files that are not set yet.
func (env environment) withDotenv(paths ...string) environment {
	merged := maps.Clone(env)
	for _, path := range paths {
		for line := range strings.Lines(string(readConfig(path))) {
			name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
			value, _, _ = strings.Cut(value, " #")
			if name = canonical(strings.TrimSpace(name)); merged[name] == "" && name != "" {
				merged[name] = strings.Trim(value, ` "'`)
			}
		}
	}
	return merged
}

func (env environment) list() []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list
}

// find returns a program's absolute path, or nothing. A relative path is never followed,
// since from an agent's folder it would run whatever the repository holds under that name.
func (env environment) find(program string) string {
	candidates := []string{program}
	if rest, ok := strings.CutPrefix(program, "~/"); ok {
		candidates = []string{filepath.Join(env.home(), rest)}
	} else if filepath.Base(program) == program {
		for _, dir := range filepath.SplitList(env.get("PATH")) {
			candidates = append(candidates, filepath.Join(dir, program))
		}
	}
	for _, candidate := range candidates {
		if !filepath.IsAbs(candidate) {
			continue
		}
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	return ""
}
