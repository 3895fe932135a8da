package snapshot

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
)

const (
	omittedPrefix = "Omitted: "
	// maxOmitted keeps a build that scatters ignored files from making every snapshot large.
	maxOmitted = 5000
)

// Ignored lists the ignored and shielded files of a checkout. A folder that is ignored as a whole stands for its files, and ends in a slash.
func Ignored(ctx context.Context, repo *git.Repo) ([]string, error) {
	listed, err := repo.Command("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory").Records(ctx)
	// Git also lists a folder that merely holds nothing but ignored files, and then those files.
	above := map[string]bool{}
	for _, path := range listed {
		for folder := range git.Folders(strings.TrimSuffix(path, "/")) {
			above[folder+"/"] = true
		}
	}
	shielded, errShield := readShield(repo)
	listed = slices.AppendSeq(slices.DeleteFunc(listed, func(path string) bool { return above[path] }), maps.Keys(shielded))
	return slices.Compact(slices.Sorted(slices.Values(listed))), errors.Join(err, errShield)
}

// Message is a snapshot commit's message. It names what was on disk and is not in
// the tree, so that a rewind can tell those paths from ones that did not exist yet.
func Message(ctx context.Context, repo *git.Repo, snap Snapshot) (string, error) {
	ignored, err := Ignored(ctx, repo)
	if err != nil {
		return "", err
	}
	lines := []string{"Spinney snapshot", ""}
	for _, skip := range snap.Skipped {
		lines = append(lines, omittedPrefix+strconv.QuoteToASCII(skip.Path))
	}
	for _, path := range ignored[:min(len(ignored), maxOmitted)] {
		lines = append(lines, omittedPrefix+strconv.QuoteToASCII(strings.TrimSuffix(path, "/")))
	}
	return strings.TrimSpace(strings.Join(lines, "\n")), nil
}

// Omitted returns the files and folders that a snapshot commit's message names.
func Omitted(ctx context.Context, repo *git.Repo, commit string) ([]string, error) {
	raw, err := repo.Command("cat-file", "commit", commit).Line(ctx)
	return omittedIn(raw), err
}

// OmittedByAny returns a test for the files that any of these snapshots left out, by name or by a folder. It skips commits that git has collected.
func OmittedByAny(ctx context.Context, repo *git.Repo, commits []string) (func(path string) bool, error) {
	objects, err := repo.Blobs(ctx, commits...)
	omitted := map[string]bool{}
	for _, raw := range objects {
		for _, path := range omittedIn(raw) {
			omitted[path] = true
		}
	}
	return func(path string) bool {
		for folder := range git.Folders(path) {
			if omitted[folder] {
				return true
			}
		}
		return omitted[path]
	}, err
}

func omittedIn(commit string) (paths []string) {
	for line := range strings.SplitSeq(commit, "\n") {
		if quoted, ok := strings.CutPrefix(line, omittedPrefix); ok {
			if path, err := strconv.Unquote(quoted); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
