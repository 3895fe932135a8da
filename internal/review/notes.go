package review

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Notes is the user's comments and viewed marks on one agent's changes.
type Notes struct {
	Store *store.Store
	Agent api.Agent
}

// Read returns the comments and the marks as they stand in some ranges, by default in all changes.
func (n Notes) Read(ctx context.Context, ranges []api.Range) (api.Review, error) {
	result := api.Review{Comments: []api.Comment{}, Viewed: []api.ViewedFile{}}
	var notes []note
	var marks []db.ViewedFileRowsRow
	err := n.Store.Read(ctx, func(tx *store.Tx) (err error) {
		if notes, err = n.load(ctx, tx); err == nil {
			marks, err = tx.ViewedFileRows(ctx, n.Agent.ID)
		}
		return err
	})
	if err != nil || len(notes)+len(marks) == 0 {
		return result, err
	}
	checkouts, spans, err := n.open(ctx, ranges)
	if err != nil {
		return result, err
	}
	result.Viewed = stillViewed(marks, spans)
	result.Comments, err = n.place(ctx, checkouts, spans, notes)
	return result, err
}

func (n Notes) open(ctx context.Context, ranges []api.Range) ([]worktree.Opened, []*span, error) {
	checkouts, err := worktree.OpenAll(ctx, n.Agent.Checkouts)
	if err != nil {
		return nil, nil, err
	}
	spans, err := openSpans(ctx, n.Agent, checkouts, ranges, api.ScopeAll)
	return checkouts, spans, err
}

func (n Notes) place(ctx context.Context, checkouts []worktree.Opened, spans []*span, notes []note) ([]api.Comment, error) {
	all, err := followAll(ctx, n.Agent, checkouts, notes)
	if err != nil {
		return nil, err
	}
	comments := make([]api.Comment, len(all))
	for i, one := range all {
		if comments[i], err = one.placeIn(ctx, spans); err != nil {
			return nil, err
		}
	}
	return comments, nil
}

func stillViewed(marks []db.ViewedFileRowsRow, spans []*span) []api.ViewedFile {
	marked := make(map[api.ViewedFile]bool, len(marks))
	for _, mark := range marks {
		marked[api.ViewedFile(mark)] = true
	}
	viewed := []api.ViewedFile{}
	for _, s := range spans {
		for _, file := range s.files {
			if version := (api.ViewedFile{Root: file.Root, Path: AsSent(file.Path), OldBlob: file.OldBlob, NewBlob: file.NewBlob, NewMode: file.NewMode}); marked[version] {
				viewed = append(viewed, version)
			}
		}
	}
	return viewed
}

// MarkViewed sets or clears marks.
func (n Notes) MarkViewed(ctx context.Context, request api.MarkViewed) error {
	return n.write(ctx, func(tx *store.Tx) (err error) {
		for _, file := range request.Files {
			row := db.InsertViewedFileParams{AgentID: n.Agent.ID, Root: file.Root, Path: file.Path, OldBlob: file.OldBlob, NewBlob: file.NewBlob, NewMode: file.NewMode}
			switch {
			case !slices.ContainsFunc(n.Agent.Checkouts, func(c api.Checkout) bool { return c.Root == file.Root }):
				return ErrNoRoot(file.Root)
			case file.OldBlob == "" && file.NewBlob == "", file.NewBlob != "" && file.NewMode == "":
				return api.Errorf(api.CodeInvalid, "A viewed mark is for one version of %q. Give its oldBlob, newBlob and newMode, as the changes list them.", file.Path)
			case request.Viewed:
				err = tx.InsertViewedFile(ctx, row)
			default:
				err = tx.DeleteViewedFile(ctx, db.DeleteViewedFileParams(row))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Add stores a comment, and returns it placed in the request's ranges.
func (n Notes) Add(ctx context.Context, request api.AddComment) (api.Comment, error) {
	if err := checkComment(request.Text); err != nil {
		return api.Comment{}, err
	}
	checkouts, spans, err := n.open(ctx, request.Ranges)
	if err != nil {
		return api.Comment{}, err
	}
	added, err := newNote(ctx, n.Agent, spans, request)
	if err != nil {
		return api.Comment{}, err
	}
	added.ID, added.CreatedAt = api.NewID(), time.Now().UTC()
	placed, err := n.place(ctx, checkouts, spans, []note{added})
	if err != nil {
		return api.Comment{}, err
	}
	return placed[0], n.write(ctx, func(tx *store.Tx) error {
		notes, err := n.load(ctx, tx)
		if err != nil {
			return err
		}
		if len(notes) >= api.MaxComments {
			return api.Errorf(api.CodeTooLarge, "The agent has %d comments, which is the limit. Remove some that were sent.", api.MaxComments)
		}
		return n.put(ctx, tx, added)
	})
}

// Edit rewrites the comment whose ID starts with prefix.
func (n Notes) Edit(ctx context.Context, prefix, text string) error {
	if err := checkComment(text); err != nil {
		return err
	}
	return n.write(ctx, func(tx *store.Tx) error {
		found, err := n.find(ctx, tx, prefix)
		if err != nil {
			return err
		}
		if found.Text = text; found.SentAt != nil {
			return api.Errorf(api.CodeRefused, "That comment has been sent, so the agent would not see an edit. Add a new one.")
		}
		return n.put(ctx, tx, found)
	})
}

// Remove deletes the comment whose ID starts with prefix.
func (n Notes) Remove(ctx context.Context, prefix string) error {
	return n.write(ctx, func(tx *store.Tx) error {
		found, err := n.find(ctx, tx, prefix)
		if err != nil {
			return err
		}
		return tx.DeleteComment(ctx, found.ID)
	})
}

func checkComment(text string) error {
	if len(text) > api.MaxCommentBytes {
		return api.Errorf(api.CodeTooLarge, "The comment is longer than the limit of 64 KiB. Shorten it, or send it as a message.")
	}
	if strings.TrimSpace(text) == "" {
		return api.Errorf(api.CodeInvalid, "The comment is empty. Say what should change.")
	}
	return nil
}

func (n Notes) write(ctx context.Context, change func(*store.Tx) error) error {
	return n.Store.Write(ctx, func(tx *store.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		return n.announce(tx)
	})
}

func (n Notes) announce(tx *store.Tx) error {
	return tx.Emit(api.Event{Kind: api.EventReviewUpdated, AgentID: n.Agent.ID})
}

func (n Notes) load(ctx context.Context, tx *store.Tx) ([]note, error) {
	docs, err := tx.CommentDocs(ctx, n.Agent.ID)
	notes := make([]note, len(docs))
	for i, doc := range docs {
		if err := json.Unmarshal([]byte(doc), &notes[i]); err != nil {
			return nil, err
		}
	}
	return notes, err
}

func (n Notes) put(ctx context.Context, tx *store.Tx, one note) error {
	doc, err := json.Marshal(one)
	if err != nil {
		return err
	}
	return tx.UpsertComment(ctx, db.UpsertCommentParams{ID: one.ID, AgentID: n.Agent.ID, Doc: string(doc)})
}

func (n Notes) find(ctx context.Context, tx *store.Tx, prefix string) (note, error) {
	notes, err := n.load(ctx, tx)
	if err != nil {
		return note{}, err
	}
	return n.among(notes, prefix)
}

func (n Notes) among(notes []note, prefix string) (note, error) {
	var found []note
	for _, one := range notes {
		if prefix != "" && strings.HasPrefix(one.ID, prefix) {
			found = append(found, one)
		}
	}
	if len(found) == 0 {
		return note{}, api.Errorf(api.CodeNotFound, "No comment's ID starts with %q. `spinney comment list %s` shows them.", prefix, n.Agent.ID)
	} else if len(found) > 1 {
		return note{}, api.Errorf(api.CodeInvalid, "More than one comment's ID starts with %q. Give more of it.", prefix)
	}
	return found[0], nil
}
