// Package secret keeps keys in the system's keyring, or where there is none, in files that only the user can read.
// A key is stored for one address, and is never given out for another.
package secret

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Place says where a key is kept.
type Place string

// The places.
const (
	InEnvironment Place = "environment"
	InKeyring     Place = "keyring"
	InFile        Place = "file"
)

// Entry describes a stored key without revealing it.
type Entry struct {
	Place   Place  `json:"place"`
	Address string `json:"address"`
	Hint    string `json:"hint,omitempty"`
}

// record is a key's file. One in the keyring has a file too, so that the keyring is never unlocked only to look.
type record struct {
	Entry
	Value string `json:"value,omitempty"`
}

// Store holds one home's keys.
type Store struct {
	dir     string
	keyring *systemKeyring

	changing sync.Mutex
	// unlocked holds, by name, the keys that have passed to or from the keyring.
	unlocked sync.Map
}

// Open makes no call to the keyring.
func Open(home string) *Store {
	return &Store{dir: filepath.Join(home, "secrets"), keyring: &systemKeyring{service: "Spinney (" + home + ")", patience: keyringPatience}}
}

// path tells apart names that differ only in case, as some file systems do not.
func (s *Store) path(name string) string {
	sum := sha256.Sum256([]byte(name))
	return filepath.Join(s.dir, fmt.Sprintf("%x.json", sum[:8]))
}

func read(path string) (r record, found bool) {
	data, err := os.ReadFile(path)
	found = err == nil && json.Unmarshal(data, &r) == nil
	return r, found
}

// Describe says what is stored under a name.
func (s *Store) Describe(name string) (Entry, bool) {
	r, found := read(s.path(name))
	return r.Entry, found
}

// Get returns the key stored for an address, or "" if there is none.
func (s *Store) Get(name, address string) (string, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	r, found := read(s.path(name))
	if !found || r.Address != address {
		return "", nil
	}
	if r.Place != InKeyring {
		return r.Value, nil
	}
	if value, known := s.unlocked.Load(name); known {
		return value.(string), nil
	}
	value, err := s.keyring.get(name)
	if err == nil {
		s.unlocked.Store(name, value)
	}
	return value, err
}

// Set stores a key for an address, in place of any other under that name.
func (s *Store) Set(name, address, value string) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	r := record{Entry: Entry{Place: InKeyring, Address: address, Hint: Hint(value)}}
	// Were the old file to outlive a failure below, the new key would be given out for the old address.
	if old, _ := read(s.path(name)); old.Place == InKeyring && old.Address != address {
		if err := os.Remove(s.path(name)); err != nil {
			return err
		}
	}
	if err := s.keyring.set(name, value); err != nil {
		slog.Info("keeping a key in a file", "name", name, "reason", Redact(err.Error(), value))
		r.Place, r.Value = InFile, value
	}
	s.unlocked.Store(name, value)
	return s.write(name, r)
}

func (s *Store) write(name string, r record) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(s.dir, "draft-") // with mode 0600
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	if err := errors.Join(json.NewEncoder(draft).Encode(r), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), s.path(name))
}

// Delete forgets a key, if there is one. If the keyring cannot be reached, the key stays listed so that it can be tried again.
func (s *Store) Delete(name string) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if r, _ := read(s.path(name)); r.Place == InKeyring {
		if err := s.keyring.remove(name); err != nil {
			return err
		}
	}
	s.unlocked.Delete(name)
	if err := os.Remove(s.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Values returns the keys that can be had without a call to the keyring, which include all that were given out.
func (s *Store) Values() (values []string) {
	files, _ := os.ReadDir(s.dir) // absent until a key is stored
	for _, file := range files {
		if r, _ := read(filepath.Join(s.dir, file.Name())); r.Value != "" {
			values = append(values, r.Value)
		}
	}
	for _, value := range s.unlocked.Range {
		values = append(values, value.(string))
	}
	return values
}

// FromEnvironment reads a key from a variable, without the space and quotes that files of variables tend to leave.
func FromEnvironment(variable string) string {
	return strings.Trim(os.Getenv(variable), " \t\r\n\"'")
}

// Hint returns a key's last four characters, unless that would be much of it.
func Hint(value string) string {
	if len(value) < 16 {
		return ""
	}
	return value[len(value)-4:]
}

// Telling is false for the short stand-ins that local servers accept as keys, which are ordinary words too.
func Telling(value string) bool { return len(value) >= 8 }

// Redact takes a key out of text.
func Redact(text, value string) string {
	if !Telling(value) {
		return text
	}
	return strings.ReplaceAll(text, value, "[key]")
}
