package integrate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// preview must succeed and change nothing.
func (s *scene) preview() api.ApplyPreview {
	s.t.Helper()
	users, agents := s.user.Files(), s.work.Files()
	preview, err := integrate.Preview(s.t.Context(), s.log, s.agents, s.agent)
	require.NoError(s.t, err)
	assert.Equal(s.t, users, s.user.Files())
	assert.Equal(s.t, agents, s.work.Files())
	return preview
}

func pending(preview api.ApplyPreview) (paths []string) {
	for _, file := range preview.Files {
		paths = append(paths, file.Path)
	}
	return paths
}

func side(side api.Side, path string) api.Apply {
	return api.Apply{Sides: []api.SideChoice{{Path: path, Side: side}}}
}

func TestPreviewListsPendingFilesAndClashingHunks(t *testing.T) {
	s := start(t)
	s.user.Write("a.txt", text("a", "a2", "mine", "a10", "only mine", "a19", "mine again"))
	s.work.Write("a.txt", strings.Replace(text("a", "a2", "theirs"), "a19\n", "", 1))
	s.work.Write("new.txt", "x\n")
	for _, r := range []*gitrepo.Repo{s.user, s.work} {
		r.Write("b.txt", "the same change\n")
	}
	before := s.user.Fingerprint()

	preview := s.preview()

	assert.Equal(t, []string{"a.txt", "new.txt"}, pending(preview))
	assert.Equal(t, []api.Conflict{{
		Root: s.user.Dir, Path: "a.txt", Reason: "You and the agent changed the same lines.", Markable: true,
		Hunks: []api.ConflictHunk{
			{Line: 2, Before: "a1\n", Yours: "mine\n", Agent: "theirs\n", After: "a3\na4\na5\n"},
			{Line: 23, Before: "a16\na17\na18\n", Yours: "mine again\n", After: "a20\n"},
		},
	}}, preview.Conflicts)
	assert.Equal(t, before, s.user.Fingerprint())
	assert.Empty(t, s.user.Git("for-each-ref", "refs/spinney"))
}

func TestLinesThatLookLikeMarkersStayText(t *testing.T) {
	const old = "<<<<<<< HEAD\nold\n=======\nolder\n>>>>>>> branch\n"
	s := start(t, func(user *gitrepo.Repo) {
		user.Git("config", "merge.conflictStyle", "diff3")
		user.Write("doc.md", old+"body")
	})
	mine, theirs := "Title\n=======\n>>>>>>>> mine", "<<<<<<<<\nOther\n========"
	s.user.Write("doc.md", old+mine)
	s.work.Write("doc.md", old+theirs)

	assert.Equal(t, []api.ConflictHunk{{Line: 6, Before: "=======\nolder\n>>>>>>> branch\n", Yours: mine + "\n", Agent: theirs + "\n"}}, s.preview().Conflicts[0].Hunks)
	s.applyWith(side(api.SideAgent, "doc.md"))
	assert.Equal(t, old+theirs, s.user.Read("doc.md"), "no newline is added at the end")
}

func TestHunksAreLimited(t *testing.T) {
	s := start(t)
	s.user.Write("a.txt", text("a", "a2", strings.Repeat("x", api.MaxInlineBytes), "a19", "mine"))
	s.work.Write("a.txt", text("a", "a2", "theirs", "a19", "theirs"))
	conflict := s.preview().Conflicts[0]
	require.Len(t, conflict.Hunks, 1)
	assert.Equal(t, "mine\n", conflict.Hunks[0].Yours)
	assert.Equal(t, 1, conflict.MoreHunks)
}

func TestASideWinsOnlyTheLinesThatClash(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) { user.Git("config", "core.autocrlf", "input") })
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	s.user.Write("a.txt", crlf(text("a", "a3", "mine", "a10", "only mine")))
	s.work.Write("a.txt", text("a", "a3", "theirs", "a17", "only theirs"))
	s.work.Chmod("a.txt", 0o755)
	s.work.Git("mv", "b.txt", "c.txt")
	edit(s.user, "b.txt", "b3\n", "mine\n")
	edit(s.work, "c.txt", "b3\n", "theirs\n")
	before := s.user.Files()

	s.refuseWith(side(api.SideAgent, "a.txt"), api.CodeConflict, "c.txt")
	request := api.Apply{Sides: []api.SideChoice{{Path: ".", Side: api.SideAgent}, {Root: s.user.Dir, Path: "b.txt", Side: api.SideYours}}}
	result := s.applyWith(request)

	assert.Equal(t, crlf(text("a", "a3", "theirs", "a10", "only mine", "a17", "only theirs")), s.user.Read("a.txt"))
	assert.Contains(t, s.user.Files()["a.txt"], "-rwx")
	assert.Equal(t, text("b", "b3", "mine"), s.user.Read("c.txt"))
	assert.False(t, s.user.Exists("b.txt"))
	assert.Equal(t, []string{`Your side won the conflicts in "c.txt".`, `The agent's side won the conflicts in "a.txt".`}, result.Operation.Touched)
	assert.Equal(t, api.ApplyResult{}, s.applyWith(request), "the conflicts do not return")

	s.undo(oplog.Latest)
	assert.Equal(t, before, s.user.Files())
	s.refuse(api.CodeConflict, "a.txt", "c.txt")
}

func TestASideWinsTheWholeOfWhatMarkersCannotShow(t *testing.T) {
	write := func(name, content string) func(*gitrepo.Repo) {
		return func(r *gitrepo.Repo) { r.Write(name, content) }
	}
	link := func(target string) func(*gitrepo.Repo) { return func(r *gitrepo.Repo) { r.Link("x", target) } }
	remove := func(r *gitrepo.Repo) { r.Remove("a.txt") }
	move := func(to string) func(*gitrepo.Repo) { return func(r *gitrepo.Repo) { r.Git("mv", "a.txt", to) } }
	for reason, c := range map[string]struct{ user, agent func(*gitrepo.Repo) }{
		"it is binary":     {write("a.txt", "\x00mine"), write("a.txt", "\x00theirs")},
		"through a filter": {write("big.dat", "mine\n"), write("big.dat", "theirs\n")},
		"You changed it, and the agent deleted it":      {write("a.txt", "mine"), remove},
		"You deleted it, and the agent changed it":      {remove, write("a.txt", "theirs")},
		`to "mine", and the agent to "theirs"`:          {move("mine"), move("theirs")},
		`to "mine", and the agent deleted it`:           {move("mine"), remove},
		`A rename clashes`:                              {move("x"), func(r *gitrepo.Repo) { r.Write("x", "theirs\n"); edit(r, "a.txt", "a3", "new") }},
		`You have a file at "x", and the agent has a f`: {write("x", "mine"), write("x/y", "theirs")},
		`You have a folder at "x"`:                      {write("x/y", "mine"), write("x", "theirs")},
		"You have a file here, and the agent has a lin": {write("x", "mine"), link("b.txt")},
		"point this link at different targets":          {link("a.txt"), link("b.txt")},
		"only one made it executable":                   {write("x", "same"), func(r *gitrepo.Repo) { r.Write("x", "same"); r.Chmod("x", 0o755) }},
	} {
		t.Run(reason, func(t *testing.T) {
			s := start(t, func(user *gitrepo.Repo) {
				user.Git("config", "filter.upper.clean", "tr a-z A-Z")
				user.Git("config", "filter.upper.smudge", "tr A-Z a-z")
				user.Write(".gitattributes", "*.dat filter=upper\n")
			})
			c.user(s.user)
			c.agent(s.work)
			users, conflicts := s.user.Files(), s.preview().Conflicts
			require.Len(t, conflicts, 1)
			assert.Contains(t, conflicts[0].Reason, reason)
			assert.False(t, conflicts[0].Markable)

			s.applyWith(side(api.SideYours, conflicts[0].Path))
			assert.Equal(t, users, s.user.Files())
			s.undo(oplog.Latest)
			s.applyWith(side(api.SideAgent, conflicts[0].Path))
			assert.Equal(t, s.work.Files(), s.user.Files())
		})
	}
}

func TestKeepingYourSideSettlesAConflictForGood(t *testing.T) {
	s := start(t)
	edit(s.user, "a.txt", "a3\n", "mine\n")
	edit(s.work, "a.txt", "a3\n", "theirs\n")
	assert.Zero(t, s.applyWith(side(api.SideYours, "a.txt")).Operation.FileCount)
	edit(s.work, "a.txt", "a15\n", "later\n")
	s.apply()
	assert.Equal(t, text("a", "a3", "mine", "a15", "later"), s.user.Read("a.txt"))
}

func TestApplyWithMarkers(t *testing.T) {
	s := start(t)
	for r, who := range map[*gitrepo.Repo]string{s.user: "mine", s.work: "theirs"} {
		edit(r, "a.txt", "a3\n", who+"\n")
		r.Write("added", who+"\n")
		r.Write("image", "\x00"+who)
	}
	before := s.user.Files()
	assert.Contains(t, s.refuseWith(api.Apply{Markers: true}, api.CodeConflict, "image"), `Markers cannot show the conflicts in "image"`)
	s.refuseWith(side(api.SideMarkers, "."), api.CodeConflict, "image")

	result := s.applyWith(api.Apply{Markers: true, Sides: side(api.SideYours, "image").Sides})

	const markers = "<<<<<<< yours\nmine\n=======\ntheirs\n>>>>>>> agent: Task"
	assert.Equal(t, text("a", "a3", markers), s.user.Read("a.txt"))
	assert.Equal(t, markers+"\n", s.user.Read("added"))
	assert.Contains(t, warnings(result), `markers were written to "a.txt", "added"`)
	assert.Nil(t, s.applyWith(api.Apply{Markers: true}).Operation, "they are not nested")
	s.undo(oplog.Latest)
	assert.Equal(t, before, s.user.Files())
}

func TestOneConflictTakesOneSide(t *testing.T) {
	s := start(t)
	s.user.Git("mv", "a.txt", "mine")
	s.work.Git("mv", "a.txt", "theirs")
	assert.Equal(t, []string{"a.txt", "mine"}, s.preview().Conflicts[0].Related)
	both := api.Apply{Sides: []api.SideChoice{{Path: "mine", Side: api.SideYours}, {Path: "theirs", Side: api.SideAgent}}}
	assert.Contains(t, s.refuseWith(both, api.CodeInvalid, "a.txt", "mine", "theirs"), "two sides")
}

func TestPreviewWarnsOfAnIgnoredFileInTheWay(t *testing.T) {
	s := start(t, ignoring("local\n"))
	s.user.Write("local", "secret\n")
	s.work.Write(".gitignore", "")
	s.work.Write("local/x", "theirs\n")
	assert.Contains(t, strings.Join(s.preview().Warnings, "\n"), `in the way of "local/x"`)
}

func TestApplyIsRefusedAroundAPromotion(t *testing.T) {
	s := start(t)
	s.work.Write("new.txt", "x\n")
	promoted := api.Agent{ID: api.NewID(), Title: "Other", Promotion: &api.Promotion{}}
	promoted.Checkouts = []api.Checkout{{Root: s.user.Dir, Path: s.user.Dir, Kind: api.CheckoutMain}}
	s.others = []api.Agent{promoted}
	assert.Contains(t, s.refuse(api.CodeRefused), "spinney demote "+promoted.ID)
	_, _, err := integrate.Resolve(t.Context(), s.log, s.agents, s.agent)
	assert.ErrorContains(t, err, `"Other" is promoted`)

	s.agent, s.others = promoted, nil
	assert.Contains(t, s.refuse(api.CodeRefused), "This agent is promoted")
}
