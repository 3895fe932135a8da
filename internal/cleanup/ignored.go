package cleanup

import (
	"context"
	"os"
	"path/filepath"
)

// maxIgnoredCopy takes in what people edit by hand, and leaves out what tools build.
const maxIgnoredCopy = 1 << 20

// copyIgnored is for a worktree whose setup is about to run again. Setups commonly
// copy .env into place, and no snapshot holds the one that was edited there since.
func (r *restoring) copyIgnored(ctx context.Context, t *tree, now spot) error {
	paths, err := t.at(now.top, now.entry).Command("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory").Records(ctx)
	if err != nil && !unreadable(err) {
		return err
	}
	copies := rebased(now.top, r.source, r.ignoredCopies())
	for _, path := range paths {
		from, to := filepath.Join(now.top, path), filepath.Join(copies, path)
		if info, err := os.Lstat(from); err != nil || !info.Mode().IsRegular() || info.Size() > maxIgnoredCopy || info.Name() == finderFile {
			continue
		}
		text, err := os.ReadFile(from)
		if err != nil {
			continue // nobody edited what they cannot read
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return err
		}
		if err := writeDurably(to, string(text)); err != nil {
			return err
		}
	}
	return nil
}

func (r *restoring) ignoredCopies() string {
	return filepath.Join(r.trashDir(), r.draft.ID()+r.share+ignoredSuffix)
}
