package pullrequest

import (
	"context"
	"encoding/json"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Branches asks a remote for the commit of each of its branches. Of many hundreds, it returns only some.
func (s *Service) Branches(ctx context.Context, repo *git.Repo, remote Remote) (map[string]string, error) {
	listed, err := s.list(ctx, repo, remote, "*")
	return listed.tips, err
}

// DefaultBranch asks a remote for its default branch. It is empty if that has none.
func (s *Service) DefaultBranch(ctx context.Context, repo *git.Repo, remote Remote) (string, error) {
	listed, err := s.list(ctx, repo, remote)
	return listed.defaultBranch, err
}

// LinkAtBirth records the pull request that an agent starts from, in the write that first saves it. Its link is then never in doubt, wherever it runs.
func LinkAtBirth(ctx context.Context, tx *store.Tx, a api.Agent, root string, pr api.PullRequest) error {
	r := record{PullRequest: &pr, ReadAt: time.Now().UTC()}
	for _, c := range a.Checkouts {
		if c.Root == root {
			r.Branch = c.Branch
		}
	}
	doc, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return tx.PutPublication(ctx, db.PutPublicationParams{AgentID: a.ID, Root: root, Doc: string(doc)})
}
