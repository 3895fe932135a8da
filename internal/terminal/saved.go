package terminal

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// saved is a terminal agent's output on disk.
type saved struct {
	Pages []savedPage       `json:"pages"`
	Exit  *api.TerminalExit `json:"exit,omitempty"`
}

type savedPage struct {
	Size   api.TerminalSize `json:"size"`
	Output []byte           `json:"output"`
}

const savedSuffix, partialSuffix = ".json", ".partial"

func (p *Pool) file(agentID string) string { return filepath.Join(p.opts.Dir, agentID+savedSuffix) }

// Save keeps a terminal agent's output for the next daemon. Other terminals' output, which may hold secrets, is never written.
func (t *Terminal) Save() {
	if t.spec.Purpose != api.TerminalAgent {
		return
	}
	t.saving.Lock()
	defer t.saving.Unlock()
	t.mu.Lock()
	first := t.scrollback.pages[0]
	record := saved{Exit: t.exit, Pages: []savedPage{{first.size, first.modes.restore()}}}
	for _, p := range t.scrollback.pages {
		record.Pages = append(record.Pages, savedPage{p.size, p.data})
	}
	t.mu.Unlock()

	data, _ := json.Marshal(record) // plain fields
	partial := t.pool.file(t.id) + partialSuffix
	err := errors.Join(os.MkdirAll(t.pool.opts.Dir, 0o700), os.WriteFile(partial, data, 0o600))
	if err == nil {
		err = os.Rename(partial, t.pool.file(t.id))
	}
	if err != nil {
		slog.Warn("cannot save a terminal's output", "agent", t.id, "error", err)
	}
}

func (t *Terminal) load() {
	var record saved
	data, err := os.ReadFile(t.pool.file(t.id))
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return
	} else if err != nil {
		t.say("The earlier output could not be read: " + err.Error())
		return
	}
	var output scanner
	for _, p := range record.Pages {
		t.resize(p.Size)
		output.scan(p.Output, func(kind tokenKind, data []byte) { t.scrollback.record(kind, data) })
	}
	if !t.scrollback.modes.fullScreen() && t.scrollback.end() > 0 { // after a crash, the last picture is worth more than what was under it
		t.scrollback.resetModes()
	}
	t.exit = record.Exit
}

// leaveLastPicture keeps the modes of a program that a crash ended from the one that follows it.
func (t *Terminal) leaveLastPicture() {
	if t.program == nil && t.scrollback.modes != (modes{}) {
		t.scrollback.resetModes()
	}
}

// Holders lists the agents that have a terminal, or saved output.
func (p *Pool) Holders() (agentIDs []string) {
	for _, t := range p.Of("") {
		agentIDs = append(agentIDs, t.spec.AgentID)
	}
	files, _ := os.ReadDir(p.opts.Dir) // absent until something is saved
	for _, file := range files {
		if id, ok := strings.CutSuffix(strings.TrimSuffix(file.Name(), partialSuffix), savedSuffix); ok {
			agentIDs = append(agentIDs, id)
		}
	}
	slices.Sort(agentIDs)
	return slices.Compact(agentIDs)
}

// Forget closes an agent's terminals and deletes its saved output, unless a program runs in one. None may be started meanwhile.
func (p *Pool) Forget(agentID string) (err error) {
	if agentID == "" || len(p.Programs(agentID)) > 0 {
		return nil
	}
	for _, file := range []string{p.file(agentID), p.file(agentID) + partialSuffix} {
		if failure := os.Remove(file); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	for _, t := range p.Of(agentID) { // afterwards, or a viewer that comes back would read the file again
		t.Close()
	}
	return err
}
