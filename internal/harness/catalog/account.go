package catalog

import (
	"bytes"
	"encoding/json"
	"net/url"
	"os"

	"github.com/tailscale/hujson"
)

// maxConfigBytes is generous, as Claude Code's state file grows with use.
const maxConfigBytes = 64 << 20

const lastSeen = " (last seen; the keychain was not read)"

// account is who will pay. With neither name nor missing set, that is unknown.
type account struct {
	name string
	// missing says what was not found.
	missing string
	// fix is set when logging in would not help, because something else takes precedence.
	fix string
	// unusedKey is a variable whose key the program takes only by way of a login.
	unusedKey string
}

// advice says how to mend a missing or refused login, given the command that logs in.
func (a account) advice(login, then string) (fix, command string) {
	switch {
	case a.fix != "":
		return a.fix, ""
	case a.unusedKey != "":
		return "To pay with that key, run this in a terminal.", "printenv " + a.unusedKey + " | " + login + " --with-api-key"
	case then != "":
		return "To log in, type " + then + " after running this in a terminal.", login
	default:
		return "To log in, run this in a terminal.", login
	}
}

func keyIn(env environment, variable string) account {
	return account{name: "API key" + hint(env.get(variable)) + " in " + variable, fix: keyFix(variable)}
}

func keyFix(variable string) string {
	return "Set " + variable + " to a valid key under the harness's env in settings, or in your shell's profile and then run spinney daemon stop."
}

// hint is the end of a secret that is long enough to spare it.
func hint(secret string) string {
	if len(secret) < 20 {
		return ""
	}
	return " …" + secret[len(secret)-4:]
}

// sentTo names only the host, as the rest of a URL may hold a secret.
func (a account) sentTo(baseURL string) account {
	if parsed, err := url.Parse(baseURL); err == nil && parsed.Host != "" && a.name != "" {
		a.name += ", through " + parsed.Host
	}
	return a
}

func loginName(service, plan, email string) string {
	name := service + " login"
	if email != "" {
		name += " " + email
	}
	if plan != "" {
		name += " (" + plan + " plan)"
	}
	return name
}

// readConfig returns nothing for a file that is missing or is not an ordinary file of a sane size.
func readConfig(path string) []byte {
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() || stat.Size() > maxConfigBytes {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}

// readJSON fills in what it can. A broken file is the harness's to report.
func readJSON(path string, into any) { _ = json.Unmarshal(standardJSON(readConfig(path)), into) }

// standardJSON takes out a byte order mark, comments and trailing commas.
func standardJSON(data []byte) []byte {
	if data = bytes.TrimPrefix(data, []byte("\uFEFF")); !json.Valid(data) {
		data, _ = hujson.Standardize(data)
	}
	return data
}
