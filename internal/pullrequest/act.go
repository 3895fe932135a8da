package pullrequest

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// repeatWindow is how long the same comment in the same place counts as a retry.
const repeatWindow = 10 * time.Minute

// act runs one action at a time for an agent, on its pull request as that is now, and reads it again afterwards.
func (s *Service) act(ctx context.Context, a api.Agent, root string, do func(forge.Forge, Target, api.PullRequest) error) (api.Publications, error) {
	unlock, err := s.lock(ctx, a.ID)
	if err != nil {
		return api.Publications{}, err
	}
	defer unlock()
	ctx = forge.Fresh(ctx)
	t, err := s.linked(ctx, a, root)
	if err != nil {
		return api.Publications{}, err
	}
	server, err := s.signIn(ctx, t.Link.Repository.Forge)
	if err != nil {
		return api.Publications{}, err
	}
	if t.record, err = s.reread(ctx, t.key); err != nil {
		return api.Publications{}, err
	}
	t.aim(a)
	err = do(server, t, *t.record.PullRequest)
	_, _ = s.reread(withoutNews(ctx), t.key) // a failure to read is shown with the pull request
	if err != nil {
		return api.Publications{}, err
	}
	return s.describe(ctx, a, false, nil)
}

// Reply comments on a pull request, or in one of its threads.
func (s *Service) Reply(ctx context.Context, a api.Agent, request api.Reply) (api.Publications, error) {
	if strings.TrimSpace(request.Body) == "" {
		return api.Publications{}, api.Errorf(api.CodeInvalid, "A reply needs some text.")
	} else if len(request.Body) > maxBodyBytes {
		return api.Publications{}, api.Errorf(api.CodeTooLarge, "A reply can have %d bytes, and this has %d. Shorten it.", maxBodyBytes, len(request.Body))
	}
	return s.act(ctx, a, request.Root, func(server forge.Forge, _ Target, pr api.PullRequest) error {
		comments := pr.Comments
		if request.Thread != "" {
			i := slices.IndexFunc(pr.Threads, func(thread api.Thread) bool { return thread.ID == request.Thread })
			if i < 0 {
				return api.Errorf(api.CodeNotFound, "#%d has no thread %q. It may have been deleted. `spinney pr status %s` lists them.", pr.Number, request.Thread, a.ID)
			}
			comments = pr.Threads[i].Comments
		}
		if n := len(comments); n > 0 && strings.TrimSpace(comments[n-1].Body) == strings.TrimSpace(request.Body) && time.Since(comments[n-1].CreatedAt) < repeatWindow {
			if user, err := server.User(ctx); err != nil || strings.EqualFold(user, comments[n-1].Author) {
				return err
			}
		}
		return server.Reply(ctx, pullOf(&pr), request.Thread, request.Body)
	})
}

// MarkReady ends a draft.
func (s *Service) MarkReady(ctx context.Context, a api.Agent, root string) (api.Publications, error) {
	return s.act(ctx, a, root, func(server forge.Forge, _ Target, pr api.PullRequest) error {
		if pr.State != api.PullRequestOpen {
			return api.Errorf(api.CodeRefused, "#%d is %s, so it cannot be marked as ready.", pr.Number, pr.State)
		} else if !pr.Draft {
			return nil
		}
		return server.MarkReady(ctx, pullOf(&pr))
	})
}

// Merge has the forge merge the commit that was seen, and no later one.
func (s *Service) Merge(ctx context.Context, a api.Agent, request api.MergePullRequest) (api.Publications, error) {
	return s.act(ctx, a, request.Root, func(server forge.Forge, t Target, pr api.PullRequest) error {
		switch {
		case pr.State == api.PullRequestMerged:
			return nil
		case pr.State == api.PullRequestClosed:
			return api.Errorf(api.CodeRefused, "#%d is closed. Reopen it at %s first.", pr.Number, pr.URL)
		case request.Head != "" && !strings.HasPrefix(pr.HeadCommit, request.Head), t.record.isLagging():
			return api.Errorf(api.CodeChangedMeanwhile, "The branch of #%d has moved on, so nothing was merged. Look at it again first.", pr.Number)
		case pr.Draft:
			return api.Errorf(api.CodeRefused, "#%d is a draft. Mark it as ready first.", pr.Number)
		case pr.Mergeable == api.MergeConflict:
			return api.Errorf(api.CodeConflict, "#%d conflicts with %s. Update the branch, resolve the conflicts and push first.", pr.Number, pr.Base)
		}
		if !request.LeaveUnpushed {
			if err := s.requirePushed(ctx, a, t); err != nil {
				return err
			}
		}
		facts, err := s.repository(ctx, pr.Repository, true)
		if err != nil {
			return err
		}
		method := request.Method
		if method == "" {
			method = append(slices.Clone(facts.MergeMethods), api.LandMerge)[0]
		} else if len(facts.MergeMethods) > 0 && !slices.Contains(facts.MergeMethods, method) {
			return api.Errorf(api.CodeInvalid, "%s does not allow the method %s. Use %s.", pr.Repository.Name, method, facts.MergeMethods[0])
		}
		return server.Merge(ctx, pullOf(&pr), method, pr.HeadCommit)
	})
}

// requirePushed keeps a merge from leaving some of the agent's work behind unnoticed.
func (s *Service) requirePushed(ctx context.Context, a api.Agent, t Target) error {
	const fix = "or merge anyway with `spinney pr merge %s --leave-unpushed`."
	a, err := s.latest(ctx, a)
	if err != nil {
		return err
	}
	if a.InTurn() {
		return api.Errorf(api.CodeRefused, "The agent is working, so nothing was merged. Wait for it, "+fix, a.ID)
	}
	if a, err = s.opts.Copies.Whole(ctx, a); err != nil {
		return err
	}
	if t, err = s.Target(ctx, a, t.Root); err != nil {
		return err
	}
	st, err := s.stand(ctx, a, t)
	if err == nil && st.isPending() {
		return api.Errorf(api.CodeRefused, "The agent has %s that #%d lacks, so nothing was merged. Push first, "+fix,
			pendingWork(st.unpushed, len(st.uncommitted.Changes)), t.record.PullRequest.Number, a.ID)
	}
	return err
}

// Log returns what a CI check printed. The check may be given by its name.
func (s *Service) Log(ctx context.Context, a api.Agent, root, checkID string) (string, error) {
	t, err := s.linked(ctx, a, root)
	if err != nil {
		return "", err
	}
	pr := t.record.PullRequest
	i := slices.IndexFunc(pr.CI, func(check api.CICheck) bool { return check.ID == checkID })
	if i < 0 {
		i = slices.IndexFunc(pr.CI, func(check api.CICheck) bool { return check.Name == checkID })
	}
	switch {
	case i < 0:
		return "", api.Errorf(api.CodeNotFound, "#%d has no CI check %q on its latest commit. `spinney pr status %s` lists them.", pr.Number, checkID, a.ID)
	case !pr.CI[i].HasLog:
		return "", api.Errorf(api.CodeNotFound, "%s", strings.TrimSpace("The forge has no log of that check. "+pr.CI[i].URL))
	}
	server, err := s.opts.Forges.Connect(ctx, pr.Repository.Forge)
	if err != nil {
		return "", err
	}
	return server.Log(ctx, pullOf(pr), pr.CI[i].ID)
}
