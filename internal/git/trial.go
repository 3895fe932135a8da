package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// InScratch returns the repository with its new objects sent to dir, which it makes. It reads all that r can.
// Nothing may point a ref at those objects, since they are gone once the caller deletes dir.
func (r *Repo) InScratch(dir string) (*Repo, error) {
	if err := os.MkdirAll(filepath.Join(dir, "info"), 0o700); err != nil {
		return nil, err
	}
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(r.objectDir()) + "\"\n"
	scratch := *r
	scratch.scratch = dir
	return &scratch, os.WriteFile(filepath.Join(dir, "info", "alternates"), []byte(quoted), 0o600)
}

// Trial names the trees of a three-way merge.
type Trial struct{ Base, Ours, Theirs string }

// Verdict is how a trial came out.
type Verdict struct {
	Tree      string
	Conflicts []string // sorted; empty if it is clean
}

// TryMerges makes any number of merges in three runs of git. Call it on a repository from InScratch. Unlike
// MergeTrees it has git's own default for a renamed folder: a file that the other side adds to it is a conflict.
func (r *Repo) TryMerges(ctx context.Context, trials []Trial) ([]Verdict, error) {
	if len(trials) == 0 {
		return nil, nil
	}
	var roots, sides []string
	for _, t := range trials {
		roots = append(roots, trialCommit(t.Base, ""))
	}
	roots, err := r.storeCommits(ctx, roots)
	if err != nil {
		return nil, err
	}
	for i, t := range trials {
		sides = append(sides, trialCommit(t.Ours, roots[i]), trialCommit(t.Theirs, roots[i]))
	}
	if sides, err = r.storeCommits(ctx, sides); err != nil {
		return nil, err
	}
	var pairs strings.Builder
	for pair := range slices.Chunk(sides, 2) {
		pairs.WriteString(pair[0] + " " + pair[1] + "\n")
	}
	command := r.Command("merge-tree", "--stdin", "--name-only").Stdin(strings.NewReader(pairs.String()))
	command.settings = append(command.settings, "merge.directoryRenames=conflict")
	records, err := command.Records(ctx)
	if err != nil {
		return nil, err
	}
	output := mergeOutput{records}
	verdicts := make([]Verdict, len(trials))
	for i := range trials {
		if verdicts[i] = output.verdict(sides[2*i], sides[2*i+1]); !IsObjectID(verdicts[i].Tree) {
			return nil, fmt.Errorf("git merge-tree answered for %d of %d merges in %s", i, len(trials), r.Top)
		}
	}
	return verdicts, nil
}

// trialCommit has no time or message of its own, so that trials share the commits that they have in common.
func trialCommit(tree, parent string) string {
	if parent != "" {
		parent = "parent " + parent + "\n"
	}
	const who = " Spinney <spinney@localhost> 1 +0000\n"
	return "tree " + tree + "\n" + parent + "author" + who + "committer" + who + "\ntrial\n"
}

func (r *Repo) storeCommits(ctx context.Context, texts []string) ([]string, error) {
	dir, err := os.MkdirTemp(r.scratch, "commits-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	place := map[string]int{}
	var files strings.Builder
	for _, text := range texts {
		if _, seen := place[text]; seen {
			continue
		}
		file := filepath.Join(dir, strconv.Itoa(len(place)))
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return nil, err
		}
		place[text] = len(place)
		files.WriteString(file + "\n")
	}
	output, err := r.Command("hash-object", "-t", "commit", "-w", "--no-filters", "--stdin-paths").Stdin(strings.NewReader(files.String())).Line(ctx)
	if err != nil {
		return nil, err
	}
	stored, ids := strings.Fields(output), make([]string, len(texts))
	for i, text := range texts {
		ids[i] = stored[place[text]]
	}
	return ids, nil
}

// mergeOutput is what is left to read of "merge-tree --stdin". An empty record ends each list.
type mergeOutput struct{ records []string }

func (o *mergeOutput) next() (record string) {
	if len(o.records) > 0 {
		record, o.records = o.records[0], o.records[1:]
	}
	return record
}

// verdict reads a status and a tree and, after a conflict, its paths and then git's messages.
func (o *mergeOutput) verdict(ours, theirs string) (v Verdict) {
	clean := o.next() == "1"
	v.Tree = o.next()
	for path := o.next(); path != ""; path = o.next() {
		// A file that clashes with a folder is reported under the name that git moved it to.
		v.Conflicts = append(v.Conflicts, strings.TrimSuffix(strings.TrimSuffix(path, "~"+ours), "~"+theirs))
	}
	if clean {
		return v
	}
	var named []string
	for count := o.next(); count != ""; count = o.next() {
		n, _ := strconv.Atoi(count)
		paths := make([]string, n)
		for i := range paths {
			paths[i] = o.next()
		}
		if kind, _ := o.next(), o.next(); strings.HasPrefix(kind, "CONFLICT") {
			named = append(named, paths...)
		}
	}
	if len(v.Conflicts) == 0 { // a folder that was split in two conflicts in no one file
		v.Conflicts = named
	}
	v.Conflicts = slices.Compact(slices.Sorted(slices.Values(v.Conflicts)))
	return v
}

// FoldersOf returns the paths of all the folders in a tree.
func (r *Repo) FoldersOf(ctx context.Context, tree string) ([]string, error) {
	return r.Command("ls-tree", "-z", "-r", "-d", "--name-only", "--full-tree", tree).Records(ctx)
}
