package carry

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
)

// name is a path that survives JSON.
type name = oplog.Name

// state is one repository's checkout, exactly: git's trees, and what they drop.
type state struct {
	Head   git.Head `json:"head"`
	Tree   string   `json:"tree"`   // the files, as git would store them
	Staged string   `json:"staged"` // a tree of the index, less Intents and Conflicts

	// Raw has the blobs of the files whose bytes are not their blob in Tree, and Large the files that hold an LFS object.
	Raw   oplog.ByName[string]  `json:"raw,omitempty"`
	Large oplog.ByName[pointer] `json:"large,omitempty"`
	// Usual gives the commonest permissions for each of git's modes, and Modes those of the other files.
	// Both are empty unless HasModes says that the disk keeps permissions and links.
	HasModes bool                      `json:"hasModes"`
	Usual    map[string]fs.FileMode    `json:"usual,omitempty"`
	Modes    oplog.ByName[fs.FileMode] `json:"modes,omitempty"`

	Marks     oplog.ByName[mark]         `json:"marks,omitempty"`
	Intents   oplog.ByName[string]       `json:"intents,omitempty"` // the mode of each "git add --intent-to-add"
	Conflicts oplog.ByName[[3]git.Entry] `json:"conflicts,omitempty"`

	// The rest is not compared.
	Folders    oplog.ByName[fs.FileMode] `json:"folders,omitempty"` // those that are empty, or have permissions of their own
	Ignored    []name                    `json:"ignored,omitempty"` // sorted; a folder ends in a slash
	Skipped    []api.Skipped             `json:"skipped,omitempty"`
	Sparse     *sparse                   `json:"sparse,omitempty"`
	InProgress string                    `json:"inProgress,omitempty"`

	Print fingerprint `json:"print"`

	// files is what is on disk, and entries is Tree.
	files   map[string]file
	entries map[string]git.Entry
	// These are set only where it was captured.
	staging git.Staging
	config  git.Config
	filters map[string]string // by path
}

// mark is the flags of an entry of the index.
type mark uint8

const (
	skipWorktree mark = 1 << iota
	assumeUnchanged
	offDisk // as outside a sparse checkout
)

type sparse struct {
	Patterns name `json:"patterns"`
	Cone     bool `json:"cone"`
}

// file is what a path holds: the bytes of a blob or of an LFS object, or a submodule's folder.
type file struct {
	mode  string // git's
	blob  string
	large pointer
	perm  fs.FileMode // zero where the disk keeps none
}

func (f file) isSubmodule() bool { return f.mode == git.ModeSubmodule }
func (f file) isLink() bool      { return f.mode == git.ModeLink }

func (f file) sameBytes(other file) bool {
	return f.blob == other.blob && f.large == other.large && f.isSubmodule() == other.isSubmodule()
}

// usualPerm is for a file that comes from a disk with no permissions.
func (f file) usualPerm() fs.FileMode {
	if f.mode == git.ModeExecutable {
		return 0o755
	}
	return 0o644
}

// fingerprint identifies a state. The zero one is no checkout.
type fingerprint struct {
	// Files covers HEAD's commit, the index and every file's bytes. Modes covers permissions and links, if the disk has them.
	Files  string `json:"files"`
	Modes  string `json:"modes,omitempty"`
	Branch string `json:"branch,omitempty"` // as the site names it
}

func (f fingerprint) sameFiles(other fingerprint) bool {
	return f.Files == other.Files && (f.Modes == other.Modes || f.Modes == "" || other.Modes == "")
}

func (f fingerprint) matches(other fingerprint) bool {
	return f.sameFiles(other) && f.Branch == other.Branch
}

// settle works out the files from the entries, and returns their fingerprint. That is of the bytes, and not of
// Tree: git may store the same bytes in two ways, depending on when it last looked at them.
func (s *state) settle() fingerprint {
	s.files = make(map[string]file, len(s.entries))
	filesSum, modesSum := sha256.New(), sha256.New()
	files, modes := bufio.NewWriter(filesSum), bufio.NewWriter(modesSum)
	_, _ = fmt.Fprintln(files, s.Head.Commit, s.Staged)
	_, _ = fmt.Fprintf(files, "%q %q %q\n", s.Marks, s.Intents, s.Conflicts) // fmt sorts a map
	for _, path := range slices.Sorted(maps.Keys(s.entries)) {
		if s.Marks[name(path)]&offDisk != 0 {
			continue
		}
		f := s.fileAt(path)
		s.files[path] = f
		_, _ = files.WriteString(path + "\x00" + f.blob + f.large.Sum + "\n")
		_, _ = fmt.Fprintln(modes, uint32(f.perm), f.isLink())
	}
	_, _ = files.Flush(), modes.Flush()
	sums := fingerprint{Files: fmt.Sprintf("%x", filesSum.Sum(nil)), Branch: s.Head.Branch}
	if s.HasModes {
		sums.Modes = fmt.Sprintf("%x", modesSum.Sum(nil))
	}
	return sums
}

func (s *state) fileAt(path string) file {
	entry := s.entries[path]
	f := file{mode: entry.Mode, blob: entry.ID}
	if !entry.IsFile() {
		if f.isSubmodule() { // its commit is its own state's, or the index's
			f.blob = ""
		}
		return f
	}
	if large, ok := s.Large[name(path)]; ok {
		f.blob, f.large = "", large
	} else if raw, ok := s.Raw[name(path)]; ok {
		f.blob = raw
	}
	var own bool
	if f.perm, own = s.Modes[name(path)]; !own {
		f.perm = s.Usual[entry.Mode]
	}
	return f
}

// ignoredAs returns the entry of Ignored that covers a path, or "".
func (s *state) ignoredAs(path string) string {
	if _, found := slices.BinarySearch(s.Ignored, name(path)); found {
		return path
	}
	for folder := range git.Folders(path) {
		if _, found := slices.BinarySearch(s.Ignored, name(folder+"/")); found {
			return folder + "/"
		}
	}
	return ""
}

// folders returns every folder that holds one of the files.
func (s *state) folders() map[string]bool {
	folders := map[string]bool{}
	for path := range s.files {
		for folder := range git.Folders(path) {
			if folders[folder] {
				break
			}
			folders[folder] = true
		}
	}
	return folders
}

// submodules returns, sorted, the paths at which a tree has one.
func submodules(entries map[string]git.Entry) (paths []string) {
	for path, entry := range entries {
		if entry.Mode == git.ModeSubmodule {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}
