package cloud

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/kube"
)

// record is what is written down about a pod.
type record struct {
	Site host.Site `json:"site"`
	// Place is where it was made, whatever kubectl's current context or the settings say by now.
	Place  kube.Place `json:"place"`
	Asleep bool       `json:"asleep,omitempty"`
	// Used is set once an agent has been on it, and LeftAt while none is any more.
	Used   bool      `json:"used,omitempty"`
	LeftAt time.Time `json:"leftAt,omitzero"`
	// KilledAt is when it last ran out of memory, and Notice what its agent has yet to be told of that.
	KilledAt     time.Time `json:"killedAt,omitzero"`
	Notice       string    `json:"notice,omitempty"`
	StaleSecrets bool      `json:"staleSecrets,omitempty"`
}

type pod struct {
	record
	activeAt time.Time
	// busy counts the openings and chores that are under way.
	busy      int
	pause     time.Duration
	notBefore time.Time
}

// ledger holds every pod that this daemon may have made, by name.
type ledger struct {
	dir string
	// changed holds a value while there is a change that nobody has looked at.
	changed chan struct{}

	mu   sync.Mutex
	pods map[string]*pod
	// edited is closed, and replaced, at each change.
	edited chan struct{}
}

func openLedger(dir string) *ledger {
	l := &ledger{dir: dir, changed: make(chan struct{}, 1), pods: map[string]*pod{}, edited: make(chan struct{})}
	files, _ := os.ReadDir(dir) // absent until the first pod
	for _, file := range files {
		name, ok := strings.CutSuffix(file.Name(), ".json")
		if !ok {
			continue
		}
		p := &pod{activeAt: time.Now()}
		if err := load(l.path(name), &p.record); err != nil || p.Site.Pod != name {
			slog.Warn("cannot read the record of a pod", "file", l.path(name), "error", err)
			continue
		}
		l.pods[name] = p
	}
	return l
}

func (l *ledger) path(name string) string { return filepath.Join(l.dir, name+".json") }

func (l *ledger) nextEdit() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.edited
}

// announce needs the lock.
func (l *ledger) announce() {
	close(l.edited)
	l.edited = make(chan struct{})
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

func (l *ledger) all() (pods []pod) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.pods {
		pods = append(pods, *p)
	}
	return pods
}

func (l *ledger) get(name string) (pod, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.pods[name]; p != nil {
		return *p, true
	}
	return pod{}, false
}

// opening writes a pod down as awake, and counts it as busy.
func (l *ledger) opening(site host.Site, place kube.Place) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pods[site.Pod] == nil {
		fresh := record{Site: site, Place: place}
		if err := save(l.path(site.Pod), fresh); err != nil {
			return err
		}
		l.pods[site.Pod] = &pod{record: fresh}
	}
	return l.edit(site.Pod, func(p *pod) { p.Asleep, p.busy = false, p.busy+1 })
}

// change edits a pod, if there is one. If it cannot be saved, it stays as it was.
func (l *ledger) change(name string, edit func(*pod)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.edit(name, edit)
}

func (l *ledger) edit(name string, edit func(*pod)) error {
	p := l.pods[name]
	if p == nil {
		return nil
	}
	next := *p
	if edit(&next); next == *p {
		return nil
	}
	if next.record != p.record {
		if err := save(l.path(name), next.record); err != nil {
			return err
		}
	}
	*p = next
	l.announce()
	return nil
}

func (l *ledger) touch(name string) {
	_ = l.change(name, func(p *pod) { p.activeAt = time.Now() }) // it is not stored
}

// claim counts a pod as busy, unless it already is.
func (l *ledger) claim(name string) (claimed bool) {
	_ = l.change(name, func(p *pod) { // it is not stored
		if claimed = p.busy == 0; claimed {
			p.busy++
		}
	})
	return claimed
}

func (l *ledger) forget(name string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := os.Remove(l.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	delete(l.pods, name)
	l.announce()
	return nil
}

func load(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// save replaces a file whole or not at all.
func save(path string, value any) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.Create(path + ".new")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(draft).Encode(value), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
