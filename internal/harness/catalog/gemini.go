package catalog

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
)

type geminiSettings struct {
	Security struct{ Auth struct{ SelectedType string } }
	Tools    struct{ Exclude []string }
}

func geminiDir(env environment) string {
	return filepath.Join(cmp.Or(env.get("GEMINI_CLI_HOME"), env.home()), ".gemini")
}

func geminiAccount(env environment) account {
	dir := geminiDir(env)
	var settings geminiSettings
	readJSON(filepath.Join(dir, "settings.json"), &settings)
	env = env.withDotenv(filepath.Join(dir, ".env"), filepath.Join(env.home(), ".env"))
	switch chosen := settings.Security.Auth.SelectedType; {
	case chosen == "oauth-personal":
		var accounts struct{ Active string }
		readJSON(filepath.Join(dir, "google_accounts.json"), &accounts)
		if accounts.Active == "" && readConfig(filepath.Join(dir, "oauth_creds.json")) == nil {
			return account{missing: "No Google login was found."}
		}
		return account{name: loginName("Google", "", accounts.Active)}
	case chosen == "vertex-ai" || chosen == "compute-default-credentials" || chosen == "cloud-shell":
		return account{name: "Your Google Cloud account", fix: "Renew your credentials for Google Cloud."}
	case env.get("GEMINI_API_KEY") != "":
		return keyIn(env, "GEMINI_API_KEY").sentTo(env.get("GOOGLE_GEMINI_BASE_URL"))
	case chosen != "":
		return account{}
	default:
		return account{missing: "No Google login or GEMINI_API_KEY was found."}
	}
}

// prepareGemini makes Gemini CLI ask, by a policy that outranks the allow rules of the user and the
// repository. It outranks their deny rules too, so those are handed back.
func prepareGemini(l *launch) error {
	changes := []string{"write_file", "replace", "run_shell_command", "web_fetch"}
	rules := []object{
		{"toolName": changes, "decision": "ask_user", "priority": 100},
		{"toolName": "*", "mcpName": "*", "decision": "ask_user", "priority": 100},
		{"toolName": "exit_plan_mode", "decision": "ask_user", "priority": 100, "modes": []string{"plan"}},
	}
	for _, name := range geminiSubagents(l) { // whose requests never reach Spinney, and would hang the turn
		const reason = "A subagent can only read here. Report what should be done."
		rules = append(rules,
			object{"subagent": name, "toolName": changes, "decision": "deny", "priority": 200, "denyMessage": reason},
			object{"subagent": name, "toolName": "*", "mcpName": "*", "decision": "deny", "priority": 200, "denyMessage": reason})
	}
	for _, rule := range geminiDenials(l) {
		rule["priority"] = 900
		rules = append(rules, rule)
	}
	policy, err := toml.Marshal(object{"rule": rules})
	if err != nil {
		return err
	}
	path, err := l.writeSettings(".toml", policy)
	l.command = append(l.command, "--admin-policy", path)
	l.includeRoots()
	var settings geminiSettings
	readJSON(filepath.Join(geminiDir(l.env), "settings.json"), &settings)
	if settings.Security.Auth.SelectedType == "" && l.env.get("GOOGLE_GEMINI_BASE_URL") == "" {
		l.setDefault("GEMINI_CLI_AUTH_OVERRIDE", "gemini-api-key") // which a new session falls back on, and a resumed one does not
	}
	// A worktree is a folder that it has never seen, and there it would read no instructions and start no MCP server.
	l.setDefault("GEMINI_CLI_TRUST_WORKSPACE", "true")
	l.setDefault("GEMINI_CLI_NO_RELAUNCH", "true") // a second Node.js only serves updates
	return err
}

var subagentName = regexp.MustCompile(`(?m)^name:\s*["']?([\w-]+)`)

// geminiSubagents names them all, as a rule cannot be for any subagent.
func geminiSubagents(l *launch) []string {
	names := []string{"generalist", "codebase_investigator", "cli_help", "browser_agent"}
	for _, dir := range []string{geminiDir(l.env), filepath.Join(l.spec.Dirs[0], ".gemini")} {
		for _, pattern := range []string{"agents/*.md", "extensions/*/agents/*.md"} {
			files, _ := fs.Glob(os.DirFS(dir), pattern)
			for _, file := range files {
				if match := subagentName.FindSubmatch(readConfig(filepath.Join(dir, file))); match != nil {
					names = append(names, string(match[1]))
				}
			}
		}
	}
	return names
}

func geminiDenials(l *launch) (denials []object) {
	policies := filepath.Join(geminiDir(l.env), "policies")
	names, _ := fs.Glob(os.DirFS(policies), "*.toml")
	for _, name := range names {
		var policy struct{ Rule []object }
		_ = toml.Unmarshal(readConfig(filepath.Join(policies, name)), &policy) // a broken file is its own to report
		for _, rule := range policy.Rule {
			if rule["decision"] == "deny" {
				denials = append(denials, rule)
			}
		}
	}
	for _, dir := range []string{geminiDir(l.env), filepath.Join(l.spec.Dirs[0], ".gemini")} {
		var settings geminiSettings
		readJSON(filepath.Join(dir, "settings.json"), &settings)
		for _, excluded := range settings.Tools.Exclude { // a whole tool is not offered to the model at all
			if _, prefix, ok := strings.Cut(strings.TrimSuffix(excluded, ")"), "("); ok {
				denials = append(denials, object{"toolName": "run_shell_command", "commandPrefix": prefix, "decision": "deny"})
			}
		}
	}
	return denials
}
