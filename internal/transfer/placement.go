package transfer

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// placeOnSite describes each member of a parcel as the site is to have it, with that host's paths.
func placeOnSite(tx *store.Tx, j *journal, f family, there map[string][]api.Checkout, p *parcel) error {
	for i, one := range p.Agents {
		a, placed := one.own, there[f.ownerOf(one.ID).ID]
		if len(placed) != len(a.Checkouts) {
			return api.Errorf(api.CodeRefused, "The agent was not moved, because its subagent %q has other roots than it has.", a.Title)
		}
		a.Host, a.Remote, a.MoveError, a.Moving = api.HostHome, nil, nil, nil
		a.Sandbox, a.Clashes, a.Landing, a.SnoozedUntil, a.Program = nil, nil, nil, nil, ""
		a.Checkouts, a.Checks = slices.Clone(a.Checkouts), stopped(a.Checks)
		due := dueOnSite(one, j.Request.SkipSetup)
		for at, c := range placed {
			for k := range a.Checks {
				if one.own.Checks[k].Root == one.own.Checkouts[at].Root {
					a.Checks[k].Root = c.Root
				}
			}
			own := &a.Checkouts[at]
			if own.Root, own.Copy, own.Port, own.Setup = c.Root, "", 0, ""; !one.Goes {
				continue
			}
			if own.Path, own.Kind, own.Branch = c.Path, c.Kind, c.Branch; !c.NotIsolated && !a.Shares() {
				own.Setup = due
			}
		}
		if relocateLinks(&a, one.own.Checkouts); i == 0 {
			if err := placeTop(tx, j, &a); err != nil {
				return err
			}
		}
		if one.Agent = &a; one.Goes {
			a.Moving = &api.Moving{ID: j.Moving.ID, To: j.Site.Host, Activity: "Arriving", StartedAt: j.Moving.StartedAt}
			one.away = one.own
			placeAway(&one.away, f, &a)
			one.relocateRows()
		}
	}
	return nil
}

// placeTop parts a subagent from a parent that is not on the site.
func placeTop(tx *store.Tx, j *journal, a *api.Agent) error {
	givePermissions(a, j.Request.Permissions)
	if a.Parent != nil {
		parent, err := tx.Agent(*a.Parent)
		if err != nil {
			return err
		}
		if siteOf(parent) != j.Site {
			a.Parent = nil
		}
	}
	// One whose start on a host failed has that start now.
	turns, err := tx.Turns(a.ID)
	if len(turns) == 1 && len(turns[0].Checkpoints) == 0 && a.Status == api.StatusFailed && a.Error != nil && !slices.Contains(ownFaults, a.Error.Code) {
		a.Status, a.Error = api.StatusWaiting, nil
	}
	return err
}

// ownFaults end a turn that has begun here, before its first checkpoint.
var ownFaults = []api.Code{api.CodeSetupFailed, api.CodeNeedsRepair}

func givePermissions(a *api.Agent, permissions api.Permissions) {
	if permissions == "" || permissions == a.Permissions {
		return
	}
	if a.Permissions = permissions; a.Subagent != nil {
		a.Subagent = new(*a.Subagent)
		a.Subagent.Permissions = permissions
	}
}

// dueOnSite has a new worktree set up, unless the user chose to go without that.
func dueOnSite(one *packed, skip bool) api.SetupDue {
	var memory struct{ SkipSetup bool }
	for _, row := range one.Rows[configTable] {
		_ = json.Unmarshal([]byte(row["doc"]), &memory) // one that is damaged skips nothing
	}
	if skip || memory.SkipSetup || slices.ContainsFunc(one.own.Checkouts, func(c api.Checkout) bool { return c.Setup == api.SetupDueFiles }) {
		return api.SetupDueFiles
	}
	return api.SetupDueAll
}

// stopped ends the checks that no process runs any more.
func stopped(checks []api.Check) []api.Check {
	checks = slices.Clone(checks)
	for i, check := range checks {
		if check.State.Pending() {
			checks[i].State, checks[i].Note = api.CheckStopped, "The agent moved to another host."
		}
	}
	return checks
}

// placeAway makes an agent's worktrees its copy.
func placeAway(a *api.Agent, f family, there *api.Agent) {
	local := f.ownerOf(a.ID).Checkouts
	a.Checkouts = slices.Clone(a.Checkouts)
	for i, theirs := range there.Checkouts {
		c := &a.Checkouts[i]
		if c.Path, c.Kind, c.Branch, c.Port, c.Setup = theirs.Path, theirs.Kind, theirs.Branch, 0, theirs.Setup; !c.NotIsolated {
			c.Copy = local[i].Path
		}
	}
	givePermissions(a, there.Permissions)
	a.Status, a.Error, a.Sandbox, a.Program, a.Checks = there.Status, there.Error, nil, "", stopped(a.Checks)
}

// placeHere makes an agent's copy its worktrees again.
func placeHere(a *api.Agent, f family, j *journal, had departure) {
	owner := f.ownerOf(a.ID)
	branches := j.Fetched.Branches[owner.ID]
	a.Checkouts = slices.Clone(a.Checkouts)
	for i := range a.Checkouts {
		c := &a.Checkouts[i]
		if c.Path, c.Copy, c.Port, c.Setup = cmp.Or(owner.Checkouts[i].Copy, c.Root), "", 0, ""; c.NotIsolated {
			continue
		}
		if i < len(branches) {
			c.Branch = branches[i]
		}
		if i < len(had.Checkouts) {
			c.Port, c.Setup = had.Checkouts[i].Port, had.Checkouts[i].Setup
		}
		if c.Setup != "" && j.Request.SkipSetup {
			c.Setup = api.SetupDueFiles
		}
	}
	// What it had here is what a later departure must remember.
	if a.ID == j.Agent && j.Onward != nil {
		givePermissions(a, had.permissionsBack(a.Permissions))
	} else if a.ID == j.Agent {
		givePermissions(a, j.Request.Permissions)
	}
	a.Terms, a.Sandbox, a.Program, a.Checks = nil, nil, "", stopped(a.Checks)
	if j.Lane != j.Agent { // its parent's move can still be called off
		a.Moving = new(j.Moving)
	}
}

// relocateRows gives the site's names to the paths that an agent's configuration is remembered by, and that its queue mentions.
func (one *packed) relocateRows() {
	quoted := func(path string) string {
		text, _ := json.Marshal(path) // a string
		return string(text[1:])
	}
	var pairs []string
	for i, c := range one.own.Checkouts {
		theirs := one.Agent.Checkouts[i].Root
		top, err := git.FindTop(c.Root)
		for dir := c.Root; ; dir, theirs = filepath.Dir(dir), path.Dir(theirs) {
			if pairs = append(pairs, quoted(dir), quoted(theirs)); err != nil || len(dir) <= len(top) {
				break
			}
		}
	}
	for _, row := range one.Rows[configTable] {
		row["doc"] = strings.NewReplacer(pairs...).Replace(row["doc"])
	}
	for _, row := range one.Rows[messagesTable] {
		row["text"] = agent.WithHostsPaths(one.away, row["text"])
	}
}

// relocateTurns returns the number of the turn that has yet to run, if there is one.
func (one *packed) relocateTurns(turns []api.Turn) (held int) {
	for _, turn := range turns {
		for k, checkpoint := range turn.Checkpoints {
			if i := slices.IndexFunc(one.own.Checkouts, func(c api.Checkout) bool { return c.Root == checkpoint.Root }); i >= 0 {
				turn.Checkpoints[k].Root, turn.Checkpoints[k].Path = one.Agent.Checkouts[i].Root, one.Agent.Checkouts[i].Path
			}
		}
		if held = 0; one.Goes && len(turn.Checkpoints) == 0 {
			held = turn.Number
		}
	}
	return held
}

func (one *packed) relocatePrompt(items []api.Item, turn int) {
	for i, item := range items {
		if turn > 0 && item.Turn == turn && item.Kind == api.ItemPrompt {
			items[i].Text = agent.WithHostsPaths(one.away, item.Text)
		}
	}
}

// departure is what an agent had on this machine when it left.
type departure struct {
	Checkouts   []api.Checkout  `json:"checkouts"`
	Permissions api.Permissions `json:"permissions"`
	// Given is the permissions that it had on arriving.
	Given api.Permissions `json:"given"`
}

func noteDeparture(ctx context.Context, tx *store.Tx, a api.Agent, given api.Permissions) error {
	doc, err := json.Marshal(departure{Checkouts: a.Checkouts, Permissions: a.Permissions, Given: given})
	if err != nil {
		return err
	}
	return tx.UpsertDeparture(ctx, db.UpsertDepartureParams{AgentID: a.ID, Doc: string(doc)})
}

// departureOf gives a subagent that was born elsewhere a worktree that has yet to be set up.
func departureOf(ctx context.Context, tx *store.Tx, a api.Agent) (departure, error) {
	found, err := decodeAll[departure](tx.DepartureDocs(ctx, a.ID))
	if len(found) > 0 {
		return found[0], err
	}
	fresh := departure{Checkouts: make([]api.Checkout, len(a.Checkouts))}
	for i := range fresh.Checkouts {
		if !a.Shares() {
			fresh.Checkouts[i].Setup = api.SetupDueAll
		}
	}
	return fresh, err
}

// permissionsBack takes back what was allowed only for the other host.
func (d departure) permissionsBack(now api.Permissions) api.Permissions {
	if now == d.Given && agent.Exceeds(now, d.Permissions) {
		return d.Permissions
	}
	return now
}

// permissionsAt returns the permissions that a move gives an agent. They are empty if it keeps whatever it has by then.
func (m *Mover) permissionsAt(ctx context.Context, a api.Agent, to host.Site, wanted api.Permissions) (api.Permissions, error) {
	return store.Get(ctx, m.parts.Store, func(tx *store.Tx) (api.Permissions, error) {
		above, err := tx.Ancestors(a)
		if i := slices.IndexFunc(above, func(ancestor api.Agent) bool { return agent.Exceeds(wanted, ancestor.Permissions) }); i >= 0 {
			return "", api.Errorf(api.CodeRefused, "A subagent never has more permission than its parent. Change the permissions of %q first.", above[i].Title)
		}
		if err != nil || wanted != "" || a.Remote == nil {
			return wanted, err
		}
		had, err := departureOf(ctx, tx, a)
		switch back := had.permissionsBack(a.Permissions); {
		case back == a.Permissions:
			return "", err
		case to == here:
			return back, err
		default:
			return a.Permissions, err
		}
	})
}
