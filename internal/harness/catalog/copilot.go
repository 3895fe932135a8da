package catalog

import (
	"cmp"
	"path/filepath"
)

func copilotDir(env environment) string {
	return cmp.Or(env.get("COPILOT_HOME"), filepath.Join(env.home(), ".copilot"))
}

// copilotAccount never finds a login to be missing, as it may be in the keychain or in GitHub's CLI.
func copilotAccount(env environment) account {
	if url := env.get("COPILOT_PROVIDER_BASE_URL"); url != "" {
		return account{name: "Your own provider", fix: keyFix("COPILOT_PROVIDER_API_KEY")}.sentTo(url)
	}
	for _, variable := range []string{"COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"} {
		if token := env.get(variable); token != "" {
			return account{name: "GitHub token" + hint(token) + " in " + variable, fix: keyFix(variable)}
		}
	}
	var config struct {
		LastLoggedInUser struct{ Login string }
		Older            struct{ Login string } `json:"last_logged_in_user"`
	}
	readJSON(filepath.Join(copilotDir(env), "config.json"), &config)
	if user := cmp.Or(config.LastLoggedInUser.Login, config.Older.Login); user != "" {
		return account{name: loginName("GitHub", "", user) + lastSeen}
	}
	return account{}
}

func prepareCopilot(l *launch) error {
	delete(l.env, canonical("COPILOT_ALLOW_ALL"))
	l.setDefault("COPILOT_AUTO_UPDATE", "false")
	return nil
}
