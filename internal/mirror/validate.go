package mirror

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/host/link"
)

// Bounds on what a site says. Each is well above what a daemon allows itself.
const (
	maxAgentBytes = 4 << 20
	maxPathBytes  = 4 << 10
	maxTitleRunes = 200
	maxLineRunes  = 500
	maxQueued     = 200
	maxCheckouts  = 200
	maxCount      = 1 << 40
	maxTurns      = 1 << 24
)

var (
	statuses    = []api.Status{api.StatusStarting, api.StatusWaiting, api.StatusWorking, api.StatusNeedsYou, api.StatusDone, api.StatusFailed, api.StatusStopped, api.StatusInterrupted}
	permissions = []api.Permissions{api.PermissionsReadOnly, api.PermissionsAsk, api.PermissionsEdits, api.PermissionsAuto}
)

// checkAgent refuses an agent that has anything which could mislead the code that reads it, or reach git or a path as more than a name.
func checkAgent(a api.Agent) error {
	doc, err := json.Marshal(a)
	switch {
	case err != nil, len(doc) > maxAgentBytes, len(a.Queue) > maxQueued, a.Turns < 0, a.Turns > maxTurns:
		return invalid("an agent that is too large")
	case !slices.Contains(statuses, a.Status):
		return invalid("an unknown status")
	case !slices.Contains(permissions, a.Permissions), a.Subagent != nil && !slices.Contains(permissions, cmp.Or(a.Subagent.Permissions, a.Permissions)):
		return invalid("unknown permissions")
	case !possible(a.Usage), a.SubagentUsage != nil && !possible(*a.SubagentUsage):
		return invalid("usage that is not possible")
	case min(a.Budget.USD, a.Budget.Minutes, float64(a.Budget.Tokens), float64(a.Budget.Turns)) < 0:
		return invalid("a budget that is not possible")
	case a.Discarded != nil && !agent.IsID(a.Discarded.Operation):
		return invalid("a malformed discard")
	case len(a.Checkouts) == 0, len(a.Checkouts) > maxCheckouts:
		return invalid("an agent with the wrong checkouts")
	}
	for _, message := range a.Queue {
		if !agent.IsID(message.ID) || !areAttachments(message.Attachments) {
			return invalid("a message with a malformed ID")
		}
	}
	for _, check := range a.Checks {
		if !areObjects(check.Tree) || !areObjects(check.Trees...) {
			return invalid("a check with a malformed tree")
		}
	}
	for _, c := range a.Checkouts {
		switch {
		case !areObjects(c.Base, c.Start, c.Changes.Tree, c.Changes.Head):
			return invalid("a malformed commit or tree")
		case !isBranch(c.Branch), !isBranch(c.BaseBranch):
			return invalid("a malformed branch")
		case !isPath(c.Root), !isPath(c.Path), c.Kind != api.CheckoutMain && c.Kind != api.CheckoutWorktree, c.Port < 0, c.Port > 1<<16:
			return invalid("a malformed checkout")
		}
	}
	return checkPublishing(a)
}

// tidy cuts an agent's lines down to size, and fills in the lists that are never null.
func tidy(a api.Agent) api.Agent {
	a.Harness, a.Model, a.Mode, a.Activity = name(a.Harness), name(a.Model), name(a.Mode), name(a.Activity)
	a.Error, a.Queue, a.Checkouts = link.Clean(a.Error), append([]api.Message{}, a.Queue...), slices.Clone(a.Checkouts)
	for i, message := range a.Queue {
		a.Queue[i].Preview = name(message.Preview)
	}
	for i, c := range a.Checkouts {
		a.Checkouts[i].Changes.Error = link.Clean(c.Changes.Error)
	}
	a.Autopilot = tidyAutopilot(a.Autopilot)
	if a.Stall != nil {
		a.Stall = &api.Stall{Kind: a.Stall.Kind, Since: a.Stall.Since, Detail: name(a.Stall.Detail)}
	}
	return a
}

func name(text string) string { return api.OneLine(text, maxLineRunes) }

// possible allows for the rounding of an estimate that was taken back.
func possible(u api.Usage) bool {
	figures := []float64{u.Dollars(), float64(u.InputTokens), float64(u.OutputTokens), float64(u.Turns), u.Seconds, float64(u.UnpricedTokens), u.UnpricedSeconds}
	return slices.Min(figures) > -1e-3 && slices.Max(figures) < maxCount
}

// areObjects reports whether each is empty or a git object's ID.
func areObjects(ids ...string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return id != "" && !git.IsObjectID(id) })
}

func areAttachments(attachments []api.Attachment) bool {
	return len(attachments) <= maxQueued && !slices.ContainsFunc(attachments, func(a api.Attachment) bool { return !agent.IsID(a.ID) })
}

func isPath(name string) bool {
	return path.IsAbs(name) && path.Clean(name) == name && len(name) <= maxPathBytes && !strings.Contains(name, "\x00")
}

// isBranch reports whether a name is empty, or one that git would give a branch.
func isBranch(name string) bool {
	if name == "" {
		return true
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return len(name) <= maxPathBytes && name[0] != '-' && name != "@" && !strings.HasSuffix(name, ".") && !strings.Contains(name, "..") &&
		!strings.Contains(name, "@{") && !strings.ContainsAny(name, ` ~^:?*[\`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// isWhole reports whether an item has the parts that its kind is read by. A kind that this build does not know needs none.
func isWhole(item api.Item) bool {
	switch item.Kind {
	case api.ItemTool:
		return item.Tool != nil
	case api.ItemApproval:
		return item.Tool != nil && item.Approval != nil
	case api.ItemQuestion:
		return item.Question != nil
	case api.ItemSetup:
		return item.Setup != nil
	case api.ItemResult:
		return item.Result != nil
	default:
		return kindShape.MatchString(string(item.Kind))
	}
}
