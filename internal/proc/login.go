package proc

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	loginTimeout  = 5 * time.Second
	maxLoginBytes = 4 << 20
)

// LoginEnvironment returns this process's environment, completed from the user's login shell,
// because an app started from a launcher has a minimal one. This process's own variables win,
// and PATH is merged. A shell that is unknown, fails or takes too long adds nothing.
func LoginEnvironment(ctx context.Context) []string {
	shell := os.Getenv("SHELL")
	if shell == "" || runtime.GOOS == "windows" {
		return os.Environ()
	}
	return mergeEnvironments(os.Environ(), askShell(ctx, shell))
}

// askShell is not tracked: what a profile starts on purpose, such as ssh-agent, must live on.
func askShell(ctx context.Context, shell string) []string {
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	// A file, unlike a pipe, can stay open in the profile's background jobs without holding us up.
	out, err := os.CreateTemp("", "spinney-login-")
	if err != nil {
		return nil
	}
	defer closeAll(out)
	_ = os.Remove(out.Name())

	fence := newMarker()
	script := "echo " + fence + "; /usr/bin/env -0; echo " + fence
	args := []string{"-l", "-i", "-c", script}
	if strings.HasSuffix(shell, "csh") { // takes -l only on its own
		args = args[1:]
	}
	cmd := exec.CommandContext(ctx, shell, args...)
	cmd.Dir, _ = os.UserHomeDir()
	cmd.Stdout = out
	cmd.SysProcAttr = detached()
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	_ = cmd.Run() // the fences say whether the answer is whole

	printed := make([]byte, maxLoginBytes)
	size, _ := out.ReadAt(printed, 0)
	parts := strings.Split(string(printed[:size]), fence+"\n")
	if len(parts) < 3 {
		return nil
	}
	return strings.Split(parts[len(parts)-2], "\x00")
}

func mergeEnvironments(own, login []string) []string {
	merged := slices.Clone(own)
	for _, variable := range login {
		name, value, ok := strings.Cut(variable, "=")
		if !ok || name == "" || slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL"}, name) {
			continue
		}
		at := slices.IndexFunc(merged, func(v string) bool { return strings.HasPrefix(v, name+"=") })
		if at < 0 {
			merged = append(merged, variable)
		} else if name == "PATH" {
			merged[at] = "PATH=" + mergePaths(strings.TrimPrefix(merged[at], "PATH="), value)
		}
	}
	return merged
}

// mergePaths keeps our order, and puts the shell's other folders ahead of the system's,
// so that a version manager's Node wins over an old one in /usr/bin.
func mergePaths(own, login string) string {
	system := []string{"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"}
	dirs := filepath.SplitList(own)
	at := slices.IndexFunc(dirs, func(dir string) bool { return slices.Contains(system, dir) })
	if at < 0 {
		at = len(dirs)
	}
	for _, dir := range filepath.SplitList(login) {
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = slices.Insert(dirs, at, dir)
			at++
		}
	}
	return strings.Join(dirs, string(os.PathListSeparator))
}
