package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

const maxSummaryRunes = 160

// checkedAgent is an agent whose checks are listed even when there are none.
type checkedAgent struct {
	api.Agent
	Checks []api.Check `json:"checks"`
}

func (inv *invocation) printCandidates(contest api.BestOf) error {
	var agents []checkedAgent
	for _, candidate := range contest.Candidates {
		agents = append(agents, checkedAgent{candidate.Agent, append([]api.Check{}, candidate.Agent.Checks...)})
	}
	return inv.result(agents, func() {
		rows := [][]string{{"ID", "CANDIDATE", "STATUS", "CHECKS", "CHANGE", "TIME", "COST"}}
		for _, candidate := range contest.Candidates {
			a := candidate.Agent
			worked := time.Duration(a.Usage.Seconds * float64(time.Second)).Round(time.Second)
			rows = append(rows, []string{a.ID, harnessAndModel(a), candidateStatus(a), candidateChecks(a.Checks), changeSize(a), worked.String(), reportedCost(a.Usage)})
		}
		inv.table(rows)
		gap := "\n"
		for _, candidate := range contest.Candidates {
			if summary := api.OneLine(candidate.Stated.Summary, maxSummaryRunes); summary != "" {
				inv.printf("%s%s says: %s\n", gap, candidate.Agent.ID, oneLine(summary))
				gap = ""
			}
		}
		if !slices.ContainsFunc(agents, func(a checkedAgent) bool { return a.Candidate.Picked }) {
			inv.note("\nCompare two with `spinney compare ID ID`, and keep one with `spinney pick ID`.")
		}
	})
}

func harnessAndModel(a api.Agent) string {
	name := strings.TrimSuffix(a.Harness+":"+a.Model, ":")
	if a.Moving != nil {
		a.Host = a.Moving.To
	}
	if a.Host != api.HostLocal {
		name += "@" + a.Host
	}
	return name
}

func nameCandidate(a api.Agent) string {
	return oneLine(fmt.Sprintf("%s (%s)", a.ID, harnessAndModel(a)))
}

func candidateStatus(a api.Agent) string {
	switch {
	case a.Discarded != nil:
		return "discarded"
	case a.Candidate.Picked:
		return string(a.Status) + ", picked"
	default:
		return string(a.Status)
	}
}

func candidateChecks(checks []api.Check) string {
	if len(checks) == 0 {
		return "none"
	}
	outcomes := make([]string, len(checks))
	for i, check := range checks {
		outcomes[i] = check.Name + " " + checkStanding(check)
	}
	return strings.Join(outcomes, ", ")
}

func checkStanding(check api.Check) string {
	if check.Stale {
		return check.Outcome() + " (stale)"
	}
	return check.Outcome()
}

func changeSize(a api.Agent) string {
	var sum api.ChangeSummary
	for _, checkout := range a.Checkouts {
		if checkout.Changes.Error != nil {
			return "unknown"
		}
		sum.Files, sum.Added, sum.Removed = sum.Files+checkout.Changes.Files, sum.Added+checkout.Changes.Added, sum.Removed+checkout.Changes.Removed
	}
	return fmt.Sprintf("%s +%d -%d", lexical.Count(sum.Files, "file"), sum.Added, sum.Removed)
}

func reportedCost(usage api.Usage) string {
	switch {
	case usage.CostUSD == nil:
		return "not reported"
	case usage.UnpricedTokens > 0 || usage.UnpricedSeconds > 0:
		return fmt.Sprintf("$%.2f+", *usage.CostUSD)
	default:
		return fmt.Sprintf("$%.2f", *usage.CostUSD)
	}
}
