package ssh

import (
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host/link"
)

// TicketVariable makes the spinney program act as ssh's askpass. Its value says which attempt is asking.
const TicketVariable = "SPINNEY_ASKPASS"

// AskPath takes a Question to this machine's own daemon, and answers with the line to give ssh.
const AskPath = link.Prefix + "ask"

// Question is one of ssh's prompts, as its askpass brings it.
type Question struct {
	Ticket string `json:"ticket"`
	Kind   string `json:"kind"`
	Text   string `json:"text"`
}

// KindOf says what sort of answer a prompt wants, given the hint that ssh put in SSH_ASKPASS_PROMPT.
func KindOf(text, hint string) string {
	switch {
	case hint == "none":
		return api.PromptNotice
	case hint == "confirm", !fromServer(text) && (strings.Contains(text, "(yes/no") || strings.Contains(text, "Please type 'yes'")):
		return api.PromptConfirm
	}
	return api.PromptSecret
}

// fromServer knows the "(user@host)" that ssh puts before a question in the server's own words.
func fromServer(text string) bool { return strings.HasPrefix(text, "(") }
