package api

// The kinds of HostPrompt.
const (
	PromptSecret  = "secret"
	PromptConfirm = "confirm"
	PromptNotice  = "notice"
)

// HostPromptList holds what ssh is asking the user, oldest first.
type HostPromptList struct {
	Prompts []HostPrompt `json:"prompts"`
	Cursor  int64        `json:"cursor"`
}
