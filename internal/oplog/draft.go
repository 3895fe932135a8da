package oplog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

const maxListedFiles = 200

// Draft is an operation being planned. Nothing in it has happened yet.
type Draft struct {
	// Checkouts are those of Spec.Writes, in order.
	Checkouts []*Checkout

	log     *Log
	journal journal
	rec     record
}

// Checkout collects the changes that a draft will make in one checkout.
type Checkout struct {
	Repo     *git.Repo
	Snapshot snapshot.Snapshot // taken under the lock
	Root     string            // names it in the operation's files; by default its top folder

	draft *Draft
	place int
	disk  disk
	files map[string]step
	// prune holds folders to remove if they end up empty, and restore those to make again with their modes.
	prune   map[string]bool
	restore map[string]fs.FileMode
	left    map[string]bool   // files that Restore and Receive take for ignored ones
	kept    []string          // folders that must exist afterwards
	now     *Saved            // the checkout as it is, once Look has read it
	saved   map[string]*Saved // what the journal keeps, by name
}

func (l *Log) newDraft(ctx context.Context, spec Spec) (*Draft, error) {
	d := &Draft{log: l}
	d.rec.Operation = api.Operation{
		ID: api.NewID(), Kind: spec.Kind, State: api.OperationOpen, Summary: spec.Summary, Agent: spec.Agent, Automatic: spec.Automatic || spec.Unlisted,
		Files: []api.OperationFile{}, CreatedAt: time.Now().UTC(),
	}
	d.rec.Places, d.rec.Locks, d.rec.Unlisted = placesOf(spec.Writes), placesOf(spec.Locks), spec.Unlisted
	if err := errors.Join(d.beUndo(ctx, spec.Undoes), l.findTenants(ctx, d.rec.Places)); err != nil {
		return nil, err
	}
	d.journal = l.journalOf(d.rec.ID + draftSuffix)
	if err := os.MkdirAll(string(d.journal), 0o700); err != nil {
		return nil, err
	}
	for _, repo := range spec.Writes {
		if err := d.addCheckout(ctx, repo); err != nil {
			d.close()
			return nil, err
		}
	}
	return d, nil
}

func (d *Draft) addCheckout(ctx context.Context, repo *git.Repo) error {
	if slices.ContainsFunc(d.Checkouts, func(c *Checkout) bool { return c.Repo.Top == repo.Top }) {
		return fmt.Errorf("an operation names %s twice", repo.Top)
	}
	if err := repo.RequireSettled(); err != nil {
		return err
	}
	snap, err := snapshot.Take(ctx, repo)
	if err != nil {
		return err
	}
	files, err := openDisk(repo.Top)
	if err != nil {
		return err
	}
	d.Checkouts = append(d.Checkouts, &Checkout{
		Repo: repo, Snapshot: snap, Root: repo.Top, draft: d, place: len(d.Checkouts), disk: files,
		saved: map[string]*Saved{}, files: map[string]step{}, prune: map[string]bool{}, restore: map[string]fs.FileMode{},
	})
	return nil
}

func (d *Draft) close() {
	for _, c := range d.Checkouts {
		c.disk.close()
	}
	_ = os.RemoveAll(string(d.journal)) // a sealed journal has another name
}

// ID returns the ID that the operation will have.
func (d *Draft) ID() string { return d.rec.ID }

// Touched adds a sentence on something other than a file that the operation changes.
func (d *Draft) Touched(format string, args ...any) {
	d.rec.Touched = append(d.rec.Touched, fmt.Sprintf(format, args...))
}

// Remember keeps details with the operation, as JSON, for Log.Details.
func (d *Draft) Remember(details any) (err error) {
	d.rec.Details, err = json.Marshal(details)
	return err
}

// KeepFolder makes sure that a folder exists afterwards, even if no file is left in it. It is given in full.
func (c *Checkout) KeepFolder(dir string) {
	if inside, err := filepath.Rel(c.Repo.Top, dir); err == nil && inside != "." && filepath.IsLocal(inside) {
		c.kept = append(c.kept, filepath.ToSlash(inside))
	}
}

// Warn adds a sentence to the operation's warnings.
func (d *Draft) Warn(format string, args ...any) { d.rec.warn(format, args...) }

// Warnings returns the warnings so far.
func (d *Draft) Warnings() []string { return d.rec.Warnings }

func (r *record) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}

// CopyFile plans a new file or link at path, with the raw bytes and mode of source in another checkout.
func (c *Checkout) CopyFile(path string, from *git.Repo, source string) error {
	files, err := openDisk(from.Top)
	if err != nil {
		return err
	}
	defer files.close()
	content, err := c.draft.journal.capture(files, source)
	if err != nil {
		return err
	}
	if content.Kind != file && content.Kind != link {
		return errChangedMeanwhile([]string{source}, from.Top)
	}
	return c.create(path, content)
}

// CreateFile plans a new file.
func (c *Checkout) CreateFile(path, text string) error {
	content, err := c.draft.journal.addFile([]byte(text), 0o644)
	if err != nil {
		return err
	}
	return c.create(path, content)
}

func (c *Checkout) create(path string, content state) error {
	if found, err := c.disk.kindAt(path); err != nil {
		return err
	} else if found != absent {
		return InTheWay([]string{path}, c.Repo.Top)
	}
	c.put(path, state{}, content)
	return nil
}

// put plans a change. Both contents must be in the journal.
func (c *Checkout) put(path string, before, after state) {
	if before != after {
		c.files[path] = step{Place: c.place, Path: Name(path), Before: before, After: after}
	}
}

// scratch returns a new folder that lasts as long as the draft.
func (d *Draft) scratch() (string, error) { return os.MkdirTemp(string(d.journal), "scratch-") }

// seal returns the finished record, or nil if there is nothing to do.
func (d *Draft) seal(ctx context.Context) (*record, error) {
	for _, c := range d.Checkouts {
		steps, err := c.steps()
		if err != nil {
			return nil, err
		}
		d.rec.Steps = append(d.rec.Steps, steps...)
	}
	// An undo is recorded even when the files are back already, because it also restores apply bases.
	if len(d.rec.Steps)+len(d.rec.Actions)+len(d.rec.Agents)+len(d.rec.Touched) == 0 && d.rec.Kind != api.OperationUndo {
		return nil, nil
	}
	for i, c := range d.Checkouts {
		if d.rec.Unlisted { // the journal is enough to roll it back
			continue
		}
		snap, err := snapshot.Keep(ctx, c.Repo, c.Snapshot, d.ref("snapshot", i))
		if err != nil {
			return nil, err
		}
		p := &d.rec.Places[i]
		p.Root, p.Snapshot, p.Head = c.Root, snap.Commit, snap.Head
	}
	if err := d.keepBases(ctx); err != nil {
		return nil, err
	}
	needed, err := d.keepSaved(ctx)
	if err != nil {
		return nil, err
	}
	for _, s := range d.rec.Steps {
		needed = append(needed, s.Before.Sum, s.After.Sum)
	}
	for _, a := range d.rec.Actions {
		if a.Index != nil {
			needed = append(needed, a.Index.Before.File.Sum, a.Index.After.File.Sum)
		}
	}
	d.log.reached("snapshot saved")
	d.rec.listFiles()
	return &d.rec, d.journal.seal(needed, d.log.journalOf(d.rec.ID))
}

func (d *Draft) ref(what string, n int) string {
	return fmt.Sprintf("%soperations/%s/%s-%d", snapshot.RefPrefix, d.rec.ID, what, n)
}

func (r *record) listFiles() {
	files := slices.DeleteFunc(slices.Clone(r.Steps), step.isFolder)
	slices.SortFunc(files, byPath)
	r.FileCount = len(files)
	for _, s := range files[:min(len(files), maxListedFiles)] {
		r.Files = append(r.Files, api.OperationFile{Root: r.Places[s.Place].Root, Path: string(s.Path), Status: s.status()})
	}
}
