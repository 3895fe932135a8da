package review_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/store"
)

func (d *desk) comment(request api.AddComment) api.Comment {
	d.t.Helper()
	comment, err := d.Add(d.t.Context(), request)
	require.NoError(d.t, err)
	return comment
}

func (d *desk) places(ranges ...api.Range) (places []string) {
	d.t.Helper()
	read, err := d.Read(d.t.Context(), ranges)
	require.NoError(d.t, err)
	for _, c := range read.Comments {
		places = append(places, fmt.Sprintf("%s %s:%d-%d placed=%t outdated=%t", c.Side, c.Path, c.Line, c.EndLine, c.Placed, c.Outdated))
	}
	return places
}

func TestCommentsFollowTheirLinesAndAreNeverLost(t *testing.T) {
	d := newDesk(t, "a", lines())
	d.work.Write("a", lines("line 2\n", "two\n", "line 18\n", "eighteen\n"))
	earlier := d.changes(review.Query{}).Ranges
	assert.Equal(t, "eighteen\nline 19", d.comment(api.AddComment{Path: "a", Line: 18, EndLine: 19, Text: "Range"}).Quote)
	d.comment(api.AddComment{Path: "a", Line: 2, Text: "Added"})
	d.comment(api.AddComment{Path: "a", Line: 2, Side: api.DiffOld, Text: "Removed"})
	d.comment(api.AddComment{Path: "a", Text: "File"})

	d.work.Remove("a")
	d.work.Write("b", "top\n"+lines("line 18\n", "eighteen\n"))
	now := []string{"new b:19-20 placed=true outdated=false", "new b:2-2 placed=false outdated=true", "old b:2-2 placed=true outdated=true", "new b:0-0 placed=true outdated=false"}
	assert.Equal(t, now, d.places())
	assert.Equal(t, []string{
		"new a:18-19 placed=true outdated=false", "new a:2-2 placed=true outdated=true", "old a:2-2 placed=true outdated=true", "new a:0-0 placed=true outdated=false",
	}, d.places(earlier...))

	d.work.Remove("b")
	d.work.Write("a", "top\n"+lines("line 18\n", "eighteen\n"))
	d.work.Git("gc", "--quiet", "--prune=now")
	assert.Equal(t, "new a:19-20 placed=true outdated=false", d.places()[0], "by its quote, once git has collected its version")

	for _, bad := range []api.AddComment{{Path: "a", Line: 22, Text: "x"}, {Path: "a", Line: 3, EndLine: 2, Text: "x"}, {Path: "none", Line: 1, Text: "x"}, {Path: "a", Line: 1, Text: " "}} {
		_, err := d.Add(t.Context(), bad)
		assertCode(t, api.CodeInvalid, err)
	}
}

func TestCommentsGoAsOneMessageExactlyOnce(t *testing.T) {
	d := newDesk(t, "a", "```\nkept\ndropped\n")
	d.work.Write("a", "```\nkept\n")
	d.comment(api.AddComment{Path: "a", Line: 3, Side: api.DiffOld, Text: "Why?"})
	edited, removed := d.comment(api.AddComment{Path: "a", Line: 1, EndLine: 2, Text: "Draft"}), d.comment(api.AddComment{Path: "a", Text: "No"})
	require.NoError(t, d.Edit(t.Context(), edited.ID[:6], "Rename this"))
	require.NoError(t, d.Remove(t.Context(), removed.ID))
	d.work.Write("a", "top\n```\nkept\n")

	failure := errors.New("the message could not be stored")
	_, err := d.Send(t.Context(), api.SendComments{}, func(ctx context.Context, _ string, markSent review.MarkSent) error {
		return d.Store.Write(ctx, func(tx *store.Tx) error { return errors.Join(markSent(tx, ""), failure) })
	})
	require.ErrorIs(t, err, failure)
	var messages []string
	deliver := func(ctx context.Context, message string, markSent review.MarkSent) error {
		err := d.Store.Write(ctx, func(tx *store.Tx) error { return markSent(tx, "") })
		if err == nil {
			messages = append(messages, message)
		}
		return err
	}
	var sent int
	// Until its message is stored, a batch has marked nothing: a crash here loses no comment, and a second click wins.
	_, err = d.Send(t.Context(), api.SendComments{}, func(ctx context.Context, message string, markSent review.MarkSent) (err error) {
		sent, err = d.Send(ctx, api.SendComments{Text: "Nearly."}, deliver)
		require.NoError(t, err)
		return deliver(ctx, message, markSent)
	})
	assertCode(t, api.CodeChangedMeanwhile, err)
	_, err = d.Send(t.Context(), api.SendComments{}, deliver)
	assertCode(t, api.CodeRefused, err)
	assert.Equal(t, 2, sent)
	assert.Equal(t, []string{"I reviewed your changes and have 2 comments. Deal with each, and say what you did.\n\nNearly.\n\n" +
		"1. \"a\", lines 2 to 3:\n````\n```\nkept\n````\n\nRename this\n\n" +
		"2. \"a\", on what you removed:\n```\ndropped\n```\n\nWhy?"}, messages)
	assertCode(t, api.CodeRefused, d.Edit(t.Context(), edited.ID, "Too late"))
}

func TestViewedMarksLapseWhenTheFileChanges(t *testing.T) {
	d := newDesk(t, "a", "1\n")
	var marks []api.ViewedFile
	for _, name := range []string{"a", "b", "c"} {
		d.work.Write(name, name+"\n")
	}
	for _, file := range d.changes(review.Query{}).Files {
		marks = append(marks, api.ViewedFile{Root: file.Root, Path: file.Path, OldBlob: file.OldBlob, NewBlob: file.NewBlob, NewMode: file.NewMode})
	}
	require.NoError(t, d.MarkViewed(t.Context(), api.MarkViewed{Files: marks, Viewed: true}))
	require.NoError(t, d.MarkViewed(t.Context(), api.MarkViewed{Files: marks[2:]}))
	d.work.Write("a", "again\n")
	read, err := d.Read(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, marks[1:2], read.Viewed)

	d.work.Chmod("b", 0o755)
	read, err = d.Read(t.Context(), nil)
	require.NoError(t, err)
	assert.Empty(t, read.Viewed, "a file that became executable is to be seen again")
	marks[1].NewMode = ""
	assertCode(t, api.CodeInvalid, d.MarkViewed(t.Context(), api.MarkViewed{Files: marks[1:2], Viewed: true}))
}
