package plan

import (
	"fmt"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

const (
	maxDetailRunes   = 400
	pathsInASentence = 3
)

// inWords joins the first few items on one line, and counts the rest.
func inWords(items []string, most int) string {
	var words []string
	for _, item := range items[:min(most, len(items))] {
		words = append(words, api.OneLine(item, maxTitleRunes))
	}
	if len(items) > most {
		words = append(words, fmt.Sprintf("%d more", len(items)-most))
	}
	return lexical.Joined(words)
}

// describeSteps makes a sentence such as `Step "API" failed.`
func describeSteps(steps []api.Step, one, several string) string {
	names := make([]string, len(steps))
	for i, step := range steps {
		names[i] = fmt.Sprintf("%q", api.OneLine(step.Name(), 60))
	}
	if len(steps) == 1 {
		return fmt.Sprintf("Step %s %s.", names[0], one)
	}
	return fmt.Sprintf("Steps %s %s.", inWords(names, 3), several)
}

func describeBreach(step api.Step, paths []string) string {
	if step.ReadOnly {
		return fmt.Sprintf("It is read-only, and changed %s.", inWords(paths, pathsInASentence))
	}
	return fmt.Sprintf("It changed %s, which it does not own.", inWords(paths, pathsInASentence))
}

func describeFailures(checks []api.Check) string {
	var names []string
	for _, check := range checks {
		if check.Failed() {
			names = append(names, check.Name)
		}
	}
	if len(names) == 1 {
		return fmt.Sprintf("The check %s failed on the combined files.", inWords(names, 1))
	}
	return fmt.Sprintf("The checks %s failed on the combined files.", inWords(names, 3))
}

func describeMerged(step api.Step, warnings []string) string {
	text := fmt.Sprintf("Step %q was merged: %s.", step.Name(), lexical.Count(step.Files, "file"))
	if step.Files == 0 {
		text = fmt.Sprintf("Step %q finished, and changed no files.", step.Name())
		if len(warnings) > 0 {
			text = fmt.Sprintf("Step %q finished, and none of its changes could be merged.", step.Name())
		}
	} else if step.Checked {
		text += " The checks passed."
	}
	return strings.Join(append([]string{text}, warnings...), " ")
}

func describeDone(r record, checked bool) string {
	text := lexical.Count(len(r.stepsThatAre(api.StepIsMerged)), "step") + " merged"
	if skipped := len(r.stepsThatAre(api.StepIsSkipped)); skipped > 0 {
		text += fmt.Sprintf(", %d skipped", skipped)
	}
	if checked {
		text += ", and the checks pass"
	}
	return text + "."
}

func describeOutOfReach(host string) string {
	return fmt.Sprintf("It waits until %s can be reached.", host)
}
