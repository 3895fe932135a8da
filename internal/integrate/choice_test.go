package integrate_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func only(paths ...string) (request api.Apply) {
	for _, path := range paths {
		request.Files = append(request.Files, api.FileRef{Path: path})
	}
	return request
}

func TestALaterApplyBringsTheRest(t *testing.T) {
	s := start(t)
	edit(s.user, "a.txt", "a3\n", "mine\n")
	edit(s.work, "a.txt", "a3\n", "theirs\n")
	s.work.Remove("b.txt")
	s.work.Write("docs/one", "1\n")
	s.work.Write("docs/two", "2\n")
	s.work.Write("docs.txt", "3\n")

	first := s.applyWith(only("docs", "b.txt"))
	assert.Equal(t, []string{"b.txt", "docs/one", "docs/two"}, written(first), "a conflict in a file that was not chosen does not matter")
	assert.Equal(t, 2, first.Remaining)
	assert.Equal(t, api.ApplyResult{Remaining: 2}, s.applyWith(only("docs/", "b.txt")))
	s.refuseWith(only("doc"), api.CodeInvalid, "doc")

	edit(s.user, "a.txt", "mine\n", "a3\n")
	s.user.Write("docs/one", "improved\n")
	rest := s.apply()
	assert.Equal(t, []string{"a.txt", "docs.txt"}, written(rest))
	assert.Zero(t, rest.Remaining)

	s.user.Write("docs/one", "1\n")
	s.undo(first.Operation.ID)
	assert.Equal(t, []string{"b.txt", "docs/one", "docs/two"}, pending(s.preview()))
}

func TestChosenFilesBringWhatCannotBePartedFromThem(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) {
		user.Git("config", "filter.upper.clean", "tr a-z A-Z")
		user.Git("config", "filter.upper.smudge", "tr A-Z a-z")
		user.Write("x", "a file\n")
	})
	s.work.Git("mv", "a.txt", "moved.txt")
	s.work.Remove("x")
	s.work.Write("x/y", "now a folder\n")
	s.work.Write(".gitattributes", "*.dat filter=upper\n")
	s.work.Write("big.dat", "content\n")
	edit(s.work, "b.txt", "b3\n", "theirs\n")
	s.user.Git("mv", "b.txt", "mine.txt")

	assert.Equal(t, []string{"a.txt", "moved.txt"}, written(s.applyWith(only("moved.txt"))))
	assert.Equal(t, []string{"x", "x/y"}, written(s.applyWith(only("x/y"))))
	assert.Equal(t, []string{"mine.txt"}, written(s.applyWith(only("mine.txt"))))
	assert.Equal(t, []string{".gitattributes", "big.dat"}, written(s.applyWith(only("big.dat"))))
	assert.Equal(t, "content\n", s.user.Read("big.dat"))
}

func TestAwkwardNamesAreChosenAsAClientGivesThem(t *testing.T) {
	s := start(t)
	odd, sent := "[a]?", "[a]?"
	if runtime.GOOS == "linux" {
		odd, sent = "latin1-\xe9", "latin1-\uFFFD"
	}
	s.user.Write(odd, "mine\n")
	for _, name := range []string{odd, "*", "other"} {
		s.work.Write(name, "theirs\n")
	}
	request := only(sent, "*")
	request.Sides = side(api.SideAgent, sent).Sides
	assert.Equal(t, 1, s.applyWith(request).Remaining)
	assert.Equal(t, "theirs\ntheirs\n", s.user.Read(odd)+s.user.Read("*"))
	assert.False(t, s.user.Exists("other"))
}

func TestAHandedConflictIsRememberedPastAPartialApply(t *testing.T) {
	s := start(t)
	s.user.Write("a.txt", "mine\n")
	s.work.Write("a.txt", "theirs\n")
	s.work.Write("new.txt", "x\n")
	s.resolve()
	s.work.Write("a.txt", "theirs\n")
	assert.Empty(t, s.applyWith(only("new.txt")).Warnings)
	assert.Contains(t, warnings(s.apply()), "replaced yours")
}

func TestChoicesNameTheirRoot(t *testing.T) {
	s := start(t)
	other := gitrepo.New(t)
	otherWork := s.addRoot(other.Dir)
	s.work.Write("README.md", "first root\n")
	other.Write("README.md", "mine\n")
	otherWork.Write("README.md", "second root\n")

	assert.Equal(t, other.Dir, s.preview().Conflicts[0].Root)
	assert.Contains(t, s.refuse(api.CodeConflict, "README.md"), `"README.md" of `+other.Dir)
	assert.Contains(t, s.refuseWith(side(api.SideAgent, "README.md"), api.CodeInvalid), "absolute path")
	s.refuseWith(api.Apply{Files: []api.FileRef{{Root: "/elsewhere", Path: "README.md"}}}, api.CodeInvalid)

	assert.Equal(t, 1, s.applyWith(api.Apply{Files: []api.FileRef{{Root: s.user.Dir, Path: "README.md"}}}).Remaining)
	s.undo(oplog.Latest)
	s.applyWith(side(api.SideAgent, other.Path("README.md")))
	assert.Equal(t, "first root\nsecond root\n", s.user.Read("README.md")+other.Read("README.md"))
}
