package real_test

import (
	"net"
	"os"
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
	assert.Len(t, os.Environ(), 5)
}
