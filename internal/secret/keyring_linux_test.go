package secret

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	ss "github.com/zalando/go-keyring/secret_service"
)

const (
	servicePath    = "/org/freedesktop/secrets"
	collectionPath = servicePath + "/aliases/default"
	noPrompt       = dbus.ObjectPath("/")
)

// secretService stands in for a desktop's keyring, on a real bus of the test's own.
type secretService struct {
	bus *dbus.Conn
	// locked is held to keep callers waiting, as a prompt that nobody answers does.
	locked sync.RWMutex
	items  sync.Map // values by path
}

func startSecretService(t *testing.T) *secretService {
	config := filepath.Join(t.TempDir(), "bus.conf")
	require.NoError(t, os.WriteFile(config, []byte(`<busconfig><listen>unix:tmpdir=/tmp</listen><policy context="default">
		<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`), 0o600))
	daemon := exec.CommandContext(t.Context(), "dbus-daemon", "--config-file", config, "--print-address")
	daemon.Cancel = func() error { return daemon.Process.Signal(os.Interrupt) }
	out, err := daemon.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, daemon.Start(), "run build/setup.sh")
	t.Cleanup(func() { _ = daemon.Wait() })
	address, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", strings.TrimSpace(address))
	t.Setenv(KeyringVariable, "")

	s := &secretService{}
	s.bus, err = dbus.Connect(strings.TrimSpace(address))
	require.NoError(t, err)
	shared, err := dbus.SessionBus() // the library's, which must not outlive this bus
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = s.bus.Close(), shared.Close() })
	require.NoError(t, s.bus.Export(s, servicePath, "org.freedesktop.Secret.Service"))
	require.NoError(t, s.bus.Export(s, collectionPath, "org.freedesktop.Secret.Collection"))
	require.NoError(t, s.bus.ExportSubtree(s, servicePath+"/item", "org.freedesktop.Secret.Item"))
	_, err = prop.Export(s.bus, servicePath, prop.Map{"org.freedesktop.Secret.Service": {"Collections": {Value: []dbus.ObjectPath{}}}})
	require.NoError(t, err)
	_, err = s.bus.RequestName("org.freedesktop.secrets", 0)
	require.NoError(t, err)
	return s
}

func itemPath(attributes map[string]string) dbus.ObjectPath {
	return dbus.ObjectPath(fmt.Sprintf("%s/item/%x_%x", servicePath, attributes["service"], attributes["username"]))
}

func (s *secretService) OpenSession(string, dbus.Variant) (dbus.Variant, dbus.ObjectPath, *dbus.Error) {
	return dbus.MakeVariant(""), servicePath + "/session", nil
}

func (s *secretService) Unlock(paths []dbus.ObjectPath) ([]dbus.ObjectPath, dbus.ObjectPath, *dbus.Error) {
	s.locked.RLock()
	defer s.locked.RUnlock()
	return paths, noPrompt, nil
}

func (s *secretService) CreateItem(properties map[string]dbus.Variant, secret ss.Secret, _ bool) (item, prompt dbus.ObjectPath, _ *dbus.Error) {
	item = itemPath(properties["org.freedesktop.Secret.Item.Attributes"].Value().(map[string]string))
	s.items.Store(item, secret)
	return item, noPrompt, nil
}

func (s *secretService) SearchItems(attributes map[string]string) (found []dbus.ObjectPath, _ *dbus.Error) {
	if _, exists := s.items.Load(itemPath(attributes)); exists {
		found = append(found, itemPath(attributes))
	}
	return found, nil
}

func (s *secretService) GetSecret(call dbus.Message, _ dbus.ObjectPath) (ss.Secret, *dbus.Error) {
	secret, _ := s.items.Load(call.Headers[dbus.FieldPath].Value())
	return secret.(ss.Secret), nil
}

func (s *secretService) Delete(call dbus.Message) (dbus.ObjectPath, *dbus.Error) {
	s.items.Delete(call.Headers[dbus.FieldPath].Value())
	return noPrompt, nil
}

func TestEachHomeHasItsOwnEntryInTheKeyring(t *testing.T) {
	service := startSecretService(t)
	home, other := t.TempDir(), t.TempDir()
	require.NoError(t, Open(home).Set("lab", address, key))
	require.NoError(t, Open(other).Set("lab", address, "another"))

	store := Open(home)
	entry, _ := store.Describe("lab")
	assert.Equal(t, InKeyring, entry.Place)
	file, err := os.ReadFile(store.path("lab"))
	require.NoError(t, err)
	assert.NotContains(t, string(file), key)
	assert.Equal(t, key, get(t, store, address))
	assert.Equal(t, []string{key}, store.Values())

	require.NoError(t, store.Delete("lab"))
	_, kept := service.items.Load(itemPath(map[string]string{"service": store.keyring.service, "username": "lab"}))
	assert.False(t, kept)
	assert.Equal(t, "another", get(t, Open(other), address))
}

func TestALockedKeyringHangsNothing(t *testing.T) {
	service := startSecretService(t)
	home := t.TempDir()
	require.NoError(t, Open(home).Set("lab", address, key))
	service.locked.Lock()
	defer service.locked.Unlock()

	store := Open(home)
	store.keyring.patience = 20 * time.Millisecond
	_, err := store.Get("lab", address)
	require.ErrorIs(t, err, errSilent)
	require.ErrorIs(t, store.Delete("lab"), errSilent)
	require.NoError(t, store.Set("lab", address, "a newer key"))
	entry, _ := store.Describe("lab")
	assert.Equal(t, InFile, entry.Place)
	assert.Equal(t, "a newer key", get(t, store, address))
}

func TestNoBusIsEverLaunched(t *testing.T) {
	t.Setenv(KeyringVariable, "")
	for _, bus := range []string{"", "autolaunch:"} {
		t.Setenv("DBUS_SESSION_BUS_ADDRESS", bus)
		assert.False(t, available())
	}
}
