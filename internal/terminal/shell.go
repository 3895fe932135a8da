package terminal

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
)

// outer are the variables that describe the terminal in which the daemon was started, if it was.
var outer = []string{
	"TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "COLUMNS", "LINES", "SHLVL",
	"TMUX", "TMUX_PANE", "STY", "VTE_VERSION", "WT_SESSION", "KITTY_WINDOW_ID", "ITERM_SESSION_ID", "WINDOWID", "GPG_TTY", "SSH_TTY",
}

// Environment is the user's login environment for a program in dir, with more NAME=value variables, which win.
func Environment(dir string, more ...string) []string {
	env := slices.DeleteFunc(proc.Inherited(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(outer, name)
	})
	env = append(env, "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=Spinney", "PWD="+dir)
	if cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG")) == "" { // as when started from a launcher
		env = append(env, "LC_CTYPE="+map[bool]string{true: "UTF-8", false: "C.UTF-8"}[runtime.GOOS == "darwin"])
	}
	return append(env, more...)
}

// Shell returns the command for an interactive shell: the terminalShell setting, or else the user's own.
func Shell(setting []string) ([]string, error) {
	if len(setting) == 0 {
		return ownShell(), nil
	}
	program := setting[0]
	if rest, ok := strings.CutPrefix(program, "~/"); ok {
		home, _ := os.UserHomeDir()
		program = filepath.Join(home, rest)
	}
	// A relative path would run whatever the repository holds under that name.
	path, err := exec.LookPath(program)
	if err != nil || !filepath.IsAbs(path) {
		return nil, api.Errorf(api.CodeBadSettings, "The shell %q was not found. Set terminalShell to a program on your PATH or to a full path, or leave it empty.", setting[0])
	}
	return append([]string{path}, setting[1:]...), nil
}

func ownShell() []string {
	for _, name := range []string{os.Getenv("SHELL"), "pwsh.exe", "powershell.exe", "bash"} {
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) && strings.HasSuffix(path, ".exe") == (runtime.GOOS == "windows") {
			return []string{path}
		}
	}
	return []string{cmp.Or(os.Getenv("ComSpec"), "/bin/sh")}
}

// Script returns the command that runs a command line: with sh, or on Windows with PowerShell.
func Script(line string) []string {
	if runtime.GOOS == "windows" {
		return []string{"powershell.exe", "-NoLogo", "-NoProfile", "-Command", line}
	}
	return []string{"/bin/sh", "-c", line}
}
