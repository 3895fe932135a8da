package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Difference is the objects that Wants lead to and Haves do not. The repository must hold them all.
type Difference struct {
	Wants, Haves []string
	// Shallow are commits that the other repository has without their parents.
	Shallow []string
}

func (d Difference) revisions() []string {
	lines := slices.Clone(d.Wants)
	for _, id := range d.Haves {
		lines = append(lines, "^"+id)
	}
	return lines
}

// Pack writes a pack of a difference. A partial clone leaves out what it has not fetched.
func (r *Repo) Pack(ctx context.Context, w io.Writer, d Difference) error {
	args := []string{"pack-objects", "--quiet", "--stdout", "--revs", "--delta-base-offset", "--no-sparse", "--thin"}
	if r.Partial() { // either end may lack the base of a thin pack's delta
		args[len(args)-1] = "--missing=allow-promisor"
	}
	var lines []string
	for _, id := range d.Shallow {
		lines = append(lines, "--shallow "+id)
	}
	return r.Command(args...).offline().stdinLines(append(lines, d.revisions()...)).Stream(ctx, w)
}

// PackBlobs writes a pack of exactly these blobs.
func (r *Repo) PackBlobs(ctx context.Context, w io.Writer, ids []string) error {
	return r.Command("pack-objects", "--quiet", "--stdout", "--delta-base-offset").offline().stdinLines(ids).Stream(ctx, w)
}

// ObjectsIn lists a difference.
func (r *Repo) ObjectsIn(ctx context.Context, d Difference) ([]string, error) {
	listed, err := r.Command("rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin").offline().stdinLines(d.revisions()).Line(ctx)
	return strings.Fields(listed), err
}

// Partial reports whether this is a partial clone, which may lack objects that a remote has promised.
func (r *Repo) Partial() bool {
	for _, objects := range slices.Compact([]string{r.objectDir(), filepath.Join(r.CommonDir, "objects")}) {
		packs, _ := os.ReadDir(filepath.Join(objects, "pack"))
		if slices.ContainsFunc(packs, func(pack fs.DirEntry) bool { return strings.HasSuffix(pack.Name(), ".promisor") }) {
			return true
		}
	}
	return false
}

// Shallow returns the commits whose parents a shallow clone lacks.
func (r *Repo) Shallow() ([]string, error) {
	listed, err := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.Fields(string(listed)), err
}

// Refs returns what the refs point at that options and patterns of "git for-each-ref" choose.
func (r *Repo) Refs(ctx context.Context, choice ...string) (map[string]string, error) {
	listed, err := r.Command(append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, choice...)...).offline().Line(ctx)
	refs := map[string]string{}
	for line := range strings.SplitSeq(listed, "\n") {
		if id, name, ok := strings.Cut(line, " "); ok {
			refs[name] = id
		}
	}
	return refs, err
}

// SetRefs durably points all the refs at their objects, or none. One with no object is deleted.
func (r *Repo) SetRefs(ctx context.Context, refs map[string]string) error {
	if len(refs) == 0 {
		return nil
	}
	var records []string
	for name, id := range refs {
		if id == "" {
			records = append(records, "delete "+name, "")
		} else {
			records = append(records, "update "+name, id, "")
		}
	}
	return r.Command("update-ref", "--no-deref", "-z", "--stdin").StdinRecords(records).Run(ctx)
}
