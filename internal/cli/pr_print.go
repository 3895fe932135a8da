package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

const maxRemarkRunes = 100

// nextCommands has the command for each step that has one. Each takes the agent's ID.
var nextCommands = map[api.NextStep]string{
	api.NextOpen: "pr %s", api.NextPush: "push %s", api.NextPull: "pr pull %s", api.NextResolveConflict: "pr update %s", api.NextUpdate: "pr update %s",
	api.NextFixCI: "pr log %s", api.NextAddressComments: "pr reply %s TEXT", api.NextMarkReady: "pr ready %s", api.NextMerge: "pr merge %s",
}

// publications prints the answer to a request about an agent's pull requests.
func (inv *invocation) publications(id string) func(api.Publications, error) error {
	return func(all api.Publications, err error) error {
		if err != nil {
			return err
		}
		inv.notes(all.Warnings...)
		return inv.result(all, func() {
			if len(all.Roots) == 0 {
				inv.note("None of the agent's roots is in a repository.")
			}
			for i, p := range all.Roots {
				only := ""
				if len(all.Roots) > 1 {
					only = " --root " + oneLine(filepath.Base(p.Root))
					inv.printf("%s== %s\n", strings.Repeat("\n", min(i, 1)), oneLine(p.Root))
				}
				inv.printPublication(p)
				inv.printNext(p, id, only)
			}
		})
	}
}

func (inv *invocation) printPublication(p api.Publication) {
	pr := p.PullRequest
	if pr == nil {
		if p.Remote != "" && p.Branch != "" {
			inv.printf("%s on %s\n", oneLine(p.Branch), oneLine(p.Remote))
		}
		if p.Link != "" {
			inv.printf("%s\n", oneLine(p.Link))
		}
		return
	}
	state := string(pr.State)
	if pr.Draft && pr.State == api.PullRequestOpen {
		state = "draft"
	}
	inv.printf("%s\n#%d %s\n%s, from %s into %s\n", oneLine(pr.URL), pr.Number, oneLine(pr.Title), state, oneLine(pr.Head), oneLine(pr.Base))
	if pr.State != api.PullRequestOpen {
		return
	}
	var rows [][]string
	for _, check := range pr.CI {
		rows = append(rows, []string{"  CI", check.Name, string(check.State), api.OneLine(check.Summary, maxRemarkRunes)})
	}
	for _, review := range pr.Reviews {
		if review.Verdict != api.ReviewCommented || review.Body != "" {
			rows = append(rows, []string{"  Review", review.Author, strings.ReplaceAll(string(review.Verdict), "_", " "), api.OneLine(review.Body, maxRemarkRunes)})
		}
	}
	for _, thread := range pr.Threads {
		if n := len(thread.Comments); n > 0 && !thread.Resolved {
			last := thread.Comments[n-1]
			rows = append(rows, []string{"  Thread", thread.ID, strings.TrimSuffix(fmt.Sprintf("%s:%d", thread.Path, thread.Line), ":0"), last.Author + ": " + api.OneLine(last.Body, maxRemarkRunes)})
		}
	}
	for _, comment := range pr.Comments {
		rows = append(rows, []string{"  Comment", comment.Author, age(comment.CreatedAt), api.OneLine(comment.Body, maxRemarkRunes)})
	}
	inv.table(rows)
}

func (inv *invocation) printNext(p api.Publication, id, only string) {
	inv.printf("%s\n", oneLine(p.Why))
	if p.Error != nil && p.Error.Message != p.Why {
		inv.note("%s", describeError(p.Error))
	}
	if command := nextCommands[p.Next]; command != "" {
		if p.Next == api.NextOpen && p.NeedsFork {
			only += " --fork"
		}
		inv.note("Next: spinney %s%s", fmt.Sprintf(command, id), only)
	}
}
