package transfer

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
)

// table is one whose rows go with an agent.
type table struct {
	name string
	// parents means that its rows are the parent's record of the agent, so they go only when the parent does.
	parents bool
	// outwards means that they never come back, since they hold what the user allowed.
	outwards bool
	// texts names the columns that are not numbers, and check says what else must hold of rows from another host.
	texts []string
	check func(f family, a api.Agent, row store.Row) bool
}

const (
	messagesTable = "messages"
	configTable   = "agent_config"
	basesTable    = "apply_bases"
)

var carried = []table{
	{name: messagesTable, texts: []string{"id", "text"}, check: validMessage},
	{name: "agent_notes", texts: []string{"text"}},
	{name: configTable, outwards: true},
	{name: "checked_turns"},
	{name: "task_lists", texts: []string{"doc"}, check: validTasks},
	{name: "plans", texts: []string{"doc"}, check: validPlan},
	{name: "plan_requests"},
	{name: "autopilots", texts: []string{"doc"}},
	{name: "subagent_reports", parents: true, texts: []string{"report"}},
	{name: basesTable, parents: true, texts: []string{"root", "doc"}, check: validBase}, // only the bases of merges; an apply is the user's
}

// notCarried says of every other table why its rows are not simply copied. A test fails for a table that is in neither list.
var notCarried = map[string][]string{
	"they go in the parcel's own form": {"agents", "turns", "items"},
	"each daemon makes its own":        {"events", "ports", "publications", "search_entries", "search_index", "usage", "tokens", "replies", "intents", "goose_db_version"},
	"they are the user's, and stay on the user's machine": {
		"operations", "comments", "viewed_files", "candidates", "landings", "outbox", "copies", "departures", "moves",
		"site_cursors", "site_views", "site_fetches", "site_landings", "sites",
	},
	"they belong to the host":            {"guest_moves", "tree_requests", "tree_requests_done", "database_identity"},
	"they go with the workspace's trust": {"workspaces", "approved_commands", "approved_checks", "rules"},
}

// mergeBasePrefix starts the root of a base that a merge into the parent is measured from. In a parcel, the root's number follows it.
const mergeBasePrefix = "parent:"

func isMergeBase(row store.Row) bool { return strings.HasPrefix(row["root"], mergeBasePrefix) }

// read returns the rows that go.
func (t table) read(tx *store.Tx, a api.Agent) (rows []store.Row, err error) {
	if rows, err = tx.RowsOf(t.name, a.ID); t.name != basesTable {
		return rows, err
	}
	var bases []store.Row
	for i, c := range a.Checkouts {
		if at := slices.IndexFunc(rows, func(row store.Row) bool { return row["root"] == mergeBasePrefix+c.Root }); at >= 0 {
			bases = append(bases, store.Row{"root": mergeBasePrefix + strconv.Itoa(i), "doc": rows[at]["doc"]})
		}
	}
	return bases, err
}

// write puts rows that have come in the place of an agent's own.
func (t table) write(tx *store.Tx, a api.Agent, rows []store.Row) error {
	if t.name == basesTable {
		own, err := tx.RowsOf(t.name, a.ID)
		if err != nil {
			return err
		}
		own = slices.DeleteFunc(own, isMergeBase)
		for i, c := range a.Checkouts {
			if at := slices.IndexFunc(rows, func(row store.Row) bool { return row["root"] == mergeBasePrefix+strconv.Itoa(i) }); at >= 0 {
				own = append(own, store.Row{"root": mergeBasePrefix + c.Root, "doc": rows[at]["doc"]})
			}
		}
		rows = own
	}
	return tx.ReplaceRows(t.name, a.ID, rows)
}

const maxRows = 10_000

// validate is for rows from another host.
func (t table) validate(f family, a api.Agent, rows []store.Row) error {
	invalid := func(row store.Row) bool {
		for column, value := range row {
			if _, err := strconv.ParseUint(value, 10, 31); err != nil && !slices.Contains(t.texts, column) {
				return true
			}
		}
		return t.check != nil && !t.check(f, a, row)
	}
	if len(rows) > maxRows || slices.ContainsFunc(rows, invalid) {
		return errDamaged(fmt.Sprintf("the %s of agent %s are not valid", strings.ReplaceAll(t.name, "_", " "), a.ID))
	}
	if t.name != messagesTable {
		return nil
	}
	for _, queued := range a.Queue {
		if a.Terminal || !slices.ContainsFunc(rows, func(row store.Row) bool { return row["id"] == queued.ID }) {
			return errChanged
		}
	}
	return nil
}

func validMessage(_ family, _ api.Agent, row store.Row) bool {
	return agent.IsID(row["id"]) && len(row["text"]) <= api.MaxPromptBytes
}

func validTasks(_ family, _ api.Agent, row store.Row) bool {
	var tasks []api.Task
	return json.Unmarshal([]byte(row["doc"]), &tasks) == nil
}

// validPlan keeps a plan from stopping, merging or writing to any agent but its own subagents.
func validPlan(f family, a api.Agent, row store.Row) bool {
	var plan api.Plan
	if json.Unmarshal([]byte(row["doc"]), &plan) != nil || plan.Agent != a.ID || len(plan.Steps) > api.MaxPlanSteps {
		return false
	}
	return !slices.ContainsFunc(plan.Steps, func(step api.Step) bool {
		parent := f.find(step.Agent).Parent
		return step.Agent != "" && (parent == nil || *parent != a.ID)
	})
}

var objectID = lexical.Lazy(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

func validBase(_ family, _ api.Agent, row store.Row) bool {
	var base oplog.Base
	return json.Unmarshal([]byte(row["doc"]), &base) == nil && objectID().MatchString(base.Tree) && objectID().MatchString(base.Fork) &&
		!slices.ContainsFunc(base.Contested, func(c oplog.Contested) bool { return c.Blob != "" && !objectID().MatchString(c.Blob) })
}
