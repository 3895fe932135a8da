package carry

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
)

const maxPointerBytes = 1024

// pointer names bytes that git does not hold: an LFS object, or an ignored file.
type pointer struct {
	Sum  string `json:"sum"` // SHA-256
	Size int64  `json:"size"`
}

func (p pointer) valid() bool { return len(p.Sum) == 64 && git.IsObjectID(p.Sum) && p.Size >= 0 }

var pointerPattern = lexical.Lazy(`^version https://git-lfs\.github\.com/spec/v1\noid sha256:([0-9a-f]{64})\nsize (\d{1,18})\n$`)

func parsePointer(text string) (pointer, bool) {
	found := pointerPattern().FindStringSubmatch(text)
	if found == nil {
		return pointer{}, false
	}
	size, _ := strconv.ParseInt(found[2], 10, 64)
	return pointer{Sum: found[1], Size: size}, true
}

// sumOf reads content to its end.
func sumOf(content io.Reader) (pointer, error) {
	sum := sha256.New()
	size, err := io.Copy(sum, content)
	return pointer{Sum: fmt.Sprintf("%x", sum.Sum(nil)), Size: size}, err
}

// blobID is the ID that content of this size has as a blob. Content that cannot be read gives another.
func blobID(repo *git.Repo, size int64, content io.Reader) string {
	sum := sha1.New()
	if repo.SHA256() {
		sum = sha256.New()
	}
	_, _ = fmt.Fprintf(sum, "blob %d\x00", size)
	_, _ = io.Copy(sum, content)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// lfsStore is the folder in which git-lfs keeps a repository's objects.
type lfsStore string

func lfsStoreOf(repo *git.Repo, config git.Config) lfsStore {
	return lfsStore(filepath.Join(lexical.Absolute(repo.CommonDir, cmp.Or(config["lfs.storage"], "lfs")), "objects"))
}

func (s lfsStore) path(sum string) string { return filepath.Join(string(s), sum[:2], sum[2:4], sum) }

// findLarge lists the LFS objects that a part's files hold, and those that this machine has of its own
// commits and checkpoints, and of the files that it has changed since its base. Older history's stay behind.
func (s *source) findLarge(ctx context.Context) error {
	objects := map[string]attached{}
	store := lfsStoreOf(s.repo, s.config)
	if s.State != nil {
		for path, large := range s.State.Large {
			objects[large.Sum] = attached{pointer: large, Path: path}
		}
	}
	if hasFilter(s.config, "lfs") && exists(string(store)) {
		pointers, err := s.pointersInPlay(ctx)
		if err != nil {
			return err
		}
		for _, large := range pointers {
			if _, known := objects[large.Sum]; !known && exists(store.path(large.Sum)) {
				objects[large.Sum] = attached{pointer: large}
			}
		}
	}
	for _, sum := range slices.Sorted(maps.Keys(objects)) {
		s.Large = append(s.Large, objects[sum])
	}
	return nil
}

func (s *source) pointersInPlay(ctx context.Context) (pointers []pointer, err error) {
	var ids []string
	if s.State == nil {
		entries, err := s.repo.Entries(ctx, s.Tips[0])
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			ids = append(ids, entry.ID)
		}
	} else {
		base := cmp.Or(s.base, s.State.Head.Commit)
		wants := slices.AppendSeq([]string{s.State.Head.Commit, s.State.Staged}, maps.Values(s.Refs))
		if ids, err = s.repo.ObjectsIn(ctx, git.Difference{Wants: wants, Haves: []string{base, base + "^{tree}"}}); err != nil {
			return nil, err
		}
		changes, err := s.repo.Changes(ctx, base, s.State.Tree)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			if change.From.IsFile() {
				ids = append(ids, change.From.ID)
			}
		}
	}
	objects, err := s.repo.Objects(ctx, ids)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(objects, func(_ string, o git.Object) bool { return o.Type != "blob" || o.Size >= maxPointerBytes })
	texts, err := s.repo.Blobs(ctx, slices.Collect(maps.Keys(objects))...)
	for _, text := range texts {
		if large, ok := parsePointer(text); ok {
			pointers = append(pointers, large)
		}
	}
	return pointers, err
}

// lfsSettings makes a site's git treat LFS files as home's does. A site without git-lfs gets a filter in
// sh, which keeps the same folder of objects and writes the same pointers, but cannot download or upload.
func lfsSettings(wanted, installed bool) map[string]*string {
	clean, smudge, process := new(""), new(""), new("")
	if wanted && installed {
		clean, smudge, process = new("git-lfs clean -- %f"), new("git-lfs smudge -- %f"), new("git-lfs filter-process")
	} else if wanted {
		clean, smudge, process = new(shellFilter(shellClean)), new(shellFilter(shellSmudge)), nil // an empty process would turn the others off
	}
	return map[string]*string{
		"filter.lfs.clean": clean, "filter.lfs.smudge": smudge, "filter.lfs.process": process, "filter.lfs.required": new(strconv.FormatBool(wanted)),
	}
}

// The filters are in the config itself, where a sandbox keeps an agent from changing them.
const (
	shellStart = `set -e
		lfs="$(git rev-parse --git-common-dir)/lfs"; mkdir -p "$lfs/tmp"; in="$lfs/tmp/spinney-$$"; cat >"$in"; size=$(($(wc -c <"$in")))
		version="version https://git-lfs.github.com/spec/v1"
		is_pointer() { [ $size -lt 1024 ] && head -n 1 "$in" | grep -qxF "$version"; }
		folder() { echo "$lfs/objects/$(echo $sum | cut -c1-2)/$(echo $sum | cut -c3-4)"; }`
	shellClean = `if [ $size = 0 ] || is_pointer; then cat "$in"; rm "$in"; exit; fi
		sum=$({ sha256sum || shasum -a 256; } <"$in" 2>/dev/null | cut -c1-64); [ -n "$sum" ]
		mkdir -p "$(folder)"; mv -f "$in" "$(folder)/$sum"
		echo "$version"; echo "oid sha256:$sum"; echo "size $size"`
	shellSmudge = `sum=; if is_pointer; then sum=$(sed -n "s/^oid sha256:\([0-9a-f]*\)$/\1/p" "$in"); fi
		if [ -f "$(folder)/$sum" ]; then cat "$(folder)/$sum"; else cat "$in"; fi; rm "$in"`
)

func shellFilter(script string) string {
	return strings.ReplaceAll(shellStart+"\n\t\t"+script, "\n\t\t", "; ")
}
