// Package isolate keeps the third-party programs that tests run away from the network, from other
// processes, and from the logins and keys of whoever runs the tests. It does not hide files.
package isolate

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// stageVariable says how far in a process is: unset, then "init", then "tests".
const stageVariable = "SPINNEY_ISOLATE"

// Main runs a package's tests in namespaces with only loopback and their own processes, which all
// end with them. The environment is a fresh HOME and TMPDIR, a PATH with node, git and the
// system's programs, and the variables named in keep. Call it from TestMain; it does not return.
func Main(m *testing.M, keep ...string) {
	var status int
	var err error
	switch os.Getenv(stageVariable) {
	case "tests":
		status = m.Run()
	case "init":
		status, err = serveAsInit()
	default:
		status, err = enter(keep)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "These tests need Linux, and root or unprivileged user namespaces: %v\n", err)
		status = 1
	}
	os.Exit(status)
}

// Inside reports whether Main has isolated this process. What needs the network comes before, when it has not.
func Inside() bool { return os.Getenv(stageVariable) != "" }

func enter(keep []string) (int, error) {
	top, err := os.MkdirTemp("", "iso") // short, for the sockets below it
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(top) }()
	env, err := freshEnvironment(top)
	if err != nil {
		return 0, err
	}
	for _, name := range keep {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return runInNamespaces(append(env, stageVariable+"=init"))
}

func freshEnvironment(top string) ([]string, error) {
	for _, dir := range []string{"bin", "home", "t"} {
		if err := os.Mkdir(filepath.Join(top, dir), 0o700); err != nil {
			return nil, err
		}
	}
	// A version manager's shim would not work with another HOME, so Node names its own file.
	node, _ := exec.Command("node", "--print", "process.execPath").Output()
	git, _ := exec.LookPath("git")
	for name, path := range map[string]string{"node": strings.TrimSpace(string(node)), "git": git} {
		if path == "" {
			continue // the test that needs it says so
		}
		if err := os.Symlink(path, filepath.Join(top, "bin", name)); err != nil {
			return nil, err
		}
	}
	return []string{
		"HOME=" + filepath.Join(top, "home"), "TMPDIR=" + filepath.Join(top, "t"),
		"PATH=" + filepath.Join(top, "bin") + ":/usr/bin:/bin", "LANG=C.UTF-8",
	}, nil
}
