package oplog

import (
	"context"
	"os"

	"github.com/spinney-app/spinney/internal/git"
)

// overlay makes the plan give these files the raw bytes and permissions that they have in source. Git takes them for the same already.
func (c *Checkout) overlay(ctx context.Context, paths []string, now, source *Saved) error {
	var doubtful []string
	for _, path := range paths {
		if _, written := c.files[path]; written || !now.Same(path, source) {
			doubtful = append(doubtful, path)
		}
	}
	contents, err := c.rawContents(ctx, doubtful, source)
	if err != nil {
		return err
	}
	for _, path := range doubtful {
		planned, written := c.files[path]
		if !written {
			if planned.Before, err = c.captureUnchanged(ctx, path, source.entries[path], now); err != nil {
				return err
			}
		}
		delete(c.files, path)
		c.put(path, planned.Before, state{Kind: file, Mode: source.mode(path), Sum: contents[path].Sum})
	}
	return nil
}

// captureUnchanged journals a file that WriteTree left alone, having checked that it was not edited since the snapshot.
func (c *Checkout) captureUnchanged(ctx context.Context, path string, entry git.Entry, now *Saved) (state, error) {
	found, err := c.draft.journal.capture(c.disk, path)
	if err != nil || found.Kind == file && found.Sum == now.Raw[Name(path)].Sum {
		return found, err
	}
	if found.Kind == file {
		raw, err := c.draft.journal.content(found)
		if err != nil {
			return state{}, err
		}
		if same, err := c.isBlob(ctx, path, raw, entry.ID); err != nil || same {
			return found, err
		}
	}
	return state{}, errChangedMeanwhile([]string{path}, c.Repo.Top)
}

// rawContents journals the bytes that files had on disk when source was saved.
func (c *Checkout) rawContents(ctx context.Context, paths []string, source *Saved) (map[string]state, error) {
	j, contents := c.draft.journal, map[string]state{}
	var fromGit, ids []string
	for _, path := range paths {
		raw, ok := source.Raw[Name(path)]
		if !ok {
			fromGit, ids = append(fromGit, path), append(ids, source.entries[path].ID)
		} else if err := j.adopt(source.journal, raw); err != nil {
			return nil, errJournal(err, source.journal)
		}
		contents[path] = raw
	}
	sizes, err := c.Repo.BlobSizes(ctx, ids)
	if err != nil {
		return nil, err
	}
	exported, err := c.export(ctx, source.Tree, fromGit, true)
	if err != nil {
		return nil, err
	}
	defer exported.close()
	for i, path := range fromGit {
		if contents[path], err = j.capture(exported, path); err != nil {
			return nil, err
		}
		info, err := os.Stat(j.path(contents[path]))
		if err != nil {
			return nil, err
		}
		if info.Size() == sizes[i] || source.Converted[Name(path)] {
			continue
		}
		// Git converts it on the way out, but on disk it had never been.
		blob, err := c.Repo.Command("cat-file", "blob", ids[i]).Output(ctx)
		if err == nil {
			contents[path], err = j.addFile(blob, 0)
		}
		if err != nil {
			return nil, err
		}
	}
	return contents, nil
}
