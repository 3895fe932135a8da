// Package subagent lets any agent hand work to others, through Spinney's own MCP server, and lets the user do the same.
//
// A parent is told of each result of its subagents once, also across a restart, and is not done while one is to come.
// A token reaches only its own agent's family. The steps of a plan are the plan's to report and merge.
package subagent

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/check"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/gather"
	"github.com/spinney-app/spinney/internal/owntool"
	"github.com/spinney-app/spinney/internal/plan"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Harnesses says what a subagent could run on.
type Harnesses interface {
	InTerminal(name string) bool
	Models(ctx context.Context, name string) (api.ModelList, error)
	List(ctx context.Context) []api.Harness
}

// Options is what a Service works with.
type Options struct {
	Store     *store.Store
	Agents    *agent.Manager
	Harnesses Harnesses
	Checks    *check.Runner
	Gatherer  *gather.Gatherer
	Plans     *plan.Scheduler
	Copies    *copies.Keeper
	Settings  func() (settings.Settings, error)
	Hosts     Hosts
	// MoreTools are served beside those for subagents.
	MoreTools []owntool.Source
	// Home is Spinney's, which holds the saved definitions.
	Home string
}

// Service starts subagents, and carries their results and messages.
type Service struct {
	opts Options
	// key signs the tokens. It is never stored, so they end with the daemon, as do the harnesses that hold them.
	key []byte
	// telling is held from reading a report until it is marked as told.
	telling  sync.Mutex
	watching chan struct{}
}

// New returns a Service that tells no parent anything until Watch runs.
func New(opts Options) *Service {
	return &Service{opts: opts, key: []byte(rand.Text() + rand.Text()), watching: make(chan struct{})}
}

// Watching is closed once Watch runs, which is once the daemon takes requests.
func (s *Service) Watching() <-chan struct{} { return s.watching }

func (s *Service) agent(ctx context.Context, id string) (api.Agent, error) {
	state, err := s.opts.Agents.Get(ctx, id)
	return state.Agent, err
}

// List returns an agent's subagents, the steps of its plan among them.
func (s *Service) List(ctx context.Context, id string) (api.SubagentList, error) {
	parent, err := s.agent(ctx, id)
	if err != nil {
		return api.SubagentList{}, err
	}
	children, err := s.opts.Agents.Children(ctx, parent.ID)
	return api.SubagentList{Agents: append([]api.Agent{}, children...)}, err
}

// member is a subagent, and where its results stand with its parent.
type member struct {
	api.Agent
	row db.SubagentReport
}

// loose reports whether an agent is a subagent that no plan looks after.
func loose(a api.Agent) bool { return a.Parent != nil && a.Subagent != nil && !a.IsStep() }

// ended reports whether nothing more will come of its latest turn. One that was cut short may yet be continued.
func (m member) ended() bool {
	switch {
	case m.InTurn() || agent.Expected(m.Agent):
		return false
	case m.Archived || m.Discarded != nil:
		return true
	case m.Status == api.StatusInterrupted:
		return m.Settled
	default:
		return m.Pause == nil && !m.Status.Busy() && m.Status != api.StatusNeedsYou
	}
}

// goesOn reports whether it will come to a result without the user.
func (m member) goesOn() bool {
	return m.ended() || m.Status.Busy() || agent.Expected(m.Agent) && m.Pause == nil && m.Status != api.StatusNeedsYou
}

// reported is false while a result is still to come, or has yet to be written up.
func (m member) reported() bool { return m.ended() && int(m.row.Turn) >= m.Turns }

// members lists a parent's loose subagents.
func (s *Service) members(ctx context.Context, parentID string) (members []member, err error) {
	children, err := s.opts.Agents.Children(ctx, parentID)
	if err != nil {
		return nil, err
	}
	err = s.opts.Store.Read(ctx, func(tx *store.Tx) error {
		for _, child := range children {
			if loose(child) {
				row, err := rowOf(ctx, tx, child.ID)
				if err != nil {
					return err
				}
				members = append(members, member{child, row})
			}
		}
		return nil
	})
	return members, err
}

func rowOf(ctx context.Context, tx *store.Tx, id string) (db.SubagentReport, error) {
	row, err := tx.SubagentReport(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return db.SubagentReport{AgentID: id}, nil
	}
	return row, err
}

func changeRow(ctx context.Context, tx *store.Tx, id string, change func(*db.SubagentReport)) error {
	row, err := rowOf(ctx, tx, id)
	if err != nil {
		return err
	}
	change(&row)
	return tx.UpsertSubagentReport(ctx, db.UpsertSubagentReportParams(row))
}

// named is how an agent is spoken of to another.
func named(a api.Agent) string { return fmt.Sprintf("%q (%s)", a.Title, a.ID) }
