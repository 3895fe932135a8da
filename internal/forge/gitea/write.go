package gitea

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// mergeRetry is the pause before asking again a server that is still trying the merge. It tells nobody when it has finished.
const mergeRetry = 500 * time.Millisecond

func (s *server) Open(ctx context.Context, repo string, proposal forge.Proposal) (int, error) {
	if s.token == "" {
		return 0, forge.NoToken(s.url)
	}
	if number, err := s.findIn(ctx, repo, proposal.Head, sdk.StateOpen); number != 0 || err != nil {
		return number, err
	}
	options := sdk.CreatePullRequestOption{Head: proposal.Head.Name, Base: proposal.Base, Title: proposal.Title, Body: proposal.Body}
	if fork := cmp.Or(proposal.Head.Repo, repo); !strings.EqualFold(fork, repo) {
		forkOwner, _ := split(fork)
		options.Head = forkOwner + ":" + options.Head
	}
	if proposal.Draft && !draftMarks().MatchString(options.Title) {
		options.Title = draftPrefix + options.Title
	}
	owner, name := split(repo)
	pr, _, err := s.api(ctx).CreatePullRequest(owner, name, options)
	if err == nil {
		return int(pr.Index), nil
	}
	// Another request may have been first, or only the answer may have been lost.
	if number, _ := s.findIn(ctx, repo, proposal.Head, sdk.StateOpen); number != 0 {
		return number, nil
	}
	if notFound(err) {
		return 0, api.Errorf(api.CodeBranchDeleted, "%s does not have both %s and %s, or %s takes no pull requests. Push the branch again, or choose another base.",
			s.url, options.Head, options.Base, repo)
	}
	return 0, s.explain(ctx, err, "open a pull request in "+repo)
}

func (s *server) edit(ctx context.Context, pull forge.Pull, change sdk.EditPullRequestOption) (*sdk.PullRequest, error) {
	owner, name := split(pull.Repo)
	pr, _, err := s.api(ctx).EditPullRequest(owner, name, int64(pull.Number), change)
	return pr, s.explain(ctx, err, "change "+named(pull))
}

func (s *server) SetBody(ctx context.Context, pull forge.Pull, body string) error {
	_, err := s.edit(ctx, pull, sdk.EditPullRequestOption{Body: &body})
	return err
}

func (s *server) MarkReady(ctx context.Context, pull forge.Pull) error {
	pr, err := s.pull(ctx, pull)
	if err != nil {
		return err
	}
	if title, _ := titleOf(pr); title != pr.Title {
		if pr, err = s.edit(ctx, pull, sdk.EditPullRequestOption{Title: title}); err != nil {
			return err
		}
	}
	if _, draft := titleOf(pr); draft {
		return api.Errorf(api.CodeRefused, "The start of its title makes %s a draft. Change the title on %s.", named(pull), s.url)
	}
	return nil
}

func (s *server) Merge(ctx context.Context, pull forge.Pull, method api.LandMethod, headCommit string) error {
	owner, name := split(pull.Repo)
	repo, _, err := s.api(ctx).GetRepo(owner, name)
	if err != nil {
		return s.explain(ctx, err, "merge "+named(pull))
	}
	styles := stylesOf(repo)
	at := slices.IndexFunc(styles, func(each mergeStyle) bool { return each.method == method || method == "" })
	if at < 0 {
		return api.Errorf(api.CodeRefused, "%s does not allow the method %s. Choose another.", pull.Repo, method)
	}
	for giveUp := time.Now().Add(checkTime); ; {
		if merged, err := s.alreadyMerged(ctx, pull, headCommit); merged || err != nil {
			return err
		}
		_, _, err := s.api(ctx).MergePullRequest(owner, name, int64(pull.Number), sdk.MergePullRequestOption{Style: styles[at].style, HeadCommitId: headCommit})
		if message, _ := refusedWith(err, http.StatusMethodNotAllowed); !strings.Contains(message, "try again later") || time.Now().After(giveUp) {
			return s.explainMerge(ctx, pull, err)
		}
		select {
		case <-time.After(mergeRetry):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// alreadyMerged fails if the pull request is no longer one to merge at that commit.
func (s *server) alreadyMerged(ctx context.Context, pull forge.Pull, headCommit string) (bool, error) {
	pr, err := s.pull(ctx, pull)
	if err != nil {
		return false, err
	}
	switch _, draft := titleOf(pr); {
	case pr.Head.Sha != headCommit:
		return false, movedOn(pull)
	case pr.HasMerged:
		return true, nil
	case pr.State == sdk.StateClosed:
		return false, api.Errorf(api.CodeRefused, "%s is closed. Reopen it on %s first.", named(pull), s.url)
	case draft:
		return false, api.Errorf(api.CodeRefused, "%s is a draft. Mark it ready first.", named(pull))
	}
	return false, nil
}

func movedOn(pull forge.Pull) error {
	return api.Errorf(api.CodeChangedMeanwhile, "The branch of %s has changed since you saw it, so it was not merged. Look at it again.", named(pull))
}

func (s *server) explainMerge(ctx context.Context, pull forge.Pull, err error) error {
	conflict, conflicts := refusedWith(err, http.StatusConflict)
	switch rule, ruled := refusedWith(err, http.StatusMethodNotAllowed); {
	case strings.Contains(conflict, "out of date"):
		return movedOn(pull)
	case conflicts, strings.Contains(rule, "try again later"):
		return api.Errorf(api.CodeConflict, "%s conflicts with its base, or %s is still working out whether it does. Bring the base in, or try again.", named(pull), s.url)
	case strings.Contains(rule, "User not allowed"):
		return api.Errorf(api.CodeForgeScope, "%s does not let you merge %s. Ask someone who may write to its base.", s.url, named(pull))
	case ruled:
		return api.Errorf(api.CodeBranchProtected, "A rule of its base keeps %s from being merged: %s.", named(pull), s.said(cmp.Or(rule, "the forge does not say which")))
	}
	return s.explain(ctx, err, "merge "+named(pull))
}

// unwanted is the refusal of a file that this server takes none like.
type unwanted struct{ why *api.Error }

func (u unwanted) Error() string   { return u.why.Message }
func (u unwanted) Unwrap() []error { return []error{u.why, errors.ErrUnsupported} }

// Attach takes a file of the same name that is there already for this one, so that a second try uploads nothing.
func (s *server) Attach(ctx context.Context, pull forge.Pull, fileName string, content io.Reader) (string, error) {
	owner, name := split(pull.Repo)
	there, _, err := s.api(ctx).ListIssueAttachments(owner, name, int64(pull.Number))
	var attachment *sdk.Attachment
	if at := slices.IndexFunc(there, func(each *sdk.Attachment) bool { return each != nil && each.Name == fileName }); at >= 0 {
		attachment = there[at]
	} else if err == nil {
		attachment, _, err = s.api(forge.Streamed(ctx)).CreateIssueAttachment(owner, name, int64(pull.Number), content, fileName)
	}
	if message, refused := refusedWith(err, http.StatusBadRequest, http.StatusUnprocessableEntity); refused {
		return "", unwanted{api.Errorf(api.CodeRefused, "%s does not take %s: %s.", s.url, fileName, s.said(message))}
	} else if err == nil && s.link(attachment.DownloadURL) == "" {
		err = errNoAnswer
	}
	if err != nil {
		return "", s.explain(ctx, err, "attach "+fileName+" to "+named(pull))
	}
	return s.link(attachment.DownloadURL), nil
}
