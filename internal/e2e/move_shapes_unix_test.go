//go:build unix

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestEveryShapeThroughAMove(t *testing.T) {
	t.Parallel()
	for _, trait := range []string{"sparse checkout", "assume-unchanged", "autocrlf", "LFS", "submodule"} {
		t.Run(trait, func(t *testing.T) {
			s := shapes[slices.IndexFunc(shapes, func(s shape) bool { return strings.Contains(s.name, trait) })]
			j := &journey{world: newWorld(t), shape: s}
			j.user, j.inWorktree = s.build(j), nil
			j.add()
			j.replace(j.user, "src/shared", "top", "the user's")
			j.write(j.user, ".env", "the agent's\n")
			if j.then != nil {
				j.then(j)
			}
			mine := j.user.State()
			wait, open := j.gate()
			id := j.startWith(api.StartAgent{Prompt: script("say one", wait), Checkout: api.CheckoutMain}).ID
			j.untilSaid(id, "one")
			j.work = j.user
			j.firstTurn()
			open()
			j.expect(id, api.StatusDone)
			both := j.user.State()

			own := gitrepo.At(t, j.checkout(j.moved(id).Agent).Git("rev-parse", "--show-toplevel"))

			require.Equal(t, mine.Files, j.user.Files())
			require.Equal(t, mine.Index, j.user.State().Index)
			require.Equal(t, both.Files["src/shared"], own.Files()["src/shared"])
			j.undo()
			require.Equal(t, both, j.user.State())
			j.undo()
			require.Equal(t, mine.Files, j.user.Files())
		})
	}
}
