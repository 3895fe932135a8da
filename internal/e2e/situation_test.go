package e2e

import (
	"fmt"
	"os"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// situation is all that operations change: the checkouts by folder, and where each agent is.
type situation struct {
	Checkouts map[string]gitrepo.State
	Agents    map[string]string
}

// situation leaves out the worktree that a promoted agent has left, which is only a stale copy.
func (w *world) situation(mains ...*gitrepo.Repo) situation {
	w.t.Helper()
	s := situation{Checkouts: map[string]gitrepo.State{}, Agents: map[string]string{}}
	for _, main := range mains {
		s.Checkouts[main.Dir] = main.State()
	}
	for _, agent := range must(w.c.Agents(w.Ctx, true))(w.t) {
		s.Agents[agent.ID] = fmt.Sprintf("promoted %t, discarded %t, rewound %v", agent.Promotion != nil, agent.Discarded != nil, agent.RewoundTurns)
		for _, c := range agent.Checkouts {
			s.Agents[agent.ID] += fmt.Sprintf(", %s %s", c.Kind, c.Path)
			if _, err := os.Stat(c.Path); err == nil && c.Kind == api.CheckoutWorktree {
				s.Checkouts[c.Path] = gitrepo.At(w.t, c.Path).State()
			}
		}
	}
	return s
}

func (w *world) undo(id string) api.Operation {
	w.t.Helper()
	return must(w.c.Undo(w.Ctx, id))(w.t)
}

// operations runs each kind on an agent by name, and returns nil if there was nothing to do.
func (w *world) operations() map[string]func(id string) (*api.Operation, error) {
	only := func(done api.AgentOperation, err error) (*api.Operation, error) { return done.Operation, err }
	return map[string]func(string) (*api.Operation, error){
		"apply": func(id string) (*api.Operation, error) {
			done, err := w.c.Apply(w.Ctx, id, api.Apply{})
			return done.Operation, err
		},
		"apply with markers": func(id string) (*api.Operation, error) {
			done, err := w.c.Apply(w.Ctx, id, api.Apply{Markers: true})
			return done.Operation, err
		},
		"rewind": func(id string) (*api.Operation, error) {
			return only(w.c.Rewind(w.Ctx, id, api.Rewind{Conversation: true}))
		},
		"revert": func(id string) (*api.Operation, error) {
			changes, err := w.c.Changes(w.Ctx, id, api.ScopeAll)
			if err != nil || len(changes.Files) == 0 {
				return nil, err
			}
			request := api.Revert{Ranges: changes.Ranges}
			for _, file := range changes.Files {
				request.Files = append(request.Files, api.FileChoice{Root: file.Root, Path: file.Path})
			}
			return only(w.c.Revert(w.Ctx, id, request))
		},
		"rename": func(id string) (*api.Operation, error) {
			done, err := w.c.RenameFile(w.Ctx, id, api.RenameFile{Path: "README.md", To: "docs/guide.md"})
			return done.Operation, err
		},
		"delete": func(id string) (*api.Operation, error) {
			done, err := w.c.DeleteFile(w.Ctx, id, api.DeleteFile{Path: "README.md"})
			return done.Operation, err
		},
		"update": func(id string) (*api.Operation, error) {
			done, err := w.c.UpdateFromBase(w.Ctx, id, api.UpdateFromBase{})
			return done.Operation, err
		},
		"promote": func(id string) (*api.Operation, error) { return only(w.c.Promote(w.Ctx, id)) },
		"demote":  func(id string) (*api.Operation, error) { return only(w.c.Demote(w.Ctx, id, api.Demote{})) },
		"move": func(id string) (*api.Operation, error) {
			return only(w.c.Move(w.Ctx, id, api.Move{To: api.MoveToWorktree}))
		},
		"discard": func(id string) (*api.Operation, error) { return only(w.c.Discard(w.Ctx, id)) },
		"restore": func(id string) (*api.Operation, error) { return only(w.c.Restore(w.Ctx, id)) },
	}
}
