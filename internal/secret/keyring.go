package secret

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/zalando/go-keyring"
)

// keyringPatience leaves the user time to unlock the keyring.
const keyringPatience = 30 * time.Second

// KeyringVariable keeps keys out of the keyring when it is "off".
const KeyringVariable = "SPINNEY_KEYRING"

var (
	errNoKeyring = errors.New("this session has no keyring")
	errSilent    = errors.New("the keyring did not answer; it may be locked")
)

// systemKeyring is used under its Store's lock.
type systemKeyring struct {
	service  string
	patience time.Duration
	// stuck delivers the end of a call that was given up on. The library cannot cancel one.
	stuck <-chan result
}

type result struct {
	value string
	err   error
}

// available wants a bus that is named, because the library would otherwise launch one.
func available() bool {
	if os.Getenv(KeyringVariable) == "off" {
		return false
	}
	bus := os.Getenv("DBUS_SESSION_BUS_ADDRESS")
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || (bus != "" && !strings.Contains(bus, "autolaunch:"))
}

func (k *systemKeyring) call(do func() (string, error)) (string, error) {
	if !available() {
		return "", errNoKeyring
	}
	if k.stuck != nil {
		select {
		case <-k.stuck:
			k.stuck = nil
		default:
			return "", errSilent
		}
	}
	done := make(chan result, 1)
	go func() {
		value, err := do()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-time.After(k.patience):
		k.stuck = done
		return "", errSilent
	}
}

func (k *systemKeyring) get(name string) (string, error) {
	return k.call(func() (string, error) { return keyring.Get(k.service, name) })
}

func (k *systemKeyring) set(name, value string) error {
	_, err := k.call(func() (string, error) { return "", keyring.Set(k.service, name, value) })
	return err
}

func (k *systemKeyring) remove(name string) error {
	_, err := k.call(func() (string, error) { return "", keyring.Delete(k.service, name) })
	if errors.Is(err, keyring.ErrNotFound) {
		return nil
	}
	return err
}
