package forecast_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idleagents"
)

func TestTwentyAgentsMatchGitOnEveryPairAndLeaveNoObjects(t *testing.T) {
	s := start(t, "a", "b", "c", "image", "dir/one", "dir/two")
	type work = func(*gitrepo.Repo)
	write := func(path, text string) work { return func(r *gitrepo.Repo) { r.Write(path, text) } }
	move := func(from, to string) work {
		return func(r *gitrepo.Repo) {
			require.NoError(t, os.MkdirAll(filepath.Dir(r.Path(to)), 0o755))
			require.NoError(t, os.Rename(r.Path(from), r.Path(to)))
		}
	}
	remove := func(path string) work { return func(r *gitrepo.Repo) { r.Remove(path) } }
	commit := func(r *gitrepo.Repo) { r.Commit("Work") }
	works := [][]work{
		{write("a", lines("a", 5, "one"))},
		{write("a", lines("a", 5, "two")), commit},
		{write("a", lines("a", 5, "one")), write("own", "the same edit is no conflict\n")},
		{write("a", lines("a", 25, "far from the others"))},
		{move("a", "renamed"), write("renamed", lines("a", 25, "and edited"))},
		{move("a", "otherwise")},
		{remove("a")},
		{write("new", "one\n"), write("image", "\x00one")},
		{write("new", "two\n"), write("-odd é\tname", "one\n")},
		{write("new/inside", "a folder\n"), write("image", "\x00two")},
		{remove("b"), write("b/inside", "now a folder\n")},
		{write("b", lines("b", 1, "edited")), write("-odd é\tname", "two\n")},
		{move("b", "new")},
		{move("dir", "moved")},
		{write("dir/three", "added\n")},
		{move("dir/one", "left/one"), move("dir/two", "right/two")},
		{remove("dir"), write("dir", "now a file\n")},
		{write("dir/one", lines("dir/one", 2, "edited")), commit, write("c", lines("c", 3, "uncommitted"))},
		{func(r *gitrepo.Repo) { r.Chmod("c", 0o755) }},
		{write("alone", "overlaps with no one\n")},
	}
	var agents []idleagents.Agent
	for i, steps := range works {
		a := s.Start(fmt.Sprintf("%02d", i))
		for _, step := range steps {
			step(a.Repo)
		}
		must(s.Agents.Refresh(t.Context(), a.ID))(t)
		agents = append(agents, a)
	}
	objects := gitrepo.At(t, s.user.Path(".git/objects"))
	before, state := objects.Files(), s.user.State()

	found := s.conflicts()
	for _, a := range []idleagents.Agent{agents[4], agents[9], agents[14]} {
		described := must(s.Of(t.Context(), s.Get(a)))(t).Clashes
		assert.Len(t, described, len(s.Get(a).Clashes))
		for _, clash := range described {
			assert.NotEmpty(t, clash.Conflicts[0].Reason)
		}
	}
	assert.Equal(t, before, objects.Files())
	assert.Equal(t, state, s.user.State())
	assert.Less(t, len(gitrepo.At(t, filepath.Join(s.Dir, "forecast")).Files()), 5, "nor are they kept elsewhere")

	var commits, want []string
	for _, a := range agents {
		a.Write("untouched", "") // so that there is something to commit
		commits = append(commits, a.Commit("All of it"))
	}
	pairs := 0
	for j := range commits {
		for i := range j {
			pairs++
			output, err := s.user.TryGit("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", commits[i], commits[j])
			if err == nil {
				continue
			}
			output = strings.NewReplacer("~"+commits[i], "", "~"+commits[j], "").Replace(output)
			paths := slices.Compact(slices.Sorted(slices.Values(strings.Split(strings.TrimSuffix(output, "\x00"), "\x00")[1:])))
			if len(paths) == 0 { // git names the folder that was split only in its message
				paths = []string{"dir"}
			}
			want = append(want, fmt.Sprintf("%02d with %02d: %s", i, j, strings.Join(paths, ", ")))
		}
	}
	slices.Sort(want)
	assert.Equal(t, 190, pairs)
	assert.Equal(t, want, found)
	assert.Subset(t, found, []string{"00 with 01: a", "03 with 04: renamed", "07 with 09: image, new", "13 with 14: moved/three", "14 with 15: dir"})
}
