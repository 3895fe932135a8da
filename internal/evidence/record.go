package evidence

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/store"
)

const maxCommandBytes = 2 << 10

// record is what an agent's tool calls show.
type record struct {
	agent    api.Agent
	read     []api.FileRead
	commands []api.CommandRun

	places []place
	seen   map[api.FileRead]bool
	// refusals holds the requests for commands that were not approved.
	refusals           []api.CommandRun
	unnamedReads       int
	searched, anyCalls bool
}

func readRecord(ctx context.Context, tx *store.Tx, agent api.Agent) (*record, error) {
	docs, err := tx.ToolCallDocs(ctx, agent.ID)
	if err != nil {
		return nil, err
	}
	items := make([]api.Item, len(docs))
	for i, doc := range docs {
		if err := json.Unmarshal([]byte(doc), &items[i]); err != nil {
			return nil, err
		}
	}
	return recordOf(agent, items), nil
}

func recordOf(agent api.Agent, items []api.Item) *record {
	r := &record{agent: agent, places: placesOf(agent), read: []api.FileRead{}, commands: []api.CommandRun{}, seen: map[api.FileRead]bool{}}
	for _, item := range items {
		switch {
		case item.Tool == nil || slices.Contains(agent.RewoundTurns, item.Turn):
		case item.Kind == api.ItemTool:
			r.addCall(item)
		case item.Tool.Kind == api.ToolExecute && slices.Contains([]api.Decision{api.DecisionDenied, api.DecisionCancelled}, item.Approval.Decision):
			r.refusals = append(r.refusals, commandOf(item))
		}
	}
	r.markRefused()
	return r
}

func (r *record) addCall(item api.Item) {
	r.anyCalls = true
	switch tool := item.Tool; tool.Kind {
	case api.ToolExecute:
		r.commands = append(r.commands, commandOf(item))
	case api.ToolSearch:
		r.searched = true
	case api.ToolRead:
		if tool.Status != api.ToolDone {
			return
		}
		if len(tool.Paths) == 0 {
			r.unnamedReads++
		}
		for _, name := range tool.Paths {
			if file := r.locate(name); !r.seen[file] {
				r.seen[file], r.read = true, append(r.read, file)
			}
		}
	}
}

// place is a folder in which an agent has worked on a root.
type place struct {
	root, dir string
	// sub is the root's path in its repository.
	sub string
}

// placesOf includes the worktrees that a promoted agent has left.
func placesOf(agent api.Agent) (places []place) {
	add := func(root, dir string) {
		p := place{root: root, dir: dir}
		if top, err := git.FindTop(root); err == nil {
			p.sub, _ = lexical.Below(top, root)
		}
		places = append(places, p)
	}
	for _, checkout := range agent.Checkouts {
		add(checkout.Root, checkout.Path)
		if checkout.Copy != "" { // it may have worked there before it moved
			add(checkout.Root, checkout.Copy)
		}
	}
	if agent.Promotion != nil {
		for _, left := range agent.Promotion.Roots {
			add(left.Root, left.Worktree)
		}
	}
	return places
}

// locate finds the innermost root of a file, whose name counts from the first checkout.
func (r *record) locate(name string) api.FileRead {
	if !filepath.IsAbs(name) {
		name = filepath.Join(r.places[0].dir, name)
	}
	file, nearest := api.FileRead{Path: name}, ""
	for _, p := range r.places {
		if below, inside := lexical.Below(p.dir, name); inside && len(p.dir) > len(nearest) {
			file, nearest = api.FileRead{Root: p.root, Path: path.Join(p.sub, below)}, p.dir
		}
	}
	return file
}

func commandOf(item api.Item) api.CommandRun {
	tool := item.Tool
	run := api.CommandRun{
		Item: item.Number, Turn: item.Turn, Command: api.Clip(cmp.Or(tool.Command, tool.Title), maxCommandBytes),
		Dir: tool.Dir, ExitCode: tool.ExitCode, Outcome: api.CommandUnknown,
	}
	switch {
	case tool.Status == api.ToolRunning:
		run.Outcome = api.CommandRunning
	case tool.Status == api.ToolFailed, tool.ExitCode != nil && *tool.ExitCode != 0: // some harnesses call any command that ended done
		run.Outcome = api.CommandFailed
	case tool.Status == api.ToolDone:
		run.Outcome = api.CommandSucceeded
	}
	return run
}

// markRefused pairs each refusal with the nearest call of that command, which a harness reports as failed, if at all.
func (r *record) markRefused() {
	for _, refusal := range r.refusals {
		refusal.Outcome, refusal.ExitCode = api.CommandNotRun, nil
		distance := func(i int) int { return max(r.commands[i].Item-refusal.Item, refusal.Item-r.commands[i].Item) }
		nearest := -1
		for i, run := range r.commands {
			unfinished := run.ExitCode == nil && run.Outcome != api.CommandSucceeded && run.Outcome != api.CommandNotRun
			if unfinished && run.Turn == refusal.Turn && run.Command == refusal.Command && (nearest < 0 || distance(i) < distance(nearest)) {
				nearest = i
			}
		}
		if nearest < 0 {
			r.commands = append(r.commands, refusal)
		} else {
			r.commands[nearest].Outcome = api.CommandNotRun
		}
	}
	slices.SortFunc(r.commands, func(a, b api.CommandRun) int { return a.Item - b.Item })
}

// gaps says what the harness left out.
func (r *record) gaps() []string {
	gaps := []string{}
	ran, withoutCode := 0, 0
	for _, run := range r.commands {
		if run.Outcome != api.CommandNotRun {
			ran++
		}
		if run.ExitCode == nil && (run.Outcome == api.CommandSucceeded || run.Outcome == api.CommandFailed) {
			withoutCode++
		}
	}
	switch {
	case r.agent.Terminal:
		gaps = append(gaps, "It is a program in a terminal, so the files that it read and the commands that it ran in there are unknown.")
	case !r.anyCalls && r.agent.Turns > 0 && !r.agent.InTurn():
		gaps = append(gaps, "Its harness reported no tool calls.")
	case ran > 0 || r.searched:
		gaps = append(gaps, "Files that a command or a search read are not listed, since no harness reports them.")
	}
	if r.unnamedReads > 0 {
		gaps = append(gaps, fmt.Sprintf("Its harness did not name the file in %s.", lexical.Count(r.unnamedReads, "read")))
	}
	if withoutCode > 0 {
		gaps = append(gaps, fmt.Sprintf("Its harness gave no exit code for %s, only a word on success or failure.", lexical.Count(withoutCode, "command")))
	}
	if rewound := len(r.agent.RewoundTurns); rewound > 0 {
		gaps = append(gaps, fmt.Sprintf("What it read and ran in %s is left out.", lexical.Count(rewound, "rewound turn")))
	}
	return gaps
}
