package oplog

import (
	"encoding/json"
	"io/fs"
	"slices"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// Name is a path that survives JSON even when it is not UTF-8.
type Name string

// MarshalText escapes the name.
func (n Name) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(n))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

// UnmarshalText reverses MarshalText.
func (n *Name) UnmarshalText(text []byte) error {
	name, err := strconv.Unquote(`"` + string(text) + `"`)
	*n = Name(name)
	return err
}

// ByName is a map whose keys survive JSON. The json package unescapes keys of a string type, but does not escape them.
type ByName[V any] map[Name]V

// MarshalJSON escapes the keys.
func (m ByName[V]) MarshalJSON() ([]byte, error) {
	escaped := make(map[string]V, len(m))
	for name, value := range m {
		key, _ := name.MarshalText() // never fails
		escaped[string(key)] = value
	}
	return json.Marshal(escaped)
}

type kind string

const (
	absent  kind = ""
	file    kind = "file"
	link    kind = "link"
	folder  kind = "folder"
	special kind = "special" // a pipe, socket, device or junction, which is never touched
)

// state is what a path holds. Two states are the same exactly when they are equal.
type state struct {
	Kind kind        `json:"kind,omitempty"`
	Mode fs.FileMode `json:"mode,omitempty"` // zero for a link, and for a new folder
	Sum  string      `json:"sum,omitempty"`  // the SHA-256 of the bytes or link target, and their name in the journal
}

// asFile is the state to a step about a file, for which a folder is no file.
func (s state) asFile() state {
	if s.Kind == folder {
		return state{}
	}
	return s
}

func (s state) sameContent(other state) bool { return s.Kind == other.Kind && s.Sum == other.Sum }

// step changes one file or link, or makes or removes one empty folder.
type step struct {
	Place  int   `json:"place"`
	Path   Name  `json:"path"`
	Before state `json:"before,omitzero"`
	After  state `json:"after,omitzero"`
}

func (s step) isFolder() bool { return s.Before.Kind == folder || s.After.Kind == folder }

// restoring returns what to put back over now: Before, but with the permission bits that were changed since.
func (s step) restoring(now state) state {
	want := s.Before
	if s.Before.Kind == file && s.After.Kind == file && now.Kind == file {
		since := now.Mode ^ s.After.Mode
		want.Mode = s.Before.Mode&^since | now.Mode&since
	}
	return want
}

func (s step) status() api.FileStatus {
	switch {
	case s.Before.Kind == absent:
		return api.FileAdded
	case s.After.Kind == absent:
		return api.FileDeleted
	default:
		return api.FileModified
	}
}

// place is a checkout that an operation writes.
type place struct {
	Top       Name   `json:"top"`
	CommonDir Name   `json:"commonDir"`
	Root      string `json:"root"`     // how the API names it
	Snapshot  string `json:"snapshot"` // the commit that holds it as it was
	Head      string `json:"head"`
	Tenant    string `json:"tenant,omitempty"` // the agent that was promoted into or out of it
}

// refs is enough of a repository to read and write its shared refs, even once the checkout is gone.
func (p place) refs() *git.Repo {
	dir := string(p.CommonDir)
	return &git.Repo{Top: dir, GitDir: dir, CommonDir: dir}
}

func placesOf(repos []*git.Repo) []place {
	var places []place
	for _, repo := range repos {
		places = append(places, place{Top: Name(repo.Top), CommonDir: Name(repo.CommonDir), Root: repo.Top})
	}
	return places
}

func topsOf(places []place) []string {
	var tops []string
	for _, p := range places {
		tops = append(tops, string(p.Top))
	}
	return tops
}

// intent is all that an operation does. Its steps and then its actions run in order, and roll back in reverse.
type intent struct {
	Effect  api.OperationKind `json:"effect,omitempty"` // what an undo did, when it was run as another kind
	Places  []place           `json:"places"`
	Locks   []place           `json:"locks,omitempty"`
	Steps   []step            `json:"steps"`
	Actions []action          `json:"actions,omitempty"`
	Bases   []baseMove        `json:"bases"`
	Agents  []agentMove       `json:"agents,omitempty"`
	Details json.RawMessage   `json:"details,omitempty"`

	Unlisted   bool `json:"unlisted,omitempty"`
	Borrowed   bool `json:"borrowed,omitempty"`   // some of its checkouts were copies
	Retraction bool `json:"retraction,omitempty"` // it is an undo that left the files alone
}

// locked lists every checkout whose repository the operation locks.
func (i intent) locked() []place { return slices.Concat(i.Places, i.Locks) }

// record is a row of the log.
type record struct {
	api.Operation
	intent
}
