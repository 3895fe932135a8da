package repoconfig

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/lexical"
)

// WithheldFile is under a daemon's home. It holds, by harness, a warning for each variable that the user's own machine has kept back.
const WithheldFile = "given/withheld.json"

// WithWithheld adds a harness's warnings from WithheldFile.
func (f Found) WithWithheld(spinneyHome, harness string) Found {
	var warnings map[string][]string
	if text, err := os.ReadFile(filepath.Join(spinneyHome, filepath.FromSlash(WithheldFile))); err == nil && spinneyHome != "" && json.Unmarshal(text, &warnings) == nil {
		f.Warnings = slices.Concat(f.Warnings, warnings[harness])
	}
	return f
}

var (
	secretVariable = lexical.Lazy(`(?i)` + secretName + `s?\d*(?:$|[_.-])|(?:^|_)(?:auth|pass|pat|headers)$`)
	// ordinaryWords only end as a secret's name does.
	ordinaryWords = lexical.Lazy(`(?i)(?:mon|hot|tur)key|(?:max|budget|input|output|context)_\w*tokens|^(?:old)?pwd$|^git_config_key_\d+$`)
	// aboutSecret ends the name of a setting that says where a secret is, or of what sort.
	aboutSecret = lexical.Lazy(`(?i)_(?:file|path|dir|name|type|mode|method|provider|bindings?)$`)
	switchValue = lexical.Lazy(`(?i)^(?:|\d|true|false|yes|no|on|off|auto|none)$`)
	amountValue = lexical.Lazy(`(?i)^\d{1,8}[km]?$`)
	password    = lexical.Lazy(`(?i)pass|pwd|secret`)
)

// LooksSecret reports whether a variable is named like a secret and could be one, or has something like one in its value.
// An empty one is none: it is how a harness is kept from a key that it would inherit.
func LooksSecret(name, value string) bool {
	switch {
	case redact(value) != value || strings.Contains(value, "PRIVATE KEY-----"):
		return true
	case switchValue().MatchString(value), amountValue().MatchString(value) && !password().MatchString(name), aboutSecret().MatchString(name):
		return false
	}
	return secretVariable().MatchString(ordinaryWords().ReplaceAllString(name, ""))
}
