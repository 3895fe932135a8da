// Package origin starts agents from pull requests, branches and issues.
//
// It asks only the forges and remotes that the workspace's own repositories name, never the host in a link. The agent works on
// a new branch of its own, so none of the user's moves. What others wrote reaches it fenced and attributed, never as the prompt.
package origin

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/pullrequest"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

const maxTitleRunes = 100

// Options is what a Service works with.
type Options struct {
	Store    *store.Store
	Agents   *agent.Manager
	Forges   *forge.Registry
	Pulls    *pullrequest.Service
	Settings func() (settings.Settings, error)
}

// Service starts agents from pull requests, branches and issues.
type Service struct{ opts Options }

// New returns a Service.
func New(opts Options) *Service { return &Service{opts: opts} }

// source is one of a workspace's repositories, under the first of its roots.
type source struct {
	root string
	repo *git.Repo
	pullrequest.Remotes
}

// sources lists a trusted workspace's repositories, or only the one that root is in.
func (s *Service) sources(ctx context.Context, workspaceID, root string) (all []source, err error) {
	place, err := workspace.Trusted(ctx, s.opts.Store, workspaceID)
	if err != nil {
		return nil, err
	}
	checkouts, only := workspace.MainCheckouts(place), -1
	if root != "" {
		if only = slices.Index(place.Roots, root); only < 0 {
			return nil, api.Errorf(api.CodeInvalid, "%q is not a root of the workspace. Choose one of %s.", root, git.NamePaths(place.Roots))
		}
		only = worktree.First(checkouts, only)
	}
	for i, c := range checkouts {
		if c.NotIsolated || worktree.First(checkouts, i) != i || only >= 0 && i != only {
			continue
		}
		one := source{root: c.Root}
		if one.repo, err = git.Open(ctx, c.Root); err != nil {
			return nil, err
		}
		if one.Remotes, err = s.opts.Pulls.Remotes(ctx, one.repo, "", ""); err != nil {
			return nil, err
		}
		if one.Base.Address != "" {
			all = append(all, one)
		}
	}
	if len(all) == 0 {
		return nil, api.Errorf(api.CodeRefused, "%s has no remote, so it has no pull requests, remote branches or issues. Add one with \"git remote add\".", cmp.Or(root, place.Name))
	}
	return all, nil
}

func (s *Service) connect(ctx context.Context, from source) (forge.Forge, error) {
	if from.Base.Repository == nil {
		return nil, from.Base.Unknown()
	}
	return s.opts.Forges.Connect(ctx, from.Base.Repository.Forge)
}

// start is a request and its birth as they are being completed.
type start struct {
	*Service
	source
	request api.StartAgent
	birth   agent.Birth
}

// Prepare completes the start of an agent that comes from a forge, and refuses one whose policy its host could not carry out.
func (s *Service) Prepare(ctx context.Context, request api.StartAgent, birth agent.Birth, onHost string) (api.StartAgent, agent.Birth, error) {
	if policy := request.PullRequestPolicy; policy != nil && (policy.WhenFinished || policy.Tool) {
		if err := s.admitPolicy(ctx, request, onHost); err != nil {
			return request, birth, err
		}
	}
	if request.From == nil {
		return request, birth, nil
	}
	st := &start{Service: s, request: request, birth: birth}
	err := st.resolve(ctx, *request.From, onHost)
	return st.request, st.birth, err
}

func (s *Service) admitPolicy(ctx context.Context, request api.StartAgent, onHost string) error {
	sources, err := s.sources(ctx, request.Workspace, "")
	if err != nil {
		return err
	}
	var remotes []pullrequest.Remote
	for _, one := range sources {
		remotes = append(remotes, one.Base)
	}
	return s.opts.Pulls.AdmitPolicy(ctx, request, remotes, onHost)
}

func (st *start) resolve(ctx context.Context, from api.Origin, onHost string) error {
	ref, err := parseRef(from.Kind, from.Ref)
	if err != nil {
		return err
	}
	if request := st.request; from.Kind != api.OriginIssue && (request.Checkout == api.CheckoutMain && onHost == "" || request.WorktreeBase != "" || request.WithChanges) {
		return api.Errorf(api.CodeInvalid, "An agent that starts from a %s has a new worktree with that branch's files. Leave out the main checkout, the base and your uncommitted changes.", nouns[from.Kind])
	}
	sources, err := st.sources(ctx, st.request.Workspace, from.Root)
	if err != nil {
		return err
	}
	if st.source, err = ref.among(sources); err != nil {
		return err
	}
	switch from.Kind {
	case api.OriginPullRequest:
		return st.fromPullRequest(ctx, ref.number)
	case api.OriginBranch:
		return st.fromBranch(ctx, ref.branch)
	default:
		return st.fromIssue(ctx, ref.number)
	}
}

// name gives the agent a title unless the user has, and reports whether it has no prompt.
func (st *start) name(title string) (promptless bool) {
	st.request.Title = cmp.Or(st.request.Title, api.OneLine(title, maxTitleRunes))
	return strings.TrimSpace(st.request.Prompt) == ""
}

func (st *start) brief(notice, briefing string, set func(*api.Agent)) {
	st.birth.Notice, st.birth.Briefing = notice, strings.TrimSpace(st.birth.Briefing+"\n\n"+briefing)
	earlier := st.birth.Prepare
	st.birth.Prepare = func(a *api.Agent) {
		if set(a); earlier != nil {
			earlier(a)
		}
	}
}
