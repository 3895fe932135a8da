package update

import (
	"context"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// Commit is one for a branch. It has the user's identity and signing, because it will be pushed with theirs.
type Commit struct {
	Tree, Message string
	Parents       []string
	// Author holds GIT_AUTHOR_ variables, for a commit that is made again.
	Author []string
}

// Make writes the commit. It runs no hook and moves no branch.
func (c Commit) Make(ctx context.Context, repo *git.Repo) (string, error) {
	args, env := []string{"commit-tree"}, c.Author
	for _, parent := range c.Parents {
		args = append(args, "-p", parent)
	}
	if repo.Command("var", "GIT_COMMITTER_IDENT").Run(ctx) != nil {
		env = append([]string{"GIT_AUTHOR_NAME=Spinney", "GIT_AUTHOR_EMAIL=spinney@localhost", "GIT_COMMITTER_NAME=Spinney", "GIT_COMMITTER_EMAIL=spinney@localhost"}, env...)
	} else if signs, _ := repo.Command("config", "--type=bool", "commit.gpgSign").Line(ctx); signs == "true" { // unset is an error to git
		args = append(args, "--gpg-sign")
	}
	commit, err := repo.Command(append(args, c.Tree)...).Env(env...).Stdin(strings.NewReader(c.Message + "\n")).Line(ctx)
	if api.HasCode(err, api.CodeGitFailed) {
		failure := api.Errorf(api.CodeGitFailed, "Git could not make a commit in %s, so nothing was changed. Fix what its output names, and try again.", repo.Top)
		failure.Output = api.AsError(err).Output
		return "", failure
	}
	return commit, err
}
