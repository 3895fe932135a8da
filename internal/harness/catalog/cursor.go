package catalog

import (
	"cmp"
	"path/filepath"
	"strings"
)

func cursorDir(env environment) string {
	return cmp.Or(env.get("CURSOR_CONFIG_DIR"), filepath.Join(env.home(), ".cursor"))
}

// cursorAccount never finds a login to be missing, as it may be in the keychain.
func cursorAccount(env environment) account {
	for _, variable := range []string{"CURSOR_API_KEY", "CURSOR_AUTH_TOKEN"} {
		if env.get(variable) != "" {
			return keyIn(env, variable)
		}
	}
	var config struct{ AuthInfo struct{ Email string } }
	readJSON(filepath.Join(cursorDir(env), "cli-config.json"), &config)
	if config.AuthInfo.Email != "" {
		return account{name: loginName("Cursor", "", config.AuthInfo.Email) + lastSeen}
	}
	return account{}
}

// findProgram finds the user's own copy. Cursor's is also named agent, as other programs are, so that one must link to it.
func (p *preset) findProgram(env environment) string {
	if path := env.find(p.program); path != "" || p.name != "cursor" {
		return path
	}
	path := env.find("agent")
	if target, err := filepath.EvalSymlinks(path); err == nil && strings.Contains(target, p.program) {
		return path
	}
	return ""
}
