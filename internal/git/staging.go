package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Staging is what an index says, without the cache of file times that any git command may refresh.
// It maps each path to its flags, mode and object, with a line for each stage.
type Staging map[string]string

// Staging reads the index.
func (i *Index) Staging(ctx context.Context) (Staging, error) {
	return readStaging(ctx, i.Command)
}

// Staging reads the checkout's own index, and takes no lock.
func (r *Repo) Staging(ctx context.Context) (Staging, error) {
	return readStaging(ctx, r.Command)
}

// KeepingFlags stops git, in a sparse checkout, from dropping the skip-worktree flag of each file that is on disk at this moment.
func (c *Command) KeepingFlags() *Command {
	return c.Env("GIT_CONFIG_PARAMETERS='sparse.expectFilesOutsideOfPatterns=true'")
}

func readStaging(ctx context.Context, command func(...string) *Command) (Staging, error) {
	records, err := command("ls-files", "-z", "--stage", "-v").KeepingFlags().Records(ctx)
	staging := make(Staging, len(records))
	for _, record := range records {
		facts, path, _ := strings.Cut(record, "\t")
		staging[path] += facts + "\n"
	}
	return staging, err
}

// Digest is the same for two indexes exactly when they say the same.
func (s Staging) Digest() string {
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(s)) {
		_, _ = fmt.Fprintf(sum, "%s\x00%s", path, s[path])
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// ChangesTo returns the entries that Index.Set needs to turn s into other. Plain
// is false if that would lose a flag, a conflict or what may be an intent to add.
func (s Staging) ChangesTo(other Staging) (entries map[string]Entry, plain bool) {
	entries, plain = map[string]Entry{}, true
	for path := range s {
		if other[path] == "" {
			entries[path] = Entry{}
		}
	}
	for path, facts := range other {
		if s[path] != facts {
			fields := strings.Fields(facts)
			entries[path] = Entry{Mode: fields[1], ID: fields[2]}
			plain = plain && fields[0] == "H" && fields[3] == "0" && !slices.Contains(emptyBlobs, fields[2])
		}
	}
	return entries, plain
}

var emptyBlobs = []string{"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"}
