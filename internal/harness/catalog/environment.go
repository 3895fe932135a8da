package catalog

import (
	"cmp"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/proc"
)

// environment is a child's variables.
type environment map[string]string

func childEnvironment(extra map[string]string) environment {
	env := environment{}
	for _, variable := range proc.Inherited() {
		name, value, _ := strings.Cut(variable, "=")
		env[canonical(name)] = value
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
