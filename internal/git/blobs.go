package git

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// pathsPerRun keeps a command line within every system's limit.
const pathsPerRun = 100

// Blobs returns the content of each blob by its ID, and leaves out those that the repository lacks.
func (r *Repo) Blobs(ctx context.Context, ids ...string) (map[string]string, error) {
	blobs := make(map[string]string, len(ids))
	if len(ids) == 0 {
		return blobs, nil
	}
	var output strings.Builder
	if err := r.Command("cat-file", "--buffer", "--batch").Stdin(strings.NewReader(strings.Join(ids, "\n")+"\n")).Stream(ctx, &output); err != nil {
		return nil, err
	}
	for rest := output.String(); rest != ""; {
		var header string
		header, rest, _ = strings.Cut(rest, "\n")
		if fields := strings.Fields(header); len(fields) == 3 { // "ID TYPE SIZE", and not "ID missing"
			size, err := strconv.Atoi(fields[2])
			if err != nil {
				return nil, err
			}
			blobs[fields[0]], rest = rest[:size], rest[size+1:]
		}
	}
	return blobs, nil
}

// EntriesAt returns the files that a tree has at these paths.
func (r *Repo) EntriesAt(ctx context.Context, tree string, paths ...string) (map[string]Entry, error) {
	entries := map[string]Entry{}
	for some := range slices.Chunk(paths, pathsPerRun) {
		records, err := r.Command(append([]string{"ls-tree", "-z", "--full-tree", tree, "--"}, some...)...).Records(ctx)
		if err != nil {
			return nil, err
		}
		maps.Copy(entries, parseTree(records))
	}
	return entries, nil
}

// parseTree reads "MODE TYPE ID\tPATH" records, and leaves out folders.
func parseTree(records []string) map[string]Entry {
	entries := make(map[string]Entry, len(records))
	for _, record := range records {
		facts, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(facts); len(fields) == 3 && fields[1] != "tree" {
			entries[path] = Entry{Mode: fields[0], ID: fields[2]}
		}
	}
	return entries
}
