package secret

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	key     = "sk-made-up-0123456789"
	address = "https://provider.example/v1"
)

func get(t *testing.T, s *Store, address string) string {
	value, err := s.Get("lab", address)
	require.NoError(t, err)
	return value
}

func TestWithoutAKeyringAKeyIsKeptInAPrivateFile(t *testing.T) {
	t.Setenv(KeyringVariable, "off")
	home := t.TempDir()
	require.NoError(t, Open(home).Set("lab", address, key))

	store := Open(home)
	entry, _ := store.Describe("lab")
	assert.Equal(t, Entry{Place: InFile, Address: address, Hint: "6789"}, entry)
	assert.Equal(t, key, get(t, store, address))
	assert.Empty(t, get(t, store, "https://elsewhere.example/v1"))
	assert.Equal(t, []string{key}, store.Values())
	for path, mode := range map[string]os.FileMode{store.path("lab"): 0o600, filepath.Join(home, "secrets"): 0o700} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm())
	}

	require.NoError(t, store.Delete("lab"))
	require.NoError(t, store.Delete("lab"))
	assert.Empty(t, get(t, store, address))
	assert.Empty(t, store.Values())
}

func TestAShortKeyGivesNoHintAndIsNotHuntedInText(t *testing.T) {
	assert.Empty(t, Hint("ollama"))
	assert.Equal(t, "ollama is down", Redact("ollama is down", "ollama"))
	assert.Equal(t, "bad [key]", Redact("bad "+key, key))
}
