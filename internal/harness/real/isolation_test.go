package real_test

import (
	"net"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIsolationLeavesOnlyLoopback(t *testing.T) {
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, found := range interfaces {
		assert.Equal(t, found.Name == "lo", found.Flags&net.FlagUp != 0, found.Name)
	}
	assert.Equal(t, 1, os.Getppid())
	var names []string
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		names = append(names, name)
	}
	// The last two are set by gitrepo, to shut out the user's git config.
	assert.ElementsMatch(t, []string{"HOME", "TMPDIR", "PATH", "LANG", "SPINNEY_ISOLATE", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM"}, names)
}
