package pullrequest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

func TestADraftFillsATemplateAndClaimsOnlyWhatRan(t *testing.T) {
	m := material{
		agentTitle: "Limit checkout", stated: api.Stated{Summary: "Adds a limit.", Risks: []string{"Not tried under load"}},
		commits: []commit{{subject: "Add a limit"}}, to: "abc", issue: "Closes #3",
		files: []api.FileChange{{Path: "a`b.go", Status: api.FileAdded, Added: 4}},
		checks: []api.Check{
			{Name: "test", Command: "go test", State: api.CheckPassed, Tree: "abc"},
			{Name: "lint", Command: "lint", State: api.CheckPassed, Tree: "older"},
		},
	}
	summary, files := "Adds a limit.\n\nRisks:\n\n- Not tried under load", "1 file changed, +4 -0:\n\n- `` a`b.go `` added, +4 -0"
	checks := "The project's checks, as Spinney ran them on the tree `abc`:\n\n- test (`go test`): passed\n- lint (`lint`): not run on these files"
	assert.Equal(t, "Add a limit", m.title())
	assert.Equal(t, paragraphs(summary, "## Changes", files, "## Checks", checks, "Closes #3"), m.body())

	m.template, m.uncommitted = "## What and why\n<!-- Say -->\n\n## How was it tested?\n- [ ] By hand\n", true
	assert.Equal(t, "Limit checkout", m.title())
	assert.Equal(t, paragraphs("## What and why", summary, "- Add a limit", files, "<!-- Say -->", "## How was it tested?", checks, "- [ ] By hand", "Closes #3"), m.body())
}

func TestOnlyAnIssuesOwnRepositoryClosesIt(t *testing.T) {
	const issue = "https://example.com/Owner/app/issues/3"
	in := func(name string) Target {
		return Target{Remotes: Remotes{Base: Remote{Repository: &api.Repository{Forge: "https://example.com", Name: name}}}}
	}
	assert.Equal(t, "Closes #3", issueLine(issue, in("owner/app"), false, false))
	assert.Equal(t, "Closes "+issue, issueLine(issue, in("owner/lib"), true, true))
	assert.Equal(t, "Part of "+issue, issueLine(issue, in("owner/lib"), true, false))
	assert.Empty(t, issueLine(issue, in("owner/lib"), false, false)+issueLine("", in("owner/app"), true, true))
}

func TestTheListOfRelatedPullRequestsLeavesTheRestAlone(t *testing.T) {
	edited := strings.Replace(withRelated("First words", "- one"), "First", "Other", 1) + "\r\n\r\nA reviewer's note"
	again := withRelated(edited, "- one\n- two")
	assert.Equal(t, strings.Replace(edited, "- one", "- one\n- two", 1), again)
	assert.Equal(t, again, withRelated(again, "- one\n- two"))
}
