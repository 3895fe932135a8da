package pullrequest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

const (
	maxSummaryBytes = 12 << 10
	maxListedFiles  = 20
)

// material is what a pull request's text is drafted from.
type material struct {
	agentTitle string
	stated     api.Stated
	commits    []commit
	// from and to are the trees before the work and with it.
	from, to    string
	uncommitted bool
	files       []api.FileChange
	checks      []api.Check
	template    string
	issue       string
}

type commit struct{ subject, body string }

func (m material) title() string {
	if len(m.commits) == 1 && !m.uncommitted {
		return api.OneLine(m.commits[0].subject, maxTitleRunes-1)
	}
	return api.OneLine(m.agentTitle, maxTitleRunes-1)
}

// The headings of a template under which a summary and the checks belong.
var (
	summaryHeading = lexical.Lazy(`(?im)^#{1,4} .*\b(summary|description|what|overview|changes|motivation)\b.*$`)
	testsHeading   = lexical.Lazy(`(?im)^#{1,4} .*\b(test|tests|tested|testing|verif\w+|validation)\b.*$`)
)

// body keeps all of a template, and ticks none of its boxes.
func (m material) body() string {
	summary := api.Clip(m.stated.Summary, maxSummaryBytes)
	if len(m.commits) == 1 {
		summary = cmp.Or(api.Clip(m.commits[0].body, maxSummaryBytes), summary)
	}
	if len(m.stated.Risks) > 0 {
		summary = paragraphs(summary, "Risks:", api.Clip("- "+strings.Join(m.stated.Risks, "\n- "), maxSummaryBytes))
	}
	changes := m.fileList()
	if len(m.commits) > 1 || m.uncommitted {
		changes = paragraphs(m.commitList(), changes)
	}
	template, checks := m.template, m.checkList()
	if at := testsHeading().FindStringIndex(template); at != nil && checks != "" {
		template, checks = paragraphs(template[:at[1]], checks, template[at[1]:]), ""
	}
	if at := summaryHeading().FindStringIndex(template); at != nil {
		return paragraphs(template[:at[1]], summary, changes, template[at[1]:], section("Checks", checks), m.issue)
	}
	return paragraphs(summary, section("Changes", changes), section("Checks", checks), template, m.issue)
}

func (m material) commitList() string {
	var lines []string
	if len(m.commits) > maxCommits {
		lines, m.commits = append(lines, "- Earlier commits, and then:"), m.commits[1:]
	}
	for _, c := range m.commits {
		lines = append(lines, "- "+api.OneLine(c.subject, 200))
	}
	return strings.Join(lines, "\n")
}

func (m material) fileList() string {
	if len(m.files) == 0 {
		return ""
	}
	var lines []string
	added, removed := 0, 0
	for i, file := range m.files {
		if added, removed = added+file.Added, removed+file.Removed; i < maxListedFiles {
			lines = append(lines, fmt.Sprintf("- %s %s, +%d -%d", code(file.Path), file.Status, file.Added, file.Removed))
		}
	}
	if more := len(m.files) - maxListedFiles; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return paragraphs(fmt.Sprintf("%s changed, +%d -%d:", lexical.Count(len(m.files), "file"), added, removed), strings.Join(lines, "\n"))
}

// checkList gives a result only for a check that ran on exactly these files.
func (m material) checkList() string {
	if len(m.checks) == 0 {
		return ""
	}
	var lines []string
	for _, check := range m.checks[:min(len(m.checks), maxListedFiles)] {
		outcome := check.Outcome()
		if check.Tree != m.to || check.Stale || check.State == api.CheckUnapproved {
			outcome = "not run on these files"
		}
		lines = append(lines, fmt.Sprintf("- %s (%s): %s", api.OneLine(check.Name, 60), code(check.Command), outcome))
	}
	return paragraphs(fmt.Sprintf("The project's checks, as Spinney ran them on the tree %s:", code(m.to[:min(len(m.to), 12)])), strings.Join(lines, "\n"))
}

// code shows any text as it is, on one line.
func code(text string) string {
	text = api.OneLine(text, 200)
	ticks := lexical.Ticks(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func section(heading, text string) string {
	if text == "" {
		return ""
	}
	return "## " + heading + "\n\n" + text
}

func paragraphs(texts ...string) string {
	for i, text := range texts {
		texts[i] = strings.Trim(text, "\n")
	}
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" }), "\n\n")
}
