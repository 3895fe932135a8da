package terminal

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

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

func (t *Terminal) file() string { return filepath.Join(t.pool.opts.Dir, t.id+".json") }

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
	partial := t.file() + ".partial"
	err := errors.Join(os.MkdirAll(t.pool.opts.Dir, 0o700), os.WriteFile(partial, data, 0o600))
	if err == nil {
		err = os.Rename(partial, t.file())
	}
	if err != nil {
		slog.Warn("cannot save a terminal's output", "agent", t.id, "error", err)
	}
}

func (t *Terminal) load() {
	var record saved
	data, err := os.ReadFile(t.file())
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
	if !t.scrollback.modes.fullScreen() { // after a crash, the last picture is worth more than what was under it
		t.scrollback.add(t.scrollback.modes.undo())
		t.scrollback.modes = modes{}
	}
	t.exit = record.Exit
}
