package link

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"unicode"

	"github.com/spinney-app/spinney/backend/api"
)

// The bounds on an error from another daemon.
const (
	maxFailureBytes = 8 << 20
	maxTextBytes    = 4 << 10
	maxPathBytes    = 4 << 10
	maxPaths        = 200
)

var codeShape = regexp.MustCompile(`^[a-z_]{1,40}$`)

// Clean returns a bounded copy of an error from another daemon, with no control character in its message. Nil stays nil.
func Clean(failure *api.Error) *api.Error {
	if failure == nil {
		return nil
	}
	clean := &api.Error{
		Code: failure.Code, Message: cleanText(failure.Message, maxTextBytes),
		Output: api.Clip(failure.Output, api.MaxInlineBytes), RetryAt: failure.RetryAt,
	}
	if !codeShape.MatchString(string(clean.Code)) {
		clean.Code = api.CodeHostFailed
	}
	for _, path := range failure.Paths[:min(len(failure.Paths), maxPaths)] {
		clean.Paths = append(clean.Paths, api.Clip(path, maxPathBytes))
	}
	return clean
}

func cleanText(text string, limit int) string {
	return api.Clip(strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return -1
		}
		return c
	}, api.Clip(text, limit)), limit)
}

// decodeFailure reads the answer to a request that failed, or returns nil. It takes out the codes that
// would be read as being about this side: its own token, or the link.
func decodeFailure(text []byte) *api.Error {
	var failure api.Error
	if json.Unmarshal(text, &failure) != nil || failure.Code == "" {
		return nil
	}
	if failure.Code == api.CodeUnauthorized || failure.Code == api.CodeHostUnreachable {
		failure.Code = api.CodeHostFailed
	}
	return Clean(&failure)
}

// WriteError answers a request with an error.
func WriteError(w http.ResponseWriter, err error) {
	failure := api.AsError(err)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(failure.GetStatus())
	_ = json.NewEncoder(w).Encode(failure) // fails only if the client is gone
}
