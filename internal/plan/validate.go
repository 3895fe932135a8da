package plan

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

const (
	maxGlobs         = 4000
	maxIDRunes       = 64
	maxTitleRunes    = 120
	maxProblems      = 200
	maxProblemsShown = 20
)

// A counted repeat of these classes would be slow to compile, at the start of every command.
var stepID = lexical.Lazy(`^[\pL\pN_][\pL\pN._-]*$`)

// validation finds all that is wrong with a plan, so that one round can mend it.
type validation struct {
	spec   api.PlanSpec
	layout layout
	// before is the plan that is being edited, if it has started.
	before api.Plan
	// checkHarness fails if a step's host, harness or model cannot be used.
	checkHarness func(api.StepSpec) error
	readOnly     bool
	// mustOwn is for an agent's own plan. It refuses a new step that neither owns paths nor is read-only, or has a host that is not allowed.
	mustOwn bool

	problems []api.PlanProblem
}

// owned is one glob of a step, with the pattern that it came from.
type owned struct {
	glob
	pattern string
}

func (v *validation) add(steps []string, format string, args ...any) {
	if len(v.problems) < maxProblems {
		v.problems = append(v.problems, api.PlanProblem{Steps: append([]string{}, steps...), Message: fmt.Sprintf(format, args...)})
	}
}

func (v *validation) run(ctx context.Context) ([]api.PlanProblem, error) {
	v.problems = []api.PlanProblem{}
	if v.checkSize(); len(v.problems) > 0 {
		return v.problems, nil
	}
	v.checkIDs()
	v.checkEdits()
	order := newGraph(v.spec.Steps)
	for _, group := range order.cycles() {
		v.addCycle(group)
	}
	shared := v.parse(nil, "The shared pattern", v.spec.Shared)
	owns := make([][]owned, len(v.spec.Steps))
	for i, step := range v.spec.Steps {
		if was := findStep(v.before, step.ID); was == nil || !was.State.Finished() {
			v.checkStep(step)
			owns[i] = slices.DeleteFunc(v.parse([]string{step.ID}, fmt.Sprintf("In step %q, the pattern", step.ID), step.Owns),
				func(o owned) bool { return isShared(o.glob, shared) })
		}
	}
	if len(slices.Concat(owns...))+len(shared) > maxGlobs {
		v.add(nil, "The plan has more than the limit of %d patterns. Let steps own whole folders.", maxGlobs)
		return v.problems, nil
	}
	for i := range owns {
		for j := i + 1; j < len(owns) && ctx.Err() == nil; j++ {
			if order.beside(i, j) {
				v.checkOverlap(v.spec.Steps[i].ID, v.spec.Steps[j].ID, owns[i], owns[j])
			}
		}
	}
	return v.problems, ctx.Err()
}

func (v *validation) checkSize() {
	size := 0
	for _, step := range v.spec.Steps {
		size += len(step.Prompt) + len(strings.Join(slices.Concat(step.Owns, step.After), " "))
	}
	switch steps := len(v.spec.Steps); {
	case steps == 0:
		v.add(nil, "The plan has no steps. Add one.")
	case steps > api.MaxPlanSteps:
		v.add(nil, "The plan has %d steps, and the limit is %d. Join some, or split it into several plans.", steps, api.MaxPlanSteps)
	case size+len(strings.Join(v.spec.Shared, " ")) > api.MaxPromptBytes:
		v.add(nil, "The plan is larger than the limit of 1 MiB. Put the long parts in files, and name the files instead.")
	}
}

func (v *validation) checkIDs() {
	uses := map[string]int{}
	for i, step := range v.spec.Steps {
		switch uses[step.ID]++; {
		case step.ID == "":
			v.add([]string{""}, "Step %d has no ID. Give it one.", i+1)
		case !stepID().MatchString(step.ID) || utf8.RuneCountInString(step.ID) > maxIDRunes:
			v.add([]string{step.ID}, "%q cannot be a step's ID. Use up to 64 letters, digits, dots, dashes and underscores, and start with no dot or dash.", api.Clip(step.ID, 80))
		case uses[step.ID] == 2:
			v.add([]string{step.ID}, "More than one step has the ID %q. Give each its own.", step.ID)
		}
	}
	for _, step := range v.spec.Steps {
		for _, id := range step.After {
			if uses[id] == 0 {
				v.add([]string{step.ID}, "Step %q comes after %q, and no step has that ID. Correct it, or add that step.", step.ID, api.Clip(id, 80))
			}
		}
	}
}

// checkEdits protects the steps that are under way or merged.
func (v *validation) checkEdits() {
	for _, was := range v.before.Steps {
		if isEditable(was) {
			continue
		}
		switch i := slices.IndexFunc(v.spec.Steps, func(step api.StepSpec) bool { return step.ID == was.ID }); {
		case i < 0:
			v.add([]string{was.ID}, "Step %q is %s, so it cannot be removed. Put it back.", was.ID, was.State)
		case !sameWork(was.StepSpec, v.spec.Steps[i]) || !sameLimits(was.StepSpec, v.spec.Steps[i]):
			v.add([]string{was.ID}, "Step %q is %s, so only its title can be changed. Add a step after it instead.", was.ID, was.State)
		}
	}
}

func (v *validation) addCycle(group []int) {
	ids, quoted := make([]string, len(group)), make([]string, len(group))
	for i, place := range group {
		ids[i] = v.spec.Steps[place].ID
		quoted[i] = fmt.Sprintf("%q", ids[i])
	}
	if len(ids) == 1 {
		v.add(ids, "Step %s comes after itself, which is a cycle. Take it out of its own after.", quoted[0])
	} else {
		v.add(ids, "Steps %s wait for one another in a cycle, so none could start. Remove one of the links.", inWords(quoted, len(quoted)))
	}
}

func (v *validation) checkStep(step api.StepSpec) {
	about := []string{step.ID}
	if strings.TrimSpace(step.Prompt) == "" {
		v.add(about, "Step %q has no prompt. Say what it should do.", step.ID)
	}
	if utf8.RuneCountInString(step.Title) > maxTitleRunes {
		v.add(about, "The title of step %q is longer than the limit of %d characters. Shorten it.", step.ID, maxTitleRunes)
	}
	switch {
	case step.ReadOnly && len(step.Owns) > 0:
		v.add(about, "Step %q is read-only, and yet owns paths. Choose one of the two.", step.ID)
	case v.readOnly && !step.ReadOnly:
		v.add(about, "Step %q could change nothing, as the agent's permissions are read-only. Raise them, or make the step read-only.", step.ID)
	case v.mustOwn && !step.ReadOnly && len(step.Owns) == 0 && findStep(v.before, step.ID) == nil:
		v.add(about, "Step %q owns no paths. List those that it may change in owns, or set readOnly.", step.ID)
	}
	if err := v.checkHarness(step); err != nil {
		v.add(about, "Step %q cannot start. %s", step.ID, api.AsError(err).Message)
	}
}

func (v *validation) parse(about []string, subject string, patterns []string) (all []owned) {
	for _, pattern := range patterns {
		globs, err := parsePattern(pattern)
		if err != nil {
			v.add(about, "%s %q %v. Write it like src/api/**.", subject, api.Clip(pattern, 80), err)
		}
		first := len(all)
		for _, g := range globs {
			if path, isPlain := g.plainPath(); isPlain && v.layout.isFolder(path) {
				all = append(all, owned{slices.Concat(g, everything), pattern})
			}
			all = append(all, owned{g, pattern})
		}
		if err == nil && !slices.ContainsFunc(all[first:], func(o owned) bool { return v.layout.reaches(o.glob) }) {
			v.add(about, "%s %q is in no repository. Start it with one of: %s.", subject, pattern, strings.Join(v.layout.names(), ", "))
		}
		if len(all) > maxGlobs {
			break
		}
	}
	return all
}

// isShared lets steps list a shared path among their own.
func isShared(g glob, shared []owned) bool {
	path, isPlain := g.plainPath()
	return slices.ContainsFunc(shared, func(s owned) bool { return reflect.DeepEqual(s.glob, g) || isPlain && s.covers(path) })
}

func (v *validation) checkOverlap(first, second string, firstOwns, secondOwns []owned) {
	for _, a := range firstOwns {
		for _, b := range secondOwns {
			if path, found := commonPath(a.glob, b.glob); found {
				how := fmt.Sprintf("both own %q", a.pattern)
				if a.pattern != b.pattern {
					how = fmt.Sprintf("%q and %q both match %q", a.pattern, b.pattern, path)
				}
				v.add([]string{first, second}, "Steps %q and %q may run together, and their ownership overlaps: %s. Narrow one, put one after the other, or share the path.", first, second, how)
				return
			}
		}
	}
}

// Refusal is nil if there are no problems.
func Refusal(problems []api.PlanProblem) error {
	switch len(problems) {
	case 0:
		return nil
	case 1:
		return api.Errorf(api.CodeInvalid, "The plan was refused. %s", problems[0].Message)
	}
	text := "The plan was refused:"
	for _, problem := range problems[:min(len(problems), maxProblemsShown)] {
		text += "\n- " + problem.Message
	}
	if len(problems) > maxProblemsShown {
		text += "\nThere are more problems than these."
	}
	return api.Errorf(api.CodeInvalid, "%s", text)
}

// validationFor judges a plan against the agent that is to run it, which need not exist yet.
func (s *Scheduler) validationFor(ctx context.Context, parent api.Agent, spec api.PlanSpec) *validation {
	type choice struct {
		harness, model, host string
		byAgent              bool
	}
	known := map[choice]error{}
	v := &validation{spec: spec, layout: layoutOf(parent.Checkouts), readOnly: parent.Permissions == api.PermissionsReadOnly}
	v.checkHarness = func(step api.StepSpec) error {
		chosen := choice{step.Harness, step.Model, step.Host, v.mustOwn && findStep(v.before, step.ID) == nil}
		if _, asked := known[chosen]; !asked {
			known[chosen] = s.checkChoices(ctx, parent, cmp.Or(step.Harness, parent.Harness), step, chosen.byAgent)
		}
		return known[chosen]
	}
	return v
}

// refuse runs the validation, and turns its problems into an error.
func (v *validation) refuse(ctx context.Context) error {
	problems, err := v.run(ctx)
	return cmp.Or(err, Refusal(problems))
}
