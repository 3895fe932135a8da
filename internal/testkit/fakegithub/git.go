package fakegithub

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// gitEnv hides the settings of whoever runs the test. With no collection of garbage every ref stays a loose file.
func (s *Server) gitEnv() []string {
	env := []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "LC_ALL=C"}
	settings := []string{"gc.auto=0", "maintenance.auto=false", "receive.autogc=false", "core.fsync=none", "core.hooksPath=" + s.dir}
	for i, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, value))
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
}

// try runs git as a user, and returns its output without the final newline.
func (r *Repo) try(user, input string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = r.Dir, strings.NewReader(input), &stderr
	cmd.Env = append(r.s.gitEnv(), "GIT_AUTHOR_NAME="+user, "GIT_AUTHOR_EMAIL="+user+"@example.com",
		"GIT_COMMITTER_NAME="+user, "GIT_COMMITTER_EMAIL="+user+"@example.com")
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

func (r *Repo) run(user, input string, args ...string) string {
	r.s.t.Helper()
	output, err := r.try(user, input, args...)
	if err != nil {
		r.s.t.Errorf("fakegithub: %v", err)
	}
	return output
}

// Git runs git in the bare repository, and returns its output without the final newline.
func (r *Repo) Git(args ...string) string {
	r.s.t.Helper()
	defer r.s.look()()
	return r.run(Owner, "", args...)
}

// Tip returns a branch's commit, or nothing if there is no such branch.
func (r *Repo) Tip(branch string) string {
	content, _ := os.ReadFile(filepath.Join(r.Dir, "refs", "heads", branch))
	return strings.TrimSpace(string(content))
}

// File returns what a file holds in a branch or commit, or nothing if it is not there.
func (r *Repo) File(revision, path string) string {
	cmd := exec.Command("git", "cat-file", "blob", revision+":"+path)
	cmd.Dir, cmd.Env = r.Dir, r.s.gitEnv()
	content, _ := cmd.Output()
	return string(content)
}

// Commit changes files on a branch, which starts at the default one if it is new. Empty content deletes a file.
// No protection stops it.
func (r *Repo) Commit(user, branch, message string, files map[string]string) string {
	r.s.t.Helper()
	defer r.s.change()()
	return r.commit(user, branch, message, files)
}

func (r *Repo) commit(user, branch, message string, files map[string]string) string {
	r.s.t.Helper()
	var script strings.Builder
	fmt.Fprintf(&script, "commit refs/heads/%s\ncommitter %s <%[2]s@example.com> now\ndata %d\n%s\n", branch, user, len(message), message)
	for _, parent := range []string{r.Tip(branch), r.Tip(r.defaultBranch)} {
		if parent != "" {
			fmt.Fprintf(&script, "from %s\n", parent)
			break
		}
	}
	for path, content := range files {
		if content == "" {
			fmt.Fprintf(&script, "D %s\n", path)
		} else {
			fmt.Fprintf(&script, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
		}
	}
	r.run(user, script.String(), "fast-import", "--quiet", "--date-format=now")
	return r.Tip(branch)
}

// DeleteBranch also closes the pull requests from and into it.
func (r *Repo) DeleteBranch(branch string) {
	r.s.t.Helper()
	defer r.s.change()()
	r.run(Owner, "", "update-ref", "-d", "refs/heads/"+branch)
}
