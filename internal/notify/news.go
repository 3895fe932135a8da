package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	maxTitleRunes  = 80
	maxDetailRunes = 160
	// namedInSummary is how many agents a summary lists by title.
	namedInSummary = 3
)

// byUrgency starts with what holds an agent up.
var byUrgency = []api.NotificationKind{api.NotifyNeedsYou, api.NotifyFailed, api.NotifyDone}

// situation is what an agent's state means for the user.
type situation struct {
	kind api.NotificationKind
	// cause differs whenever there is something new to tell.
	cause  string
	unread bool
	// quiet is set when the user is not to be told, or no longer.
	quiet bool
	// outcome differs whenever autopilot has come to a new end that the user is to hear of. It is empty if it is at none.
	outcome  string
	setAside bool
}

func situationOf(agent api.Agent) situation {
	s := situation{unread: agent.Unread}
	agent.Status = cmp.Or(agent.LastStatus, agent.Status) // so that withdrawing an undelivered message is no news
	var why string
	switch resumes := agent.Pause != nil && agent.Pause.ResumeAt != nil; {
	case agent.Status == api.StatusNeedsYou:
		s.kind, why = api.NotifyNeedsYou, fmt.Sprint(agent.Pause != nil)
	case agent.Stall != nil:
		s.kind, why = api.NotifyNeedsYou, string(agent.Stall.Kind)
	case agent.Status == api.StatusFailed, agent.Status == api.StatusInterrupted, resumes:
		// One that resumes by itself is quiet. It has the failure's cause, so that calling the resume off is no news.
		s.kind, s.quiet, why = api.NotifyFailed, resumes, errorOf(agent)
	case agent.Status == api.StatusDone:
		s.kind = api.NotifyDone
	default:
		s.quiet = true
	}
	s.cause = fmt.Sprint(agent.Turns, " ", s.kind, " ", why)
	setAside := agent.Archived || agent.Discarded != nil || agent.SnoozedUntil != nil
	s.quiet = s.quiet || agent.LastStatus != "" || toldByRelative(agent) || setAside || (agent.Settled && !agent.InTurn()) || endsRound(agent)
	s.outcome, s.setAside = outcomeOf(agent.Autopilot), setAside
	return s
}

// toldByRelative keeps one piece of news in a tree of agents from being told twice. How a subagent ended is its
// parent's business, and so is a budget that holds both. A subagent that asks for something says so itself.
func toldByRelative(agent api.Agent) bool {
	if agent.Overseeing && agent.Status == api.StatusNeedsYou {
		return !slices.ContainsFunc(agent.Outstanding, func(work api.Outstanding) bool { return work.NeedsYou && work.Source != api.OutstandingSubagents })
	}
	switch held := agent.Pause; {
	case agent.Parent == nil:
		return false
	case held != nil:
		return held.BudgetOf != "" || held.Reason == api.PauseDailyBudget
	default:
		return agent.Status == api.StatusDone || agent.Status == api.StatusFailed
	}
}

func errorOf(agent api.Agent) string {
	if agent.Error == nil {
		return ""
	}
	return agent.Error.Message
}

// news is one thing to tell, with the agent as it was then.
type news struct {
	kind  api.NotificationKind
	agent api.Agent
	since time.Time
	// ofAutopilot is set if it is about where autopilot has come to, and not about a turn.
	ofAutopilot bool
	// headline and detail are set for news from outside the agent, such as its pull request's.
	headline, detail string
}

func (about news) isWanted(settings api.NotificationSettings) bool {
	return map[api.NotificationKind]bool{api.NotifyNeedsYou: settings.NeedsYou, api.NotifyFailed: settings.Failed, api.NotifyDone: settings.Done}[about.kind]
}

// describe words one piece of news. reply is the last thing that a finished agent said.
func describe(about news, reply string) api.Notification {
	agent := about.agent
	var headline, detail string
	switch {
	case about.ofAutopilot && about.kind == api.NotifyDone:
		headline, detail = "Ready to merge", agent.Autopilot.Detail
	case about.ofAutopilot:
		headline, detail = "Autopilot stopped", agent.Autopilot.Detail
	case about.headline != "":
		headline, detail = api.OneLine(about.headline, maxDetailRunes), about.detail
	case about.kind == api.NotifyDone:
		headline, detail = "Finished"+changesOf(agent), reply
	case about.kind == api.NotifyFailed:
		headline, detail = "Failed", errorOf(agent)
	case agent.Stall != nil:
		headline, detail = "May be stuck", agent.Stall.Detail
	default:
		headline, detail = "Needs you", cmp.Or(errorOf(agent), agent.Activity)
	}
	return api.Notification{
		Kind: about.kind, AgentID: agent.ID, Title: api.OneLine(agent.Title, maxTitleRunes),
		Body: strings.TrimSpace(headline + "\n" + api.OneLine(detail, maxDetailRunes)),
	}
}

func changesOf(agent api.Agent) string {
	files := 0
	for _, checkout := range agent.Checkouts {
		files += checkout.Changes.Files
	}
	if files == 0 {
		return ""
	}
	return ", with " + count(files, "file", "files") + " changed"
}

// summarise words many pieces of news, which are in order of urgency.
func summarise(all []news) api.Notification {
	counts := map[api.NotificationKind]int{}
	var parts, titles []string
	for _, about := range all {
		if counts[about.kind]++; len(titles) < namedInSummary {
			titles = append(titles, api.OneLine(about.agent.Title, maxTitleRunes))
		}
	}
	for _, kind := range byUrgency {
		one, many := "finished", "finished"
		switch kind {
		case api.NotifyNeedsYou:
			one, many = "needs you", "need you"
		case api.NotifyFailed:
			one, many = "failed", "failed"
		case api.NotifyDone:
		}
		if len(parts) == 0 {
			one, many = "agent "+one, "agents "+many
		}
		if counts[kind] > 0 {
			parts = append(parts, count(counts[kind], one, many))
		}
	}
	if more := len(all) - len(titles); more > 0 {
		titles = append(titles, fmt.Sprintf("and %d more", more))
	}
	return api.Notification{Kind: all[0].kind, AgentID: all[0].agent.ID, Title: strings.Join(parts, ", "), Body: strings.Join(titles, "\n")}
}

func sortByUrgency(all []news) {
	slices.SortStableFunc(all, func(a, b news) int { return slices.Index(byUrgency, a.kind) - slices.Index(byUrgency, b.kind) })
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
