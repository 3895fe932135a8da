package oplog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// Saved is a checkout exactly as it was: a snapshot, and what git's objects drop.
type Saved struct {
	Head   git.Head     `json:"head"`
	Commit string       `json:"commit"` // the snapshot
	Tree   string       `json:"tree"`
	Staged string       `json:"staged"` // the commit of the index
	Index  indexVersion `json:"index"`
	// Raw holds the uncommitted files, and those whose bytes are not their blob's.
	Raw ByName[state] `json:"raw"`
	// Converted holds the other files whose bytes are not their blob's. Git's filters make them again.
	Converted ByName[bool] `json:"converted"`
	// Usual gives the commonest permissions for each of git's modes, and Modes those of the other files.
	Usual   map[string]fs.FileMode `json:"usual"`
	Modes   ByName[fs.FileMode]    `json:"modes"`
	Folders ByName[fs.FileMode]    `json:"folders"`
	// Absent holds the files of Tree that were not on disk, as outside a sparse checkout.
	Absent ByName[bool] `json:"absent"`
	// Unsaved holds the files and folders that were on disk and are not in Tree: the ignored and the skipped.
	Unsaved ByName[bool] `json:"unsaved"`
	// Spares holds copies of some of those. Restore puts back any that has gone.
	Spares ByName[state] `json:"spares"`

	journal journal
	entries map[string]git.Entry // of Tree, once read
}

// LeftOut reports whether a path was, or was inside, something that the snapshot does not hold.
func (s *Saved) LeftOut(path string) bool {
	return s.Unsaved[Name(path)] || slices.ContainsFunc(slices.Collect(git.Folders(path)), func(above string) bool { return s.Unsaved[Name(above)] })
}

// Entries returns the files of Tree.
func (s *Saved) Entries(ctx context.Context, repo *git.Repo) (entries map[string]git.Entry, err error) {
	if s.entries == nil {
		if entries, err = repo.Entries(ctx, s.Tree); err != nil {
			return nil, err
		}
		s.entries = entries
	}
	return s.entries, nil
}

// Same reports whether a file has the same content, raw bytes and permissions in both. Their Entries must have been read.
func (s *Saved) Same(path string, other *Saved) bool {
	return s.entries[path] == other.entries[path] && s.mode(path) == other.mode(path) && s.Raw[Name(path)].Sum == other.Raw[Name(path)].Sum
}

// SameButCommitted reports whether a file is plainly its blob here, with the content and permissions that it has in other, where it may be uncommitted.
func (s *Saved) SameButCommitted(path string, other *Saved) bool {
	_, raw := s.Raw[Name(path)]
	return !raw && s.entries[path] == other.entries[path] && s.mode(path) == other.mode(path)
}

// Unusual reports whether a file was uncommitted, converted by git, or had permissions of its own.
func (s *Saved) Unusual(path string) bool {
	_, raw := s.Raw[Name(path)]
	_, mode := s.Modes[Name(path)]
	return raw || mode
}

// mode returns a file's permissions, or zero for a path that was no file.
func (s *Saved) mode(path string) fs.FileMode {
	if mode, ok := s.Modes[Name(path)]; ok {
		return mode
	}
	return s.Usual[s.entries[path].Mode]
}

func (s *Saved) contents() []state {
	return slices.AppendSeq(slices.AppendSeq([]state{s.Index.File}, maps.Values(s.Raw)), maps.Values(s.Spares))
}

const (
	asFound  = "found"
	asParked = "parked"
)

// Save returns the checkout as it is, and keeps that in the operation's journal for Log.SavedBy.
func (c *Checkout) Save(ctx context.Context) (*Saved, error) {
	now, err := c.Look(ctx)
	if err == nil {
		c.saved[asFound] = now
	}
	return now, err
}

// Park keeps a state of the checkout for Log.ParkedBy, with spare copies of these ignored files
// as they are now. The state may come from an earlier operation, which can then expire.
func (c *Checkout) Park(saved *Saved, spares []string) error {
	for _, content := range saved.contents() {
		if err := c.draft.journal.adopt(saved.journal, content); err != nil {
			return errJournal(err, saved.journal)
		}
	}
	parked := *saved
	parked.Spares = ByName[state]{}
	maps.Copy(parked.Spares, saved.Spares)
	for _, path := range spares {
		// One that cannot be read is only a spare the fewer.
		if content, err := c.draft.journal.capture(c.disk, path); err == nil && content.Sum != "" {
			parked.Spares[Name(path)] = content
		} else if err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	c.saved[asParked] = &parked
	return nil
}

func savedFile(name string, place int) string { return fmt.Sprintf("%s-%d.json", name, place) }

// keepSaved writes out what was saved, and returns the names of the journal's files that it needs.
func (d *Draft) keepSaved(ctx context.Context) (needed []string, err error) {
	for i, c := range d.Checkouts {
		for name, saved := range c.saved {
			encoded, err := json.Marshal(saved)
			if err == nil {
				err = os.WriteFile(filepath.Join(string(d.journal), savedFile(name, i)), encoded, 0o600)
			}
			if err == nil && name == asParked {
				err = c.Repo.SetRef(ctx, d.ref(asParked, i), saved.Commit)
			}
			if err != nil {
				return nil, err
			}
			needed = append(needed, savedFile(name, i))
			for _, content := range saved.contents() {
				needed = append(needed, content.Sum)
			}
		}
	}
	return needed, nil
}

// SavedBy returns the checkout with this top folder as an operation found it.
func (l *Log) SavedBy(ctx context.Context, id, top string) (*Saved, error) {
	return l.readSaved(ctx, id, top, asFound)
}

// ParkedBy returns what an operation parked for the checkout with this top folder.
func (l *Log) ParkedBy(ctx context.Context, id, top string) (*Saved, error) {
	return l.readSaved(ctx, id, top, asParked)
}

func (l *Log) readSaved(ctx context.Context, id, top, name string) (*Saved, error) {
	rec, err := l.find(ctx, id)
	if err != nil {
		return nil, err
	}
	saved := &Saved{journal: l.journalOf(rec.ID)}
	place := slices.Index(topsOf(rec.Places), top)
	encoded, err := os.ReadFile(filepath.Join(string(saved.journal), savedFile(name, place)))
	if errors.Is(err, fs.ErrNotExist) && place >= 0 {
		return nil, api.Errorf(api.CodeNeedsRepair, "What operation %s saved of %s is missing from %s. Put it back, or take the files from the commits under %soperations/%[1]s/.",
			rec.ID, top, saved.journal, snapshot.RefPrefix)
	} else if err != nil {
		return nil, fmt.Errorf("reading what operation %s saved of %s: %w", rec.ID, top, err)
	}
	return saved, json.Unmarshal(encoded, saved)
}
