package catalog

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

var claudeClouds = []struct{ variable, name string }{
	{"CLAUDE_CODE_USE_BEDROCK", "Amazon Bedrock"},
	{"CLAUDE_CODE_USE_FOUNDRY", "Microsoft Foundry"},
	{"CLAUDE_CODE_USE_ANTHROPIC_AWS", "Anthropic on AWS"},
	{"CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "Anthropic on Google Cloud"},
	{"CLAUDE_CODE_USE_MANTLE", "Amazon Bedrock (Mantle)"},
	{"CLAUDE_CODE_USE_VERTEX", "Google Vertex AI"},
}

var claudeManagedSettings = map[string]string{
	"linux":   "/etc/claude-code/managed-settings.json",
	"darwin":  "/Library/Application Support/ClaudeCode/managed-settings.json",
	"windows": `C:\Program Files\ClaudeCode\managed-settings.json`,
}

func claudeDir(env environment) string {
	return cmp.Or(env.get("CLAUDE_CONFIG_DIR"), filepath.Join(env.home(), ".claude"))
}

func claudeStateFile(env environment) string {
	return filepath.Join(cmp.Or(env.get("CLAUDE_CONFIG_DIR"), env.home()), ".claude.json")
}

// claudeAccount follows Claude Code's order. Variables in its settings win over the environment.
func claudeAccount(env environment) account {
	var config struct {
		APIKeyHelper string
		Env          map[string]any
	}
	readJSON(filepath.Join(claudeDir(env), "settings.json"), &config)
	readJSON(claudeManagedSettings[runtime.GOOS], &config)
	env = env.with(asText(config.Env))
	for _, cloud := range claudeClouds {
		if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(env.get(cloud.variable))) {
			return account{name: "Your " + cloud.name + " account", fix: "Renew your credentials for " + cloud.name + "."}
		}
	}
	return claudeCredential(env, config.APIKeyHelper != "").sentTo(env.get("ANTHROPIC_BASE_URL"))
}

func claudeCredential(env environment, hasHelper bool) account {
	var bearer account
	if env.get("ANTHROPIC_AUTH_TOKEN") != "" {
		bearer = keyIn(env, "ANTHROPIC_AUTH_TOKEN")
	} else if hasHelper {
		bearer = account{name: "The key from apiKeyHelper", fix: "Check the apiKeyHelper command in Claude Code's settings."}
	}
	key, hasKey := keyIn(env, "ANTHROPIC_API_KEY"), env.get("ANTHROPIC_API_KEY") != ""
	switch {
	case bearer.name != "" && hasKey: // it sends both, and the provider chooses
		return account{name: bearer.name + ", or " + key.name, fix: bearer.fix + " ANTHROPIC_API_KEY is sent too, so remove the one that you do not mean to use."}
	case bearer.name != "":
		return bearer
	case hasKey:
		return key
	case env.get("CLAUDE_CODE_OAUTH_TOKEN") != "":
		return account{name: "Claude login in CLAUDE_CODE_OAUTH_TOKEN", fix: keyFix("CLAUDE_CODE_OAUTH_TOKEN")}
	default:
		return claudeLogin(env, runtime.GOOS == "darwin")
	}
}

func claudeLogin(env environment, keychain bool) account {
	var state struct {
		PrimaryAPIKey string
		OAuthAccount  struct{ EmailAddress string }
	}
	readJSON(claudeStateFile(env), &state)
	var credentials struct {
		ClaudeAiOAuth struct{ AccessToken, SubscriptionType string }
	}
	readJSON(filepath.Join(claudeDir(env), ".credentials.json"), &credentials)
	switch login, email := credentials.ClaudeAiOAuth, state.OAuthAccount.EmailAddress; {
	case login.AccessToken != "":
		return account{name: loginName("Claude", login.SubscriptionType, email)}
	case state.PrimaryAPIKey != "":
		return account{name: loginName("Anthropic Console", "", email) + ", API key" + hint(state.PrimaryAPIKey)}
	case keychain && email != "":
		return account{name: loginName("Claude", "", email) + lastSeen}
	case keychain:
		return account{}
	default:
		return account{missing: "No Claude login or ANTHROPIC_API_KEY was found."}
	}
}

func asText(values map[string]any) map[string]string {
	texts := map[string]string{}
	for name, value := range values {
		texts[name] = fmt.Sprint(value)
	}
	return texts
}
