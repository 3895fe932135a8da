//go:build unix

package proc

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func useProfile(t *testing.T, profile string) {
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, ".profile"), []byte(profile), 0o600))
	t.Setenv("HOME", home)
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("PATH", "/mine:/usr/bin:/bin")
}

func TestLoginEnvironmentCompletesOurs(t *testing.T) {
	useProfile(t, "printf 'Welcome=back'; export ADDED='two\nlines' OURS=theirs PATH=/nvm/bin:.:/bin:/usr/bin\ntrap 'echo Bye=now' EXIT")
	t.Setenv("OURS", "ours")
	env := LoginEnvironment(t.Context())
	assert.Subset(t, env, []string{"ADDED=two\nlines", "OURS=ours", "PATH=/mine:/nvm/bin:/usr/bin:/bin"})
	assert.NotContains(t, env, "OURS=theirs")
	assert.NotRegexp(t, "Welcome=|Bye=", env)
}

func TestLoginEnvironmentSurvivesABadShell(t *testing.T) {
	for name, profile := range map[string]string{"hangs": "exec sleep 3600", "fails": "exit 1"} {
		t.Run(name, func(t *testing.T) {
			useProfile(t, profile)
			ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			defer cancel()
			assert.Equal(t, os.Environ(), LoginEnvironment(ctx))
		})
	}
}
