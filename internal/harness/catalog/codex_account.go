package catalog

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
)

type codexConfig struct {
	Provider  string `toml:"model_provider" json:"model_provider"`
	BaseURL   string `toml:"openai_base_url" json:"openai_base_url"`
	Store     string `toml:"cli_auth_credentials_store" json:"-"`
	Providers map[string]struct {
		BaseURL     string `toml:"base_url" json:"base_url"`
		KeyVariable string `toml:"env_key" json:"env_key"`
		UsesLogin   bool   `toml:"requires_openai_auth" json:"requires_openai_auth"`
	} `toml:"model_providers" json:"model_providers"`
}

func codexDir(env environment) string {
	return cmp.Or(env.get("CODEX_HOME"), filepath.Join(env.home(), ".codex"))
}

// codexAccount follows Codex's order: the chosen provider's own key, then the stored login.
func codexAccount(env environment) account {
	dir := codexDir(env)
	var config codexConfig
	_ = toml.Unmarshal(readConfig(filepath.Join(dir, "config.toml")), &config) // a broken file is Codex's to report
	_ = json.Unmarshal([]byte(env.get("CODEX_CONFIG")), &config)
	name := cmp.Or(env.get("MODEL_PROVIDER"), config.Provider, "openai")
	switch provider := config.Providers[name]; {
	case name == "openai":
		return codexLogin(env, dir, config.Store).sentTo(config.BaseURL)
	case provider.KeyVariable != "" && env.get(provider.KeyVariable) == "":
		return account{missing: "Codex's provider " + name + " needs " + provider.KeyVariable + ", which is not set.", fix: keyFix(provider.KeyVariable)}
	case provider.KeyVariable != "":
		return keyIn(env, provider.KeyVariable).sentTo(provider.BaseURL)
	case provider.UsesLogin:
		return codexLogin(env, dir, config.Store).sentTo(provider.BaseURL)
	default:
		return account{name: "Codex's provider " + name, fix: "Check the provider " + name + " in Codex's config.toml."}.sentTo(provider.BaseURL)
	}
}

func codexLogin(env environment, dir, store string) account {
	if store == "keyring" || store == "auto" {
		return account{}
	}
	var auth struct {
		Mode   string `json:"auth_mode"`
		Key    string `json:"OPENAI_API_KEY"`
		Tokens *struct {
			ID string `json:"id_token"`
		}
	}
	readJSON(filepath.Join(dir, "auth.json"), &auth)
	switch {
	case auth.Key != "" && (auth.Mode == "" || auth.Mode == "apikey"):
		return account{name: "API key" + hint(auth.Key) + " stored by Codex"}
	case auth.Tokens != nil:
		return account{name: chatGPTLogin(auth.Tokens.ID)}
	case auth.Mode != "":
		return account{name: "The login stored by Codex"}
	}
	// Handing such a key to the adapter would make Codex store it as the user's login.
	for _, variable := range []string{"CODEX_API_KEY", "OPENAI_API_KEY"} {
		if env.get(variable) != "" {
			return account{missing: "No Codex login was found. " + variable + " is set, but Codex uses a key only once you log in with it.", unusedKey: variable}
		}
	}
	return account{missing: "No Codex login was found."}
}

// chatGPTLogin reads the claims of an ID token, for display only.
func chatGPTLogin(token string) string {
	var claims struct {
		Email string
		Auth  struct {
			Plan string `json:"chatgpt_plan_type"`
		} `json:"https://api.openai.com/auth"`
	}
	if parts := strings.Split(token, "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
		_ = json.Unmarshal(payload, &claims)
	}
	return loginName("ChatGPT", claims.Auth.Plan, claims.Email)
}
