package subagent

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Token returns what an agent's harness shows to use Spinney's tools as that agent. It opens nothing else.
func (s *Service) Token(agentID string) string {
	signature := hmac.New(sha256.New, s.key)
	signature.Write([]byte(agentID))
	return agentID + "." + hex.EncodeToString(signature.Sum(nil))
}

// Bearer returns the agent that a token was made for.
func (s *Service) Bearer(token string) (agentID string, ok bool) {
	agentID, _, _ = strings.Cut(token, ".")
	return agentID, hmac.Equal([]byte(token), []byte(s.Token(agentID)))
}
