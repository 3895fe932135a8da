package snapshot

import (
	"context"

	"github.com/spinney-app/spinney/internal/git"
)

// commitIndex commits what is staged. A tree cannot hold unmerged paths, so
// their versions go into a parent commit, as STAGE/PATH.
func commitIndex(ctx context.Context, repo *git.Repo) (string, error) {
	index, err := repo.CopyIndex()
	if err != nil {
		return "", err
	}
	defer index.Close()
	var stages string
	tree, err := index.WriteTree(ctx)
	if err != nil {
		if stages, err = moveOutUnmerged(ctx, repo, index); err != nil {
			return "", err
		}
		if tree, err = index.WriteTree(ctx); err != nil {
			return "", err
		}
	}
	return repo.CommitTreeOnce(ctx, tree, "Spinney snapshot: index", stages)
}

func moveOutUnmerged(ctx context.Context, repo *git.Repo, index *git.Index) (commit string, err error) {
	records, err := index.Command("ls-files", "-z", "--unmerged").Records(ctx)
	if err != nil {
		return "", err
	}
	versions, removals := map[string]git.Entry{}, map[string]git.Entry{}
	for _, record := range records {
		path, stage, entry := git.ParseStage(record)
		versions[stage+"/"+path] = entry
		removals[path] = git.Entry{}
	}
	if err := index.Set(ctx, removals); err != nil {
		return "", err
	}
	tree, err := repo.EditTree(ctx, repo.EmptyTree(), versions)
	if err != nil {
		return "", err
	}
	return repo.CommitTree(ctx, tree, "Spinney snapshot: unmerged paths")
}
