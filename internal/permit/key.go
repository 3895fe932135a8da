package permit

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// Key is the same for two calls in a workspace that do the same, each in its own checkouts.
// It is empty for a call of which too little is known to say so.
func Key(workspace string, checkouts []api.Checkout, call api.Tool) string {
	if !fullyKnown(call) {
		return ""
	}
	same := api.Tool{Kind: call.Kind, Command: call.Command, Dir: call.Dir, Paths: call.Paths, Edits: call.Edits, Input: call.Input, MCP: call.MCP}
	if call.Command == "" && call.MCP == "" && len(call.Edits) == 0 {
		same.Title = call.Title // it may be all that names the tool
	}
	data, _ := json.Marshal(same) // plain fields
	text := string(data)
	for _, checkout := range checkouts {
		if checkout.Kind == api.CheckoutWorktree {
			path, _ := json.Marshal(checkout.Path)
			own := regexp.MustCompile(regexp.QuoteMeta(strings.Trim(string(path), `"`)) + `([/\\\s"';)]|$)`)
			text = own.ReplaceAllString(text, hole+strings.ReplaceAll(checkout.Root, "$", "$$")+"$1")
		}
	}
	// One answer must not also stand for the same thing done to the user's own files.
	for _, checkout := range checkouts {
		text += hole + string(checkout.Kind)
	}
	sum := sha256.Sum256([]byte(workspace + hole + text))
	return hex.EncodeToString(sum[:12])
}

// fullyKnown reports whether a call says all that it does somewhere other than in its title, which is only a summary.
func fullyKnown(call api.Tool) bool {
	cut := func(edit api.Edit) bool { return edit.Hunks == "" && edit.Added+edit.Removed > 0 }
	switch {
	case slices.ContainsFunc(call.Edits, cut) || len(call.Input) >= api.MaxInlineBytes:
		return false
	case !slices.Contains([]string{"", "{}", "null"}, strings.TrimSpace(call.Input)):
		return true
	case call.MCP != "":
		return false
	case call.Command != "" || len(call.Edits) > 0:
		return true
	case call.Kind == api.ToolMove:
		return len(call.Paths) > 1
	default:
		return len(call.Paths) > 0 && (call.Kind == api.ToolRead || call.Kind == api.ToolDelete)
	}
}
