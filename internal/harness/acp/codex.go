package acp

import "github.com/spinney-app/spinney/backend/api"

// codexStatus is Codex's extension of session_info_update. It is the only sign that a turn has
// failed: the provider's error comes as a message, and the turn then ends as if all were well.
type codexStatus struct {
	ThreadStatus struct{ Type string }
	Error        struct {
		Message   string
		WillRetry bool
	}
}

func (s *session) codexReported(status codexStatus) {
	if t := s.currentTurn(); t != nil && status.ThreadStatus.Type != "" {
		t.failed.Store(status.ThreadStatus.Type == "systemError")
	}
	if status.Error.WillRetry {
		s.feed.notice(api.LevelWarning, s.Label+" is trying its model again: "+status.Error.Message)
	}
}
