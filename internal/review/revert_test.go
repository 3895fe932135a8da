package review_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/review"
)

func TestRevertOfEachKindOfFileAndItsUndo(t *testing.T) {
	d := newDesk(t, "gone", "x\n", "old", lines(), "image", "\x00a", "script", "#!\n", "was a file", "y\n")
	original := d.work.Files()
	d.work.Write("new/added", "z\n")
	d.work.Remove("gone")
	d.work.Remove("old")
	d.work.Write("renamed", lines("line 2\n", "two\n"))
	d.work.Write("image", "\x00b")
	d.work.Chmod("script", 0o755)
	d.work.Remove("was a file")
	d.work.Write("was a file/inner", "inner\n")
	d.work.Git("add", "image")
	before := d.work.State()

	_, err := d.revert(nil, "was a file")
	assertCode(t, api.CodeRefused, err)
	_, err = d.revert(nil, "README.md")
	assertCode(t, api.CodeInvalid, err)
	_, err = d.revert(d.changes(review.Query{}).Ranges, "image", at(1))
	assertCode(t, api.CodeInvalid, err)

	op, err := d.revert(nil, ".")
	require.NoError(t, err)
	assert.Equal(t, original, d.work.Files())
	assert.Equal(t, before.Index, d.work.State().Index)
	_, err = d.log.Undo(t.Context(), op.ID)
	require.NoError(t, err)
	assert.Equal(t, before, d.work.State())

	op, err = d.revert(nil, d.work.Path("renamed"))
	require.NoError(t, err)
	assert.Equal(t, `Revert renamed in "Task"`, op.Summary)
	assert.Equal(t, lines(), d.work.Read("old"))
	assert.False(t, d.work.Exists("renamed"))
	assert.True(t, d.work.Exists("new/added"))
}

func TestRevertOfAHunkKeepsEveryOtherByte(t *testing.T) {
	mixed := func(text string) string { return strings.Replace(text, "\n", "\r\n", 15) }
	d := newDesk(t, ".gitattributes", "converted text\n", "raw", mixed(lines()), "converted", lines(), "spaced", lines(), "open", "a\nb")
	edited := lines("line 2\n", "two\n", "line 18\n", "eighteen\xe9\n")
	d.work.Write("raw", mixed(edited))
	d.work.Write("converted", mixed(edited))
	d.work.Write("spaced", lines("line 2\n", "two\n", "line 3\n", "\tline 3\n"))
	d.work.Write("open", "a\nb\nc\n")
	exact, loose := d.changes(review.Query{}).Ranges, d.changes(review.Query{IgnoreWhitespace: true}).Ranges
	first := api.Hunk{OldStart: 1, OldLines: 5, NewStart: 1, NewLines: 5}

	for _, c := range []struct {
		ranges     []api.Range
		path, want string
	}{
		{exact, "raw", mixed(lines("line 18\n", "eighteen\xe9\n"))},
		{exact, "converted", mixed(lines("line 18\n", "eighteen\xe9\n"))},
		{loose, "spaced", lines("line 3\n", "\tline 3\n")},
		{exact, "open", "a\nb"},
	} {
		_, err := d.revert(c.ranges, c.path, first)
		require.NoError(t, err, c.path)
		assert.Equal(t, c.want, d.work.Read(c.path), c.path)
	}
}

func TestRevertFromAnEarlierTurnOnlyWhileItStillApplies(t *testing.T) {
	d := newDesk(t, "a", lines())
	turn := api.Turn{Checkpoints: []api.Checkpoint{{Root: d.Agent.Checkouts[0].Root, Before: save(t, d.work)}}}
	d.work.Write("a", lines("line 2\n", "two\n", "line 18\n", "eighteen\n"))
	turn.Checkpoints[0].After = save(t, d.work)
	d.work.Remove("a")
	d.work.Write("b", lines("line 2\n", "second\n", "line 9\n", "line 9\nmore\n", "line 18\n", "eighteen\n"))
	ranges := d.changes(review.Query{Scope: api.ScopeTurn, Turn: &turn}).Ranges

	_, err := d.revert(ranges, "a", at(18))
	require.NoError(t, err)
	want := lines("line 2\n", "second\n", "line 9\n", "line 9\nmore\n")
	assert.Equal(t, want, d.work.Read("b"))
	for _, hunk := range []api.Hunk{at(2), at(18)} {
		_, err = d.revert(ranges, "a", hunk)
		assertCode(t, api.CodeChangedMeanwhile, err)
	}
	assert.Equal(t, want, d.work.Read("b"))
}

func TestRevertSparesWhatOnlyLooksAddedBecauseItIsNoLongerIgnored(t *testing.T) {
	d := newDesk(t, ".gitignore", "local/\n")
	d.work.Write("local/.env", "the user's\n")
	d.turns = []api.Turn{{Checkpoints: []api.Checkpoint{{Root: d.Agent.Checkouts[0].Root, Before: save(t, d.work)}}}}
	d.work.Write(".gitignore", "")
	d.work.Write("new", "x\n")

	_, err := d.revert(nil, "local")
	assertCode(t, api.CodeRefused, err)
	op, err := d.revert(nil, ".")
	require.NoError(t, err)
	assert.Contains(t, op.Warnings[0], `may be yours: "local/.env"`)
	assert.True(t, d.work.Exists("local/.env") && !d.work.Exists("new"))

	d.work.Write(".gitignore", "")
	op, err = d.revert(nil, "local/.env")
	require.NoError(t, err)
	assert.Contains(t, op.Warnings[0], `used to ignore "local/.env"`)
	assert.False(t, d.work.Exists("local/.env"))
}
