package server

import (
	"cmp"
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/store"
)

type reviewQuery struct {
	AgentRef
	Roots []string `query:"root,explode" doc:"With from and to, once for each range to place the comments in. By default, all changes as they are now."`
	From  []string `query:"from,explode"`
	To    []string `query:"to,explode"`
}

// CommentRef is exported because Huma reads only exported embedded fields.
type CommentRef struct {
	AgentRef
	Comment string `path:"comment" doc:"A comment's ID, or a prefix of it."`
}

type commentUpdate struct {
	CommentRef
	Body api.UpdateComment
}

func (s *server) commentRoutes() {
	route(s, operation("GET /v1/agents/{id}/review", "getReview", "List the comments and viewed marks"), s.getReview)
	register(s, operation("POST /v1/agents/{id}/viewed", "markViewed", "Set or clear viewed marks"),
		func(ctx context.Context, in *agentBody[api.MarkViewed]) (*none, error) {
			return nil, s.changeNotes(ctx, in.ID, func(notes review.Notes) error { return notes.MarkViewed(ctx, in.Body) })
		})
	route(s, operation("POST /v1/agents/{id}/comments", "addComment", "Comment on lines of a file"),
		func(ctx context.Context, in *agentBody[api.AddComment]) (api.Comment, error) {
			agent, err := s.trustedAgent(ctx, in.ID)
			if err != nil {
				return api.Comment{}, err
			}
			return review.Notes{Store: s.Store, Agent: agent}.Add(ctx, in.Body)
		})
	register(s, operation("PATCH /v1/agents/{id}/comments/{comment}", "updateComment", "Edit a comment"),
		func(ctx context.Context, in *commentUpdate) (*none, error) {
			return nil, s.changeNotes(ctx, in.ID, func(notes review.Notes) error { return notes.Edit(ctx, in.Comment, in.Body.Text) })
		})
	register(s, operation("DELETE /v1/agents/{id}/comments/{comment}", "removeComment", "Remove a comment"),
		func(ctx context.Context, in *CommentRef) (*none, error) {
			return nil, s.changeNotes(ctx, in.ID, func(notes review.Notes) error { return notes.Remove(ctx, in.Comment) })
		})
	route(s, operation("POST /v1/agents/{id}/comments/send", "sendComments", "Send comments to the agent as one message"), s.sendComments)
}

// changeNotes is for a change that runs no git, and so needs neither trust nor the agent's worktrees.
func (s *server) changeNotes(ctx context.Context, id string, change func(review.Notes) error) error {
	state, err := s.Agents.Get(ctx, id)
	if err != nil {
		return err
	}
	return change(review.Notes{Store: s.Store, Agent: state.Agent})
}

func (s *server) getReview(ctx context.Context, in *reviewQuery) (api.Review, error) {
	if len(in.From) != len(in.Roots) || len(in.To) != len(in.Roots) {
		return api.Review{}, api.Errorf(api.CodeInvalid, "Give root, from and to once each for every range.")
	}
	agent, err := s.trustedAgent(ctx, in.ID)
	if err != nil {
		return api.Review{}, err
	}
	var ranges []api.Range
	for i, root := range in.Roots {
		ranges = append(ranges, api.Range{Root: root, From: in.From[i], To: in.To[i]})
	}
	return review.Notes{Store: s.Store, Agent: agent}.Read(ctx, ranges)
}

func (s *server) sendComments(ctx context.Context, in *agentBody[*api.SendComments]) (sent api.SentComments, err error) {
	agent, err := s.agentWithOwnFiles(ctx, in.ID)
	if err == nil {
		err = s.Agents.CheckReadsMessages(agent) // quoted code must never run as a command line
	}
	if err != nil {
		return sent, err
	}
	deliver := func(ctx context.Context, message string, markSent review.MarkSent) (err error) {
		var id string
		noteQueued := func(_ *store.Tx, queued string) error { id = queued; return nil }
		sent.AgentState, err = s.Agents.Send(ctx, agent.ID, api.SendMessage{Text: message}, markSent, noteQueued)
		// One for another host has an ID even if its turn begins as it arrives.
		waits := slices.ContainsFunc(sent.Agent.Queue, func(queued api.Message) bool { return queued.ID == id })
		sent.Queued = id != "" && (agent.Remote == nil || waits)
		return err
	}
	sent.Sent, err = review.Notes{Store: s.Store, Agent: agent}.Send(ctx, *cmp.Or(in.Body, &api.SendComments{}), deliver)
	return sent, err
}

// unqueue removes a message, and gives back any comments that it held.
func (s *server) unqueue(ctx context.Context, in *MessageRef) (state api.AgentState, err error) {
	err = s.changeNotes(ctx, in.ID, func(notes review.Notes) (err error) {
		unsend := func(tx *store.Tx, queued string) error { return notes.Unsend(context.WithoutCancel(ctx), tx, queued) }
		state, err = s.Agents.Unqueue(ctx, notes.Agent.ID, in.Message, unsend)
		return err
	})
	return state, err
}
