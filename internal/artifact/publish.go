package artifact

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// publish pushes the files as a commit with no parent, under a ref that no clone fetches and no CI runs on. The user's repository keeps none of it.
func (s *Service) publish(ctx context.Context, p *posting) error {
	scratch, err := p.target.Main.Quarantine()
	if err != nil {
		return err
	}
	defer scratch.Close()
	commit, err := s.commit(ctx, scratch.Repo, *p)
	if err != nil {
		return err
	}
	if err := s.opts.Pulls.PushRef(ctx, scratch.Repo, p.target.Push, commit, p.Ref); err != nil {
		return err
	}
	raw, page := "raw", "blob"
	if p.target.Push.Kind == api.ForgeGitea {
		raw, page = "raw/commit", "src/commit"
	}
	to := p.target.Push.Repository
	for i, e := range p.entries {
		link := func(view string) string {
			return strings.Join([]string{to.Forge, to.Name, view, commit, e.fileName()}, "/")
		}
		p.entries[i].raw, p.entries[i].page = link(raw), link(page)
	}
	return nil
}

// commit is the same at each try, so that a second push changes nothing and needs no force.
func (s *Service) commit(ctx context.Context, repo *git.Repo, p posting) (string, error) {
	var files []string
	var latest time.Time
	for _, e := range p.entries {
		if e.Way != api.AttachPublish {
			continue
		}
		err := s.read(ctx, p.agent.ID, e.ID, func(content io.Reader) error {
			blob, err := repo.Command("hash-object", "-w", "--no-filters", "--stdin").Stdin(content).Line(ctx)
			files, latest = append(files, fmt.Sprintf("%s blob %s\t%s", git.ModeFile, blob, e.fileName())), e.CreatedAt
			return err
		})
		if err != nil {
			return "", err
		}
	}
	tree, err := repo.Command("mktree", "-z").StdinRecords(files).Line(ctx)
	if err != nil {
		return "", err
	}
	who := fmt.Sprintf("Spinney <spinney@localhost> %d +0000", max(latest.Unix(), 1))
	commit := fmt.Sprintf("tree %s\nauthor %s\ncommitter %[2]s\n\nArtifacts of pull request %d\n", tree, who, p.Number)
	return repo.Command("hash-object", "-w", "-t", "commit", "--stdin").Stdin(strings.NewReader(commit)).Line(ctx)
}
