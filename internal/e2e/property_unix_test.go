//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// Set SPINNEY_TEST_SEEDS to run more seeds than these.
const defaultSeeds = 4

func TestRandomOperationsAreUndoneExactly(t *testing.T) {
	t.Parallel()
	seeds, err := strconv.Atoi(os.Getenv("SPINNEY_TEST_SEEDS"))
	if err != nil {
		seeds = defaultSeeds
	}
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := &game{world: newWorld(t), random: rand.New(rand.NewPCG(seed, 0))}
			defer func() {
				if t.Failed() {
					t.Log(strings.Join(g.story, "\n"))
				}
			}()
			g.begin()
			for range 6 {
				g.round()
			}
			assert.GreaterOrEqual(t, g.undone, 8, "too few operations went through to prove much")
			g.repo.Git("fsck", "--strict", "--no-dangling")
		})
	}
}

// game plays a user, three agents and a subagent on one repository.
type game struct {
	*world
	random *rand.Rand
	agents []string
	story  []string
	undone int
}

var gameFiles = []string{"a.txt", "b c.txt", "-d", "src/é.txt", "src/deep/f.txt", "g*", "new/h.txt", "ignored/i", "new"}

func pick[T any](g *game, from []T) T { return from[g.random.IntN(len(from))] }

func (g *game) tell(format string, args ...any) {
	g.story = append(g.story, fmt.Sprintf(format, args...))
}

func (g *game) begin() {
	g.repo.Git("config", "core.autocrlf", pick(g, []string{"false", "input", "true"}))
	g.repo.Write(".gitignore", "ignored/\n")
	for _, name := range gameFiles[:6] {
		g.repo.Write(name, strings.Repeat(name+"\n", 12))
	}
	g.repo.Commit("Files")
	for i, kind := range []api.CheckoutKind{api.CheckoutWorktree, api.CheckoutWorktree, api.CheckoutMain} {
		g.agents = append(g.agents, g.finishWith(api.StartAgent{Checkout: kind, Prompt: fmt.Sprintf("write agent-%d.txt first", i)}).ID)
	}
	g.agents = append(g.agents, g.finishUnder(api.Agent{ID: g.agents[0]}, "write subagent.txt first").ID)
}

// round makes edits and then a run of operations, undoes them all, and redoes some so that the next round starts somewhere new.
func (g *game) round() {
	checkouts := slices.Sorted(maps.Keys(g.situation(g.repo).Checkouts))
	for range 8 {
		g.edit(gitrepo.At(g.t, pick(g, checkouts)))
	}
	if g.random.IntN(2) == 0 { // so that there is something to update from
		g.tell("commit everything in the main checkout")
		g.repo.Git("add", "--all")
		g.repo.Git("commit", "--quiet", "--allow-empty", "--message", "Move on")
	}
	situations := []situation{g.situation(g.repo)}
	var done []string
	for tries := 0; len(done) < 3 && tries < 12; tries++ {
		before := situations[len(situations)-1]
		name, id := g.choose()
		op, err := g.operation(name)(id)
		g.tell("%s %s: done %t, %v", name, id, op != nil, err)
		if err != nil {
			require.Contains(g.t, []api.Code{api.CodeRefused, api.CodeConflict}, api.AsError(err).Code, err.Error())
		}
		if op == nil {
			require.Equal(g.t, before, g.situation(g.repo), "it should have changed nothing")
			continue
		}
		done, situations = append(done, op.ID), append(situations, g.situation(g.repo))
	}
	for i, id := range slices.Backward(done) {
		g.tell("undo operation %d", i+1)
		done[i] = g.undo(id).ID
		require.Equal(g.t, situations[i], g.situation(g.repo))
		g.undone++
	}
	for i, id := range done[:g.random.IntN(len(done)+1)] {
		g.tell("redo operation %d", i+1)
		g.undo(id)
		require.Equal(g.t, situations[i+1], g.situation(g.repo))
	}
}

// operation aims a rename or a delete at any of the game's files and folders, which may well be gone.
func (g *game) operation(name string) func(id string) (*api.Operation, error) {
	if name == "land" {
		return g.landOne
	}
	if name == "merge" || name == "catch up" {
		return func(id string) (*api.Operation, error) { return g.gather(name, id) }
	}
	if name != "rename" && name != "delete" {
		return g.operations()[name]
	}
	return func(id string) (op *api.Operation, err error) {
		path := pick(g, append([]string{"src"}, gameFiles...))
		if name == "delete" {
			done, failure := g.c.DeleteFile(g.Ctx, id, api.DeleteFile{Path: path})
			op, err = done.Operation, failure
		} else {
			done, failure := g.c.RenameFile(g.Ctx, id, api.RenameFile{Path: path, To: fmt.Sprint("moved/", g.random.Int())})
			op, err = done.Operation, failure
		}
		if api.HasCode(err, api.CodeNotFound) {
			return nil, nil
		}
		return op, err
	}
}

// landOne leaves out an agent that would be sent back, since that starts a turn, which no undo takes back.
func (g *game) landOne(id string) (*api.Operation, error) {
	if preview, err := g.c.PreviewUpdate(g.Ctx, id); err != nil || len(preview.Conflicts) > 0 {
		return nil, err
	}
	landing, err := g.tryToLand(api.Land{Agents: []string{id}, Method: pick(g, []api.LandMethod{api.LandMerge, api.LandSquash, api.LandRebase})})
	if err == nil && landing.Error != nil {
		err = landing.Error
	}
	return landing.Operation, err
}

// gather leaves out a catch-up that would conflict, since that starts a turn.
func (g *game) gather(name, id string) (*api.Operation, error) {
	if name == "merge" {
		merged, err := g.c.Merge(g.Ctx, id)
		return merged.Operation, err
	}
	if preview, err := g.c.PreviewMerge(g.Ctx, id); err != nil || len(preview.Conflicts) > 0 {
		return nil, err
	}
	caught, err := g.c.CatchUp(g.Ctx, id)
	return caught.Operation, err
}

// choose mostly picks an operation that suits the agent.
func (g *game) choose() (name, id string) {
	agent := must(g.c.Agent(g.Ctx, pick(g, g.agents)))(g.t).Agent
	names := []string{"apply", "apply with markers", "rewind", "revert", "update", "update", "promote", "promote", "discard", "rename", "delete", "land", "land"}
	switch {
	case g.random.IntN(8) == 0:
		names = slices.Sorted(maps.Keys(g.operations()))
	case agent.Discarded != nil:
		names = []string{"restore"}
	case agent.Promotion != nil:
		names = []string{"demote", "demote", "rewind", "revert"}
	case agent.Parent != nil:
		names = []string{"merge", "merge", "catch up", "catch up", "rewind", "update"}
	case agent.Checkouts[0].Kind == api.CheckoutMain:
		names = []string{"move", "rewind", "revert"}
	}
	return pick(g, names), agent.ID
}

// edit ignores its own failures, such as staging a file that is not there: those are edits that a user could not make either.
func (g *game) edit(r *gitrepo.Repo) {
	name := pick(g, gameFiles)
	path := r.Path(name)
	git := func(args ...string) func() {
		return func() { _, _ = r.TryGit(append([]string{"--literal-pathspecs"}, args...)...) }
	}
	write := func(ending string) func() {
		return func() {
			old, _ := os.ReadFile(path)
			lines := strings.SplitAfter(string(old), "\n")
			lines[g.random.IntN(len(lines))] = fmt.Sprint("edit ", g.random.Int(), ending)
			if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
				_ = os.RemoveAll(path)
			}
			_ = os.MkdirAll(r.Path(name+"/.."), 0o777)
			_ = os.WriteFile(path, []byte(strings.Join(lines, "")), 0o666)
		}
	}
	edits := map[string]func(){
		"write": write("\n"), "write again": write("\n"), "write CRLF": write("\r\n"),
		"delete": func() { _ = os.RemoveAll(path) },
		"link":   func() { _, _ = os.Remove(path), os.Symlink("elsewhere", path) },
		"chmod":  func() { _ = os.Chmod(path, pick(g, []os.FileMode{0o700, 0o755, 0o750})) },
		"hide":   git("update-index", "--assume-unchanged", "--", name),
		"stage":  git("add", "--all", "--", name), "intend": git("add", "--intent-to-add", "--", name),
		"commit": git("commit", "--quiet", "--message", "Staged work"),
	}
	how := pick(g, slices.Sorted(maps.Keys(edits)))
	g.tell("%s %q in %s", how, name, r.Dir)
	edits[how]()
}
