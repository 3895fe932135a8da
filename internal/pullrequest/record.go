package pullrequest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// record is what this daemon knows of one root's remote branch and pull request.
type record struct {
	// PullRequest is the last reading of one that was checked against the root's remotes. The agent's link only sums it up.
	PullRequest *api.PullRequest `json:"pullRequest,omitempty"`
	ReadAt      time.Time        `json:"readAt,omitzero"`
	Error       *api.Error       `json:"error,omitempty"`
	// Branch is the agent's own, when it was last pushed or linked.
	Branch string `json:"branch,omitempty"`
	// Base and Fork are the branch and the repository that the user chose.
	Base string `json:"base,omitempty"`
	Fork string `json:"fork,omitempty"`

	// Seen is the commit that the remote's branch SeenOn had, at the last push or attempt at one.
	Seen   string `json:"seen,omitempty"`
	SeenOn string `json:"seenOn,omitempty"`
	// Before is the pull request's head as it was read before the last push.
	Before   string    `json:"before,omitempty"`
	PushedAt time.Time `json:"pushedAt,omitzero"`
	Printed  string    `json:"printed,omitempty"`

	// Proposed is the last commit from here that the pull request was seen to have.
	Proposed string `json:"proposed,omitempty"`

	// Conflicted is the commit that conflicted, while the forge works that out again.
	Conflicted string `json:"conflicted,omitempty"`

	// Related is the list of the agent's other pull requests that was last put in this one's body.
	Related string `json:"related,omitempty"`
	// Concluded is the number of the pull request whose merge has been acted on.
	Concluded int `json:"concluded,omitempty"`
}

func (r record) isOpen() bool {
	return r.PullRequest != nil && r.PullRequest.State == api.PullRequestOpen
}

func (r record) isMerged() bool {
	return r.PullRequest != nil && r.PullRequest.State == api.PullRequestMerged
}

// summarises reports whether a link is to the recorded pull request.
func (r record) summarises(link api.PullRequestLink) bool {
	return r.PullRequest != nil && r.PullRequest.Number == link.Number && sameRepository(r.PullRequest.Repository, link.Repository)
}

// records returns an agent's, by root.
func (s *Service) records(ctx context.Context, agentID string) (map[string]record, error) {
	rows, err := store.Get(ctx, s.opts.Store, func(tx *store.Tx) ([]db.PublicationsRow, error) { return tx.Publications(ctx, agentID) })
	records := make(map[string]record, len(rows))
	for _, row := range rows {
		var r record
		if err := json.Unmarshal([]byte(row.Doc), &r); err != nil {
			return nil, fmt.Errorf("a stored publication is damaged: %w", err)
		}
		records[row.Root] = r
	}
	return records, err
}

// change edits a root's record, and stores it with the agent's link and an event, if either now differs.
// One runs at a time for a root, so edit may ask the forge: an older reading never replaces a newer one.
func (s *Service) change(ctx context.Context, key rootKey, edit func(*record) error) (before, after record, err error) {
	unlock, err := s.lock(ctx, key.agent+" "+key.root)
	if err != nil {
		return before, after, err
	}
	defer unlock()
	records, err := s.records(ctx, key.agent)
	if err != nil {
		return before, after, err
	}
	before, after = records[key.root], records[key.root]
	if err := edit(&after); err != nil {
		return before, before, err
	}
	if after.isOpen() && after.PullRequest.HeadCommit == after.Seen {
		after.Proposed = after.Seen
	}
	ctx = context.WithoutCancel(ctx)
	state, err := s.opts.Agents.Get(ctx, key.agent)
	if err != nil {
		return before, before, err
	}
	if sameJSON(before, after) && !after.outdates(linkAt(state.Agent, key.root)) {
		return before, after, nil
	}
	if err := s.put(ctx, key, before, after); err != nil {
		return before, before, err
	}
	for _, fn := range s.onReading {
		fn(key.agent)
	}
	return before, after, nil
}

// outdates reports whether the agent's link is missing or behind, as after a move.
func (r record) outdates(link *api.PullRequestLink) bool {
	return r.PullRequest != nil && (link == nil || !isNew(*link, r) && *link != LinkOf(link.Root, *r.PullRequest))
}

// isNew reports whether a link came from elsewhere, and has yet to be checked.
func isNew(link api.PullRequestLink, r record) bool { return !r.summarises(link) }

func (s *Service) put(ctx context.Context, key rootKey, before, after record) error {
	doc, err := json.Marshal(after)
	if err != nil {
		return err
	}
	_, err = s.opts.Agents.Amend(ctx, key.agent, func(a *api.Agent) error {
		if after.PullRequest == nil {
			return nil
		}
		relinked := !before.summarises(LinkOf(key.root, *after.PullRequest))
		if relinked || after.outdates(linkAt(*a, key.root)) {
			setLink(a, key.root, after.PullRequest)
		}
		return nil
	}, func(tx *store.Tx) error {
		if err := tx.PutPublication(ctx, db.PutPublicationParams{AgentID: key.agent, Root: key.root, Doc: string(doc)}); err != nil {
			return err
		}
		return tx.Emit(api.Event{Kind: api.EventPullsUpdated, AgentID: key.agent})
	})
	return err
}

// sameJSON compares values as they would be stored, which loses a time's zone and clock.
func sameJSON(a, b any) bool {
	first, errFirst := json.Marshal(a)
	second, errSecond := json.Marshal(b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}

func linkAt(a api.Agent, root string) *api.PullRequestLink {
	if i := slices.IndexFunc(a.PullRequests, func(link api.PullRequestLink) bool { return link.Root == root }); i >= 0 {
		return &a.PullRequests[i]
	}
	return nil
}

// setLink replaces a root's link, or removes it for nil. The links keep the order of the roots.
func setLink(a *api.Agent, root string, pr *api.PullRequest) {
	var links []api.PullRequestLink
	for _, c := range a.Checkouts {
		if link := linkAt(*a, c.Root); c.Root != root && link != nil {
			links = append(links, *link)
		} else if c.Root == root && pr != nil {
			links = append(links, LinkOf(root, *pr))
		}
	}
	a.PullRequests = links
}
