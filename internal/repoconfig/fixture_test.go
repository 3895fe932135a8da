package repoconfig_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// layout is a checkout, its main checkout, which is the same folder unless set, and a user's home.
type layout struct{ dir, main, home string }

func lay(t *testing.T, checkout, home files) layout {
	dir := realFolder(t, checkout)
	return layout{dir: dir, main: dir, home: realFolder(t, home)}
}

func realFolder(t *testing.T, f files) string {
	dir, err := filepath.EvalSymlinks(f.write(t))
	require.NoError(t, err)
	return dir
}

func (l layout) load(earlier ...repoconfig.Limit) repoconfig.Found {
	return repoconfig.Load([]api.Checkout{{Root: l.main, Path: l.dir}}, l.home, earlier...)
}

// config is what the built-in harness gets once everything is approved.
func (l layout) config() repoconfig.AgentConfig {
	return l.load().Select(repoconfig.Builtin, nil).Config
}

func (l layout) path(name string) string { return filepath.Join(l.dir, filepath.FromSlash(name)) }

func (l layout) guidance(name string) (text string) {
	for _, guidance := range l.config().GuidanceFor(l.path(name)) {
		text += guidance.Text + "\n"
	}
	return text
}

func (l layout) shown(preset string) (text string) {
	for _, list := range repoconfig.Lists(l.load().Grants(preset)) {
		text += list.Text() + "\n"
	}
	return text
}

func (l layout) digests(preset string) (digests []string) {
	for _, grant := range l.load().Grants(preset) {
		digests = append(digests, grant.Digest)
	}
	return digests
}

func patterns(config repoconfig.AgentConfig) (all []string) {
	for _, permission := range config.Permissions {
		all = append(all, string(permission.Effect)+" "+permission.Pattern)
	}
	return all
}
