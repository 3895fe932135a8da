package server

import (
	"context"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/host/ssh"
	"github.com/spinney-app/spinney/internal/store"
)

const promptsPath = "/v1/host-prompts"

type promptAnswer struct {
	ID   string `path:"id"`
	Body api.AnswerHostPrompt
}

func (s *server) promptRoutes() {
	route(s, operation("GET "+promptsPath, "listHostPrompts", "List what ssh is asking; a prompt that nobody lists is soon declined"),
		func(ctx context.Context, _ *none) (api.HostPromptList, error) {
			cursor, err := store.Get(ctx, s.Store, (*store.Tx).Cursor) // first, so that no later change is missed
			return api.HostPromptList{Prompts: s.Fleet.Prompts(), Cursor: cursor}, err
		})
	answer := operation("POST "+promptsPath+"/{id}", "answerHostPrompt", "Answer one of ssh's prompts; the first answer wins")
	answer.Parameters = nil // nothing of the request is kept, so it cannot be replayed
	register(s, answer, func(_ context.Context, in *promptAnswer) (*none, error) { return nil, s.Fleet.Answer(in.ID, in.Body) })
	s.linkRoute("POST "+ssh.AskPath, link.Handle(func(r *http.Request, question ssh.Question) (string, error) {
		return s.Fleet.Ask(r.Context(), question)
	}))
}
