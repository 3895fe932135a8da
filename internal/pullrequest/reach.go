package pullrequest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// The longest that git may take with a remote. A push includes its hook.
const (
	listPatience  = time.Minute
	fetchPatience = 10 * time.Minute
	pushPatience  = 30 * time.Minute
)

// reach runs a git command against a remote, and returns what it printed. It signs in with the user's own helpers, and then with the forge's
// token. A remote that cannot be used over SSH, as on a host that has no key, is tried again at the forge's web address.
func (s *Service) reach(ctx context.Context, remote Remote, byName bool, patience time.Duration, command func(where string) *git.Command) (string, error) {
	env := []string{"SSH_ASKPASS_REQUIRE=never", "GIT_ASKPASS=", "LANGUAGE=en"}
	if os.Getenv("GIT_HTTP_LOW_SPEED_LIMIT") == "" {
		env = append(env, "GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=120")
	}
	var login []string
	if remote.Repository != nil {
		login = s.opts.Forges.GitLogin(ctx, remote.Repository.Forge)
	}
	try := func(where string) (string, error) {
		bounded, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		output, err := command(where).Env(env...).Env(login...).Transcript(bounded)
		switch output = s.opts.Forges.Redact(output); {
		case err == nil || ctx.Err() != nil:
			return output, err
		case bounded.Err() != nil:
			return output, withOutput(api.Errorf(api.CodeForgeUnreachable, "Git had not finished with %s after %s, and was stopped. Check the connection, and try again.", remote, patience), output)
		}
		return output, explain(remote, output)
	}
	where := remote.Address
	if byName && remote.Name != "" && !remote.relative {
		where = remote.Name
	}
	output, err := try(where)
	if len(login) == 0 || isWeb(remote.Address) || !wasKeptOut(err, output) {
		return output, err
	}
	return try(webAddress(*remote.Repository))
}

// wasKeptOut reports whether git failed before it was let into a repository, as with another account's key. A push URL such as
// "no_push" fails in the same words, but the user means it to.
func wasKeptOut(err error, output string) bool {
	return api.HasCode(err, api.CodeForgeLogin) || api.HasCode(err, api.CodeForgeUnreachable) ||
		err != nil && !api.HasCode(err, api.CodePushRejected) &&
			strings.Contains(output, "Could not read from remote repository") && !strings.Contains(output, "does not appear to be a git repository")
}

// remoteBranches is what a remote has now.
type remoteBranches struct {
	tips          map[string]string
	defaultBranch string
}

// list asks a remote for some branches, and for its default one.
func (s *Service) list(ctx context.Context, repo *git.Repo, remote Remote, branches ...string) (remoteBranches, error) {
	output, err := s.reach(ctx, remote, !remote.pushOnly, listPatience, func(where string) *git.Command {
		args := []string{"ls-remote", "--symref", "--", where, "HEAD"}
		for _, branch := range branches {
			args = append(args, git.BranchPrefix+branch)
		}
		return repo.Command(args...)
	})
	found := remoteBranches{tips: map[string]string{}}
	for line := range strings.SplitSeq(output, "\n") {
		value, ref, _ := strings.Cut(line, "\t")
		if target, symbolic := strings.CutPrefix(value, "ref: "+git.BranchPrefix); symbolic && ref == "HEAD" {
			found.defaultBranch = target
		} else if ref == "HEAD" && git.IsObjectID(value) {
			found.tips[found.defaultBranch] = value
		} else if branch, isBranch := strings.CutPrefix(ref, git.BranchPrefix); isBranch && git.IsObjectID(value) {
			found.tips[branch] = value
		}
	}
	delete(found.tips, "")
	return found, err
}

// Fetch brings a remote's ref into one of Spinney's own, and returns its commit. The user's remote-tracking branches stay
// as they are, since `push --force-with-lease` takes those for what the user has seen.
func (s *Service) Fetch(ctx context.Context, repo *git.Repo, from Remote, ref string) (string, error) {
	if from.Address == "" {
		return "", Target{Main: repo}.errNoRemote()
	}
	if !strings.HasPrefix(ref, "refs/") || repo.Command("check-ref-format", ref).Run(ctx) != nil {
		return "", api.Errorf(api.CodeInvalid, "%q cannot be the name of a branch.", strings.TrimPrefix(ref, git.BranchPrefix))
	}
	into := fetchedRef(from, ref)
	unlock, err := s.lock(ctx, repo.CommonDir+" "+into) // two fetches into one ref would fail on its lock
	if err != nil {
		return "", err
	}
	defer unlock()
	_, err = s.reach(ctx, from, !from.pushOnly, fetchPatience, func(where string) *git.Command {
		return repo.Command("fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=", "--", where, "+"+ref+":"+into)
	})
	if api.HasCode(err, api.CodeBranchDeleted) {
		return "", withOutput(api.Errorf(api.CodeBranchDeleted, "%s has no branch %s. It was deleted, or has not been pushed.", from, strings.TrimPrefix(ref, git.BranchPrefix)), api.AsError(err).Output)
	} else if err != nil {
		return "", err
	}
	return repo.Resolve(ctx, into)
}

// fetchedRef is named by a digest, so that the refs for "a" and "a/b" can both exist.
func fetchedRef(from Remote, ref string) string {
	return fmt.Sprintf("%sfetched/%x", snapshot.RefPrefix, sha256.Sum224([]byte(from.Address+" "+ref)))
}

// FetchBase fetches the branch that a target's pull request merges into, or would.
func (s *Service) FetchBase(ctx context.Context, t Target) (string, error) {
	if t.BaseBranch == "" && t.Base.Address != "" {
		listed, err := s.list(ctx, t.Main, t.Base)
		if err != nil {
			return "", err
		}
		t.BaseBranch = listed.defaultBranch
	}
	return s.Fetch(ctx, t.Main, t.Base, git.BranchPrefix+t.BaseBranch)
}

// FetchHead fetches the remote's own copy of the agent's branch.
func (s *Service) FetchHead(ctx context.Context, t Target) (string, error) {
	return s.Fetch(ctx, t.Main, t.Push, git.BranchPrefix+t.Head)
}

// PushRef sends a commit that is not an agent's work, such as one of artifacts. It runs no hook, and never forces.
func (s *Service) PushRef(ctx context.Context, repo *git.Repo, to Remote, commit, ref string) error {
	_, err := s.reach(ctx, to, true, pushPatience, func(where string) *git.Command { return pushCommand(repo, where, commit, ref) })
	return err
}

func pushCommand(repo *git.Repo, where, commit, ref string) *git.Command {
	return repo.Command("push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--", where, commit+":"+ref)
}

// obtain makes sure that the repository has the commit that a remote's branch was seen at, or a later one. It returns whichever that is.
func (s *Service) obtain(ctx context.Context, repo *git.Repo, from Remote, branch, commit string) (string, error) {
	if has(ctx, repo, commit) {
		return commit, nil
	}
	return s.Fetch(ctx, repo, from, git.BranchPrefix+branch)
}

// has is safe for a commit that a forge or a site names.
func has(ctx context.Context, repo *git.Repo, commit string) bool {
	if !git.IsObjectID(commit) {
		return false
	}
	held, err := repo.Has(ctx, commit)
	return err == nil && held
}
