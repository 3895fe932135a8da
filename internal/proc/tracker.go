package proc

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// MarkerVariable is in the environment of every child, with a value of its own that its descendants inherit.
const MarkerVariable = "SPINNEY_PROCESS"

const recordSuffix = ".child"

// Tracker starts children and keeps a file for each until it has ended.
// One daemon at a time may use its folder.
type Tracker struct {
	dir string
	// own holds the markers of this tracker's children, which are not leftovers.
	own sync.Map
}

// record identifies a child. The marker is the file's name, so a torn write loses only the rest.
type record struct {
	Marker string `json:"-"`
	PID    int    `json:"pid"`
	// Started tells the child from a later process with the same PID.
	Started string `json:"started"`
}

// NewTracker returns a tracker that keeps its records in dir.
func NewTracker(dir string) *Tracker { return &Tracker{dir: dir} }

// MarkOwn marks every other child that this process starts, such as git and its hooks, so that they
// too count as leftovers after a crash. Call release at a clean exit.
func (t *Tracker) MarkOwn() (release func(), err error) {
	marker := newMarker()
	if err := t.save(record{Marker: marker}); err != nil {
		return nil, err
	}
	return func() { t.forget(marker) }, os.Setenv(MarkerVariable, marker)
}

// EndLeftovers ends what an earlier daemon's children left running, and counts the processes.
func (t *Tracker) EndLeftovers() (int, error) {
	records, err := t.leftovers()
	if err != nil || len(records) == 0 {
		return 0, err
	}
	ended, err := recall(records).end()
	if err != nil {
		return ended, err
	}
	for _, entry := range records {
		t.forget(entry.Marker)
	}
	return ended, nil
}

func (t *Tracker) leftovers() ([]record, error) {
	files, err := os.ReadDir(t.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the records of child processes: %w", err)
	}
	var records []record
	for _, file := range files {
		marker, ok := strings.CutSuffix(file.Name(), recordSuffix)
		if _, own := t.own.Load(marker); !ok || own || marker == "" {
			continue
		}
		entry := record{Marker: marker}
		if data, err := os.ReadFile(t.path(marker)); err == nil {
			_ = json.Unmarshal(data, &entry)
		}
		records = append(records, entry)
	}
	return records, nil
}

func (t *Tracker) save(entry record) error {
	t.own.Store(entry.Marker, true)
	data, _ := json.Marshal(entry) // plain fields
	err := os.MkdirAll(t.dir, 0o700)
	if err == nil {
		err = os.WriteFile(t.path(entry.Marker), data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("record a child process: %w", err)
	}
	return nil
}

func (t *Tracker) forget(marker string) {
	_ = os.Remove(t.path(marker))
	t.own.Delete(marker)
}

func (t *Tracker) path(marker string) string { return filepath.Join(t.dir, marker+recordSuffix) }

func newMarker() string { return rand.Text() }
