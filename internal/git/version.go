package git

import (
	"context"
	"fmt"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	minimumMajor, minimumMinor = 2, 39

	installAdvice = "Install git 2.39 or newer from your package manager or https://git-scm.com/downloads, then restart Spinney."
)

// CheckVersion returns git's version, and an error with the fix if git is missing or too old.
func CheckVersion(ctx context.Context) (string, error) {
	line, err := (&Command{args: []string{"version"}}).Line(ctx)
	if err != nil {
		return "", err
	}
	version := strings.TrimSpace(strings.TrimPrefix(line, "git version "))
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		return "", api.Errorf(api.CodeGitFailed, "The git on your PATH gives its version as %q. %s", line, installAdvice)
	}
	if major < minimumMajor || major == minimumMajor && minor < minimumMinor {
		return version, api.Errorf(api.CodeGitFailed, "Git %s is too old. %s", version, installAdvice)
	}
	return version, nil
}

func errNoGit() *api.Error {
	return api.Errorf(api.CodeGitFailed, "Git was not found on your PATH. %s", installAdvice)
}
