package carry

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// What home takes from a site in one call.
const (
	maxMessageBytes = 64 << 20
	maxListingBytes = 256 << 20
	maxCargoBytes   = 16 << 30 // as it is sent, and again as files
	maxParts        = 1000
	maxRefs         = 100000
	maxPathBytes    = 4096
	maxWarnings     = 20
)

var (
	idPattern         = lexical.Lazy(`^[0-9a-zA-Z_-]{1,64}$`)
	checkpointPattern = lexical.Lazy(`^refs/spinney/agents/[^/]+/\d+/turns/`)
	refEndPattern     = lexical.Lazy(`^[0-9a-zA-Z_-]{1,100}(/[0-9a-zA-Z_-]{1,100}){0,7}$`)
)

// validPath reports whether a path stays inside a checkout, and out of git's own folder by any name that a disk takes for it.
func validPath(path string) bool {
	if len(path) > maxPathBytes || strings.ContainsRune(path, 0) || runtime.GOOS == "windows" && (!filepath.IsLocal(path) || strings.ContainsAny(path, `\:`)) {
		return false
	}
	for element := range strings.SplitSeq(path, "/") {
		if element == "" || element == "." || element == ".." || slices.ContainsFunc(strings.Split(element, `\`), isDotGit) {
			return false
		}
	}
	return true
}

func isDotGit(element string) bool {
	element, _, _ = strings.Cut(element, ":")
	element = strings.TrimRight(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) { // macOS passes over these
			return -1
		}
		return r
	}, element), ". ")
	return strings.EqualFold(element, ".git") || strings.EqualFold(element, "git~1")
}

func allValid[V any](byPath map[name]V, valid func(V) bool) bool {
	for path, value := range byPath {
		if !validPath(string(path)) || !valid(value) {
			return false
		}
	}
	return true
}

func allIDs(ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return !git.IsObjectID(id) })
}

func validFileMode(mode string) bool {
	return slices.Contains([]string{git.ModeFile, git.ModeExecutable, git.ModeLink, git.ModeSubmodule}, mode)
}

// validPerm allows no special bits, and nothing that its owner cannot read.
func validPerm(perm fs.FileMode) bool { return perm == perm.Perm() && perm&0o400 != 0 }

func validLine(text string) bool {
	return len(text) <= maxPathBytes && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// refPrefixes lists where the refs are that these agents have for the repository of one checkout.
func refPrefixes(agents []string, checkouts []api.Checkout, first int) (prefixes []string) {
	for i := range checkouts {
		if worktree.First(checkouts, i) == first {
			for _, id := range agents {
				prefixes = append(prefixes, snapshot.RefPrefix+"agents/"+id+"/"+strconv.Itoa(i)+"/")
			}
		}
	}
	return prefixes
}

func checkPlaced(there []placed, checkouts []api.Checkout) error {
	if len(there) != len(checkouts) {
		return errBadSite("%d checkouts for an agent that has %d", len(there), len(checkouts))
	}
	for _, p := range there {
		if !strings.HasPrefix(p.Root, "/") || !strings.HasPrefix(p.Path, "/") || !validLine(p.Root) || !validLine(p.Path) || !validLine(p.Branch) {
			return errBadSite("the folder %q on the branch %q", p.Path, p.Branch)
		}
	}
	return nil
}

// checkParts accepts exactly the agent's repositories, with any submodules of theirs, and drops what only home may say.
func checkParts(parts []*part, agents []string, checkouts []api.Checkout) error {
	if len(parts) > maxParts {
		return errBadSite("more than %d submodules", maxParts)
	}
	seen := map[key]bool{}
	for _, p := range parts {
		if p == nil || p.State == nil || !slices.Contains(firsts(checkouts), p.Checkout) || seen[p.key()] {
			return errBadSite("a repository that the agent does not have")
		}
		prefixes := refPrefixes(agents, checkouts, p.Checkout)
		if p.Module != "" {
			inside := p.Parent == "" || strings.HasPrefix(string(p.Module), string(p.Parent)+"/")
			if !validPath(string(p.Module)) || !validPath(string(p.Name)) || !inside || !seen[keyOf(p.Checkout, p.Parent)] {
				return errBadSite("the submodule %q at %q", p.Name, p.Module)
			}
			prefixes = nil
		}
		seen[p.key()] = true
		p.Partial, p.Settings, p.Shared, p.Furniture = false, nil, nil, nil
		if err := p.check(prefixes); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(firsts(checkouts), func(i int) bool { return !seen[keyOf(i, "")] }) {
		return errBadSite("only some of the agent's repositories")
	}
	return nil
}

func (p *part) check(refPrefixes []string) error {
	if len(p.Refs)+len(p.Strays) > maxRefs {
		return errBadSite("more than %d refs", maxRefs)
	}
	for ref := range p.Refs {
		if !slices.ContainsFunc(refPrefixes, func(prefix string) bool {
			end, ok := strings.CutPrefix(ref, prefix)
			return ok && refEndPattern().MatchString(end)
		}) {
			return errBadSite("the ref %q, which is not the agent's", ref)
		}
	}
	s := p.State
	if !allIDs(slices.Concat(p.commits(), p.Blobs, p.Shallow, p.Known, []string{s.Tree, s.Staged})) {
		return errBadSite("something that is not the ID of an object")
	}
	for _, large := range p.Large {
		if !large.valid() {
			return errBadSite("something that is not the ID of an LFS object")
		}
	}
	for _, listed := range p.Listed {
		if !listed.valid() || !validPath(string(listed.Path)) || !listed.Link && !validPerm(listed.Mode) {
			return errBadSite("the ignored file %q", listed.Path)
		}
	}
	if !s.valid() {
		return errBadSite("a path, a mode or a branch that cannot be used")
	}
	s.Skipped = s.Skipped[:min(len(s.Skipped), maxListed)]
	for i, skipped := range s.Skipped {
		s.Skipped[i] = api.Skipped{Path: plain(skipped.Path), Reason: plain(skipped.Reason)}
	}
	slices.Sort(s.Ignored)
	return nil
}

func (s *state) valid() bool {
	validSides := func(sides [3]git.Entry) bool {
		return !slices.ContainsFunc(sides[:], func(side git.Entry) bool {
			return side != git.Entry{} && (!validFileMode(side.Mode) || !git.IsObjectID(side.ID))
		})
	}
	return allValid(s.Raw, git.IsObjectID) && allValid(s.Large, pointer.valid) && allValid(s.Modes, validPerm) &&
		allValid(s.Marks, func(mark) bool { return true }) && allValid(s.Intents, validFileMode) && allValid(s.Conflicts, validSides) &&
		allValid(s.Folders, func(perm fs.FileMode) bool { return perm == perm.Perm() }) && len(s.Folders) <= 2*maxFolders &&
		!slices.ContainsFunc(slices.Collect(maps.Values(s.Usual)), func(perm fs.FileMode) bool { return !validPerm(perm) }) &&
		validLine(s.Head.Branch) && s.Print.Branch == s.Head.Branch && (s.Sparse == nil || len(s.Sparse.Patterns) < 1<<20) &&
		slices.Contains([]string{"", "rebase", "am", "merge", "cherry-pick", "revert"}, s.InProgress)
}

// checkObjects makes sure that what a part names is there, whole, and of the kind that it is said to be.
func (p *part) checkObjects(ctx context.Context, q *git.Quarantine) error {
	if err := p.checkKinds(ctx, q.Repo); err != nil {
		return err
	}
	_, all := p.named()
	return q.RequireWhole(ctx, all)
}

// checkListings covers checkpoints and older commits too, which a diff or the user's own git would read whole.
func (p *part) checkListings(ctx context.Context, repo *git.Repo) error {
	byKind, _ := p.named()
	err := repo.RequireListable(ctx, byKind["commit"], byKind["tree"], maxListingBytes)
	if errors.Is(err, git.ErrLongListing) {
		return errBadSite("a commit or a tree whose files' names take more than %d MiB", maxListingBytes>>20)
	}
	return err
}

func (p *part) named() (byKind map[string][]string, all []string) {
	byKind = map[string][]string{"commit": p.commits()}
	if s := p.State; s != nil {
		byKind["tree"], byKind["blob"] = []string{s.Tree, s.Staged}, s.looseBlobs()
	}
	return byKind, slices.Concat(byKind["commit"], byKind["tree"], byKind["blob"])
}

func (p *part) checkKinds(ctx context.Context, repo *git.Repo) error {
	kinds, all := p.named()
	objects, err := repo.Objects(ctx, all)
	if err != nil {
		return err
	}
	for kind, ids := range kinds {
		for _, id := range ids {
			if objects[id].Type != kind {
				return api.Errorf(api.CodeGitFailed, "The %s %.10s did not arrive, so the agent's files were not carried. Run \"git fsck\" at both ends.", kind, id)
			}
		}
	}
	return nil
}

// load reads the files of a state that has arrived, and makes sure that they are the ones that its fingerprint is of.
func (s *state) load(ctx context.Context, repo *git.Repo) (err error) {
	if s.entries, err = repo.EntriesWithin(ctx, s.Tree, maxListingBytes); err != nil {
		return err
	}
	for path, entry := range s.entries {
		if !validPath(path) || !validFileMode(entry.Mode) {
			return api.Errorf(api.CodeRefused, "%q is not a name that a file can safely have on every disk, so the agent's files were not carried. Rename it, and try again.", api.Clip(path, 200))
		}
	}
	if s.settle() != s.Print {
		return errBadSite("files that are not the ones that it described")
	}
	for folder := range s.folders() {
		if s.entries[folder].Exists() {
			return errBadSite("both a file and a folder named %q", folder)
		}
	}
	return nil
}

// checkWishes accepts only wishes for what was offered.
func checkWishes(wished []wish, parts []*part) error {
	if len(wished) != len(parts) {
		return errBadSite("wishes for %d of %d repositories", len(wished), len(parts))
	}
	within := func(indexes []int, list []attached) bool {
		return len(indexes) <= len(list) && !slices.ContainsFunc(indexes, func(i int) bool { return i < 0 || i >= len(list) })
	}
	for i, w := range wished {
		p := parts[i]
		offered := func(id string) bool { _, found := slices.BinarySearch(p.Blobs, id); return found }
		if !allIDs(w.Haves) || !allIDs(w.Shallow) || slices.ContainsFunc(w.Blobs, func(id string) bool { return !offered(id) }) ||
			!within(w.Large, p.Large) || !within(w.Listed, p.Listed) || !within(w.Furniture, p.Furniture) {
			return errBadSite("a wish for something that was not offered")
		}
	}
	return nil
}
