package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
)

// survey asks the remotes what they have, settles where the branch goes, and refuses what a push would be wrong to try.
func (p *publishing) survey(ctx context.Context, one *part) error {
	if err := p.chooseFork(ctx, one); err != nil {
		return err
	}
	listed, err := p.list(ctx, one.Main, one.Push, one.Head, one.BaseBranch)
	if err != nil {
		return err
	}
	if one.theirs = listed.tips[one.Head]; one.isOpen() {
		if one.theirs == "" {
			return errHeadDeleted(one.Head, one.Link.Number)
		}
		return p.requireAhead(ctx, one)
	}
	if one.Head == listed.defaultBranch {
		return one.errOnBase()
	}
	if !one.pushesToBaseRepository() {
		if listed, err = p.list(ctx, one.Main, one.Base, one.BaseBranch); err != nil {
			return err
		}
	}
	if err := p.chooseBase(ctx, one, listed); err != nil {
		return err
	}
	seen := one.record.SeenOn == one.place()
	switch {
	case one.theirs == "" && seen && one.Link != nil && !p.opens:
		return api.Errorf(api.CodeBranchDeleted, "#%d is %s and its branch was deleted, so nothing was pushed. Open another pull request for the new work.", one.Link.Number, one.Link.State)
	case one.theirs == "" && seen && one.Link == nil:
		p.warnings = append(p.warnings, fmt.Sprintf("%s had been deleted from %s, and is pushed again.", one.Head, one.Push))
	case one.theirs != "" && one.mayBeShared(p.agent) && one.proposal.Base == "":
		return api.Errorf(api.CodeRefused, "The agent is on %s, which %s already has and others may share, so nothing was pushed. If it is yours to push, name its base, as with `spinney pr %s --base BRANCH`. Otherwise give the agent a branch of its own.",
			one.Head, one.Push, p.agent.ID)
	}
	return p.requireAhead(ctx, one)
}

func (p *publishing) chooseFork(ctx context.Context, one *part) error {
	if one.isOpen() || !one.pushesToBaseRepository() {
		return nil
	}
	forks := p.request.Fork && (!p.forksSome || p.isReadOnly(ctx, one.Base))
	if one.Base.Repository == nil && forks {
		return api.Errorf(api.CodeUnknownForge, "Spinney does not know the forge at %s, so it cannot make a fork. Add yours as a remote, and name it with \"git config remote.pushDefault NAME\".", one.Base.Address)
	} else if one.Base.Repository == nil {
		return nil
	}
	base := *one.Base.Repository
	if !forks {
		if facts, err := p.repository(ctx, base, true); err == nil && !facts.CanPush && p.opens { // a push alone may have a key that can
			return api.Errorf(api.CodeForgeScope, "You may not push to %s. Push to your fork, with `spinney pr %s --fork`.", base.Name, p.agent.ID)
		} else if err == nil && facts.TokenFault != nil && p.opens {
			return facts.TokenFault
		}
		return nil
	}
	if _, err := p.repository(ctx, base, false); err != nil { // it may not need one
		return err
	}
	server, err := p.signIn(ctx, base.Forge)
	if err != nil {
		return err
	}
	fork, err := server.Fork(ctx, base.Name)
	if err != nil {
		return err
	}
	one.Push = one.beside(fork.Name)
	return one.note(ctx, p.Service, func(r *record) { r.Fork = fork.Name })
}

// isReadOnly also holds for a repository that its forge has said nothing of.
func (s *Service) isReadOnly(ctx context.Context, remote Remote) bool {
	if remote.Repository == nil {
		return false
	}
	facts, _ := s.repository(ctx, *remote.Repository, false)
	return !facts.CanPush
}

// chooseBase falls back on the remote's default for a base branch that is only on this machine.
func (p *publishing) chooseBase(ctx context.Context, one *part, listed remoteBranches) error {
	if listed.tips[one.BaseBranch] == "" {
		switch {
		case one.proposal.Base != "":
			return api.Errorf(api.CodeInvalid, "%s has no branch %q to merge into. Push it first, or choose another base.", one.Base, one.proposal.Base)
		case listed.tips[listed.defaultBranch] == "" && p.opens && one.Base.Repository != nil:
			return api.Errorf(api.CodeRefused, "%s has no branch to merge into. Push %s there first.", one.Base, cmp.Or(one.BaseBranch, "the base branch"))
		case listed.tips[listed.defaultBranch] == "":
			return nil
		case one.BaseBranch != "" && one.Base.Repository != nil:
			p.warnings = append(p.warnings, fmt.Sprintf("%s has no branch %s, so the base is %s.", one.Base, one.BaseBranch, listed.defaultBranch))
		}
		one.BaseBranch = listed.defaultBranch
	}
	if known, _ := one.Main.Resolve(ctx, one.baseRefs()[1]); known == listed.tips[one.BaseBranch] {
		return nil
	}
	_, err := p.FetchBase(ctx, one.Target)
	return err
}

// requireAhead refuses a push that could only succeed by force.
func (p *publishing) requireAhead(ctx context.Context, one *part) (err error) {
	if one.theirs == "" || one.commit == "" {
		return nil
	}
	if one.theirs, err = p.obtain(ctx, one.Main, one.Push, one.Head, one.theirs); err != nil {
		return err
	}
	lacked, err := countCommits(ctx, one.Main, one.theirs, one.commit)
	if err != nil || lacked == 0 {
		return err
	}
	if one.Link == nil && one.record.SeenOn != one.place() && one.Head == one.Branch && one.Checkout.BaseBranch != one.Branch && !one.sharesWork(ctx, one.theirs) {
		return api.Errorf(api.CodePushRejected, "%s already has a branch %s, with other work, and Spinney never pushes over that. Rename the agent's with \"git branch -m NAME\" in %s.",
			one.Push, one.Head, one.Checkout.Path)
	}
	if err := one.note(ctx, p.Service, func(r *record) { r.Seen, r.SeenOn = one.theirs, one.place() }); err != nil {
		return err
	}
	return api.Errorf(api.CodePushRejected, "%s on %s has %s that the agent lacks, and Spinney never pushes over them. Pull them in, in the Pull request tab or with `spinney pr pull %s`, and push again.",
		one.Head, one.Push, lexical.Count(lacked, "commit"), p.agent.ID)
}

func (t *Target) note(ctx context.Context, s *Service, edit func(*record)) (err error) {
	_, t.record, err = s.change(context.WithoutCancel(ctx), t.key, func(r *record) error { edit(r); return nil })
	return err
}

// push sends one exact commit, so nothing that the agent does meanwhile goes with it.
func (p *publishing) push(ctx context.Context, one *part) error {
	output, sends := "", one.commit != one.theirs
	if sends {
		if one.commit == "" { // git would delete the remote's branch
			return api.Errorf(api.CodeRefused, "%s has no commits in %s, so nothing was pushed.", one.Branch, one.opened.Repo.Top)
		}
		if err := p.requirePublishable(ctx, one.Target); err != nil {
			return err
		}
		// The hooks in a copy are whatever the host sent, so those of the user's own checkout run.
		repo := one.opened.Repo
		if agent.IsRemote(p.agent) {
			repo = one.Main
		}
		if err := p.uploadLarge(ctx, repo, one); err != nil {
			return err
		}
		var err error
		output, err = p.reach(ctx, one.Push, true, pushPatience, func(where string) *git.Command {
			command := pushCommand(repo, where, one.commit, git.BranchPrefix+one.Head)
			if p.request.SkipHooks {
				return command
			}
			return command.AsUser()
		})
		if err != nil {
			return err
		}
	}
	if sends || !one.isOpen() {
		p.warnings = append(p.warnings, one.cautions(ctx, p.agent, one.standing)...)
	}
	err := one.note(ctx, p.Service, func(r *record) {
		r.Seen, r.SeenOn, r.Branch, r.Printed = one.commit, one.place(), one.Branch, cmp.Or(linkIn(output), r.Printed)
		if !r.isOpen() && (one.proposal.Base != "" || one.BaseBranch != one.Checkout.BaseBranch) {
			r.Base = one.BaseBranch
		}
		if sends {
			r.PushedAt, r.Before = time.Now().UTC(), r.headCommit()
		}
	})
	if err == nil && sends && one.record.isOpen() {
		one.record, _ = p.reread(ctx, one.key) // the push stands, and a failure to read is shown with the pull request
	}
	return err
}

// uploadLarge sends LFS objects where the pre-push hook, which usually does, is skipped or missing.
func (p *publishing) uploadLarge(ctx context.Context, repo *git.Repo, one *part) error {
	_, err := repo.Command("grep", "--quiet", "--fixed-strings", "filter=lfs", one.commit, "--", ":(glob)**/.gitattributes").Env("GIT_LITERAL_PATHSPECS=0").Output(ctx)
	if git.ExitedWith(err, 1) {
		return nil
	} else if err != nil {
		return err
	}
	hooks, _ := repo.HooksDir(ctx)
	if hook, _ := os.ReadFile(filepath.Join(hooks, "pre-push")); strings.Contains(string(hook), "lfs") && !p.request.SkipHooks {
		return nil
	}
	if repo.Command("lfs", "version").Run(ctx) != nil {
		p.warnings = append(p.warnings, fmt.Sprintf("%s uses Git LFS, which is not installed, so no large file was uploaded. Install it, and run \"git lfs push --all\" for the branch.", one.Root))
		return nil
	}
	_, err = p.reach(ctx, one.Push, true, pushPatience, func(where string) *git.Command { return repo.Command("lfs", "push", where, one.commit) })
	if api.HasCode(err, api.CodeGitFailed) {
		return withOutput(api.Errorf(api.CodePushRejected, "Git LFS could not upload the large files to %s, so the branch was not pushed. Its output says why.", one.Push), api.AsError(err).Output)
	}
	return err
}
