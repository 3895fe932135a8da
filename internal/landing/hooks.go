package landing

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

var commitHooks = []string{"pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg"}

// hooksOf lists those of the commit hooks that a checkout has.
func hooksOf(ctx context.Context, repo *git.Repo) []string {
	dir, _ := repo.HooksDir(ctx) // a failure finds none
	return slices.DeleteFunc(slices.Clone(commitHooks), func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return dir == "" || err != nil
	})
}

// commit makes a root's commits, and leaves its scratch worktree on the last. The hooks see all of the agent's changes staged on the tip.
func (t *attempt) commit(ctx context.Context, r *root) error {
	if err := r.recordSubmodules(ctx); err != nil {
		return err
	}
	var hooks []string
	if !t.rec.SkipHooks {
		if hooks = hooksOf(ctx, r.scratch); len(hooks) == 0 && len(hooksOf(ctx, r.Main)) > 0 {
			t.rec.warn("No git hooks ran for %s, because a new worktree lacks them. Install them in its setup commands.", r.Main.Top)
		}
	}
	if len(hooks) > 0 {
		if err := t.show(ctx, "Running the git hooks"); err != nil {
			return err
		}
		if err := t.judgeFiles(ctx, r, hooks); err != nil {
			return err
		}
	}
	if err := r.commit(ctx, func(message string) (string, error) { return t.judgeMessage(ctx, r, hooks, message) }); err != nil {
		return err
	}
	return r.scratch.SetHead(ctx, git.Head{Commit: r.result}, "spinney: land")
}

func (t *attempt) runHook(ctx context.Context, r *root, name string, args ...string) error {
	return t.limited(ctx, "The "+name+" hook", func(ctx context.Context) error {
		_, err := r.scratch.Command(append([]string{"hook", "run", "--ignore-missing", name, "--"}, args...)...).AsUser().Transcript(ctx)
		return err
	})
}

// judgeFiles takes whatever the hooks stage, such as a formatter's changes, into what lands.
func (t *attempt) judgeFiles(ctx context.Context, r *root, hooks []string) error {
	if err := r.resetScratch(ctx); err != nil {
		return err
	}
	for _, name := range hooks {
		if name != "pre-commit" && (name != "pre-merge-commit" || t.rec.Method != api.LandMerge) {
			continue
		}
		if err := t.runHook(ctx, r, name); api.HasCode(err, api.CodeGitFailed) {
			why := api.Errorf(api.CodeGitFailed, "The %s hook of %s refused the agent's work.", name, r.Main.Top)
			why.Output = api.AsError(err).Output
			return &fault{detail: name + " hook failed", why: why}
		} else if err != nil {
			return err
		}
	}
	staged, err := r.scratch.Command("write-tree").Line(ctx)
	if err != nil {
		return err
	}
	changes, err := r.Main.Changes(ctx, r.tree, staged)
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	if r.tree = staged; len(paths) > 0 {
		t.rec.warn("A git hook changed %s, and its version lands.", git.NamePaths(paths))
	}
	return err
}

func (t *attempt) judgeMessage(ctx context.Context, r *root, hooks []string, message string) (string, error) {
	file := filepath.Join(r.scratch.GitDir, "COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(message+"\n"), 0o600); err != nil {
		return "", err
	}
	for _, call := range [][]string{{"prepare-commit-msg", file, "message"}, {"commit-msg", file}} {
		if !slices.Contains(hooks, call[0]) {
			continue
		}
		if err := t.runHook(ctx, r, call[0], call[1:]...); api.HasCode(err, api.CodeGitFailed) {
			subject, _, _ := strings.Cut(message, "\n")
			why := api.Errorf(api.CodeRefused, "The %s hook of %s refused the message %q, so nothing was landed. Land the agent again with a message of your own, or by another method.", call[0], r.Main.Top, subject)
			why.Output = api.AsError(err).Output
			return "", why
		} else if err != nil {
			return "", err
		}
	}
	amended, err := os.ReadFile(file)
	return strings.TrimSpace(string(amended)), err
}
