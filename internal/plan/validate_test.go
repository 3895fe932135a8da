package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// step takes its patterns, and the steps that it follows, separated by spaces.
func step(id, owns, after string) api.StepSpec {
	return api.StepSpec{ID: id, Prompt: "Do it.", Owns: strings.Fields(owns), After: strings.Fields(after)}
}

func specOf(steps ...api.StepSpec) api.PlanSpec { return api.PlanSpec{Steps: steps} }

func rootsAt(dirs ...string) layout {
	checkouts := make([]api.Checkout, len(dirs))
	for i, dir := range dirs {
		checkouts[i] = api.Checkout{Root: dir, Path: dir}
	}
	return layoutOf(checkouts)
}

func problemsOf(t *testing.T, v validation) []api.PlanProblem {
	t.Helper()
	if v.layout == nil {
		v.layout = rootsAt(t.TempDir())
	}
	v.checkHarness = func(api.StepSpec) error { return nil }
	problems, err := v.run(t.Context())
	require.NoError(t, err)
	return problems
}

func TestEachFaultIsNamedWithItsSteps(t *testing.T) {
	for _, c := range []struct {
		says  string
		steps []string
		v     validation
	}{
		{"no steps", nil, validation{}},
		{"limit is 200", nil, validation{spec: api.PlanSpec{Steps: make([]api.StepSpec, 201)}}},
		{"1 MiB", nil, validation{spec: specOf(api.StepSpec{ID: "a", Prompt: strings.Repeat("x", api.MaxPromptBytes+1)})}},
		{`"a", "b" and "c" wait for one another`, []string{"a", "b", "c"}, validation{spec: specOf(step("a", "x", "c"), step("b", "x", "a"), step("c", "x", "b"), step("d", "x", "c"))}},
		{"after itself", []string{"a"}, validation{spec: specOf(step("a", "", "a"))}},
		{`comes after "ghost"`, []string{"a"}, validation{spec: specOf(step("a", "", "ghost"))}},
		{`More than one step has the ID "a"`, []string{"a"}, validation{spec: specOf(step("a", "", ""), step("a", "", ""), step("a", "", ""))}},
		{"cannot be a step's ID", []string{"a/b"}, validation{spec: specOf(step("a/b", "", ""))}},
		{"no prompt", []string{"a"}, validation{spec: specOf(api.StepSpec{ID: "a", Prompt: " \n"})}},
		{"leaves the root", []string{"a"}, validation{spec: specOf(step("a", "../x", ""))}},
		{`"api/**" and "**/*.go" both match "api/.go"`, []string{"a", "b"}, validation{spec: specOf(step("a", "api/**", ""), step("b", "**/*.go", ""))}},
		{"overlaps", []string{"b", "c"}, validation{spec: specOf(step("a", "**", ""), step("b", "api", "a"), step("c", "api/auth/*.go", "a"))}},
		{"and yet owns", []string{"a"}, validation{spec: specOf(api.StepSpec{ID: "a", Prompt: "x", ReadOnly: true, Owns: []string{"x"}})}},
		{"owns no paths", []string{"a"}, validation{spec: specOf(step("a", "", "")), mustOwn: true}},
		{"permissions are read-only", []string{"a"}, validation{spec: specOf(step("a", "x", "")), readOnly: true}},
		{"Start it with one of: api, web", []string{"a"}, validation{spec: specOf(step("a", "src/** api */go.mod", "")), layout: rootsAt("/none/api", "/none/web")}},
	} {
		problems := problemsOf(t, c.v)
		if assert.Len(t, problems, 1, c.says) {
			assert.Contains(t, problems[0].Message, c.says)
			assert.ElementsMatch(t, c.steps, problems[0].Steps, c.says)
		}
	}
}

func TestPlansThatOnlyLookAsIfTheyOverlap(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Makefile"), nil, 0o600))
	wide := api.PlanSpec{}
	for i := range api.MaxPlanSteps {
		wide.Steps = append(wide.Steps, step(fmt.Sprint("s", i), fmt.Sprintf("src/p%d/** docs/**/p%[1]d.md", i), ""))
	}
	for _, spec := range []api.PlanSpec{
		specOf(step("a", "**/*.go", ""), step("b", "**/*.md Makefile go.mod", "")),
		specOf(step("a", "api/**", ""), step("b", "api-docs/** apix", "")),
		specOf(step("a", "src/*", ""), step("b", "src/*/**", "")),
		specOf(step("a", "x/**", ""), step("b", "", "a"), step("c", "x/**", "b")),
		{Steps: []api.StepSpec{step("a", "a/** go.sum gen", ""), step("b", "b/** go.sum gen", "")}, Shared: []string{"**/go.sum", "gen"}},
		wide,
	} {
		assert.Empty(t, problemsOf(t, validation{spec: spec, layout: rootsAt(dir)}))
	}
}

func TestAnEditLeavesStartedStepsAlone(t *testing.T) {
	before := newRecord("p", specOf(step("merged", "a/**", ""), step("working", "b/**", ""), step("failed", "c/**", "")), 1)
	for i := range before.Steps {
		before.Steps[i].State = api.StepState(before.Steps[i].ID)
	}
	problems := problemsOf(t, validation{before: before.Plan, spec: specOf(step("working", "b/** d/**", ""))})
	require.Len(t, problems, 2)
	assert.Contains(t, problems[0].Message, `"merged" is merged, so it cannot be removed`)
	assert.Contains(t, problems[1].Message, `"working" is working, so only its title`)

	retitled := step("working", "b/**", "")
	retitled.Title = "New"
	assert.Empty(t, problemsOf(t, validation{before: before.Plan, spec: specOf(step("merged", "a/**", ""), retitled, step("new", "a/**", ""))}),
		"a merged step no longer holds its paths")
}

func TestSkippingAStepDoesNotFreeThoseAfterItFromThoseBefore(t *testing.T) {
	r := newRecord("p", specOf(step("a", "x", ""), step("b", "", "a"), step("c", "x", "b")), 1)
	r.Steps[0].State, r.Steps[1].State = api.StepIsWorking, api.StepIsSkipped
	assert.Empty(t, r.ready())
	r.Steps[0].State = api.StepIsMerged
	assert.Equal(t, []int{2}, r.ready())
}

func TestWhichPathsAreOutsideAStep(t *testing.T) {
	spec := specOf(step("own", "api/**", ""), step("free", "", ""), step("later", "docs/**", "free"), api.StepSpec{ID: "audit", ReadOnly: true})
	spec.Shared = []string{"go.sum"}
	plan := newRecord("p", spec, 1).Plan
	plan.Steps[0].Allowed = []string{"odd*"}
	paths := []string{"api/a.go", "docs/a.md", "go.sum", "odd*", "odds"}
	assert.Equal(t, []string{"docs/a.md", "odds"}, outside(plan, 0, paths))
	assert.Equal(t, []string{"api/a.go"}, outside(plan, 1, paths))
	assert.Equal(t, paths, outside(plan, 3, paths))
}

func TestEachFileHasOneName(t *testing.T) {
	mono, other := gitrepo.New(t), gitrepo.InitAt(t, filepath.Join(gitrepo.TempDir(t), "elsewhere", "api"))
	mono.Write("apps/api/a", "")
	mono.Write("apps/web/a", "")
	first := mono.Path("apps/api")
	assert.Equal(t, []string{"../../go.sum", "new.go", "old.go"},
		rootsAt(first).namesOf([]api.FileChange{{Root: first, Path: "apps/api/new.go", OldPath: "apps/api/old.go"}, {Root: first, Path: "go.sum"}}))

	l := rootsAt(first, mono.Path("apps/web"), other.Dir)
	assert.Equal(t, []string{"apps/api", "web", "elsewhere/api"}, l.names())
	assert.Equal(t, "web/a", l.nameOf(first, "apps/web/a"))
	assert.Equal(t, "elsewhere/api/\uFFFD.txt", l.nameOf(other.Dir, "\xff.txt"))
	assert.False(t, claimOf([]string{"apps/api"}).covers(l.nameOf(first, "go.sum")))
}
