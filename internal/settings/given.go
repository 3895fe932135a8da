package settings

import (
	"slices"
	"strings"
)

// ForHost returns the settings that hold on another host too. The rest are about this machine, and stay as they come.
// The harnesses' variables are still in it, secret or not.
func (s Settings) ForHost() Settings {
	given, usual := s.clone(), Defaults()
	given.Hosts, given.DefaultCloud = nil, ""
	given.IDE, given.IDECommand, given.TerminalShell, given.Notifications = usual.IDE, nil, nil, usual.Notifications
	given.SandboxWritable = slices.DeleteFunc(given.SandboxWritable, func(path string) bool { return !strings.HasPrefix(path, "~/") })
	given.Forges = s.SavedForges()
	for address, f := range given.Forges {
		f.TokenEnv = "" // there, the token comes as a secret of its own
		given.Forges[address] = f
	}
	return given
}

// Give puts another daemon's settings in place of the defaults. What the file itself sets still wins, and is all that is ever written to it.
func (f *File) Give(given Settings) error {
	if err := given.validate().refusal(); err != nil {
		return err
	}
	f.mu.Lock()
	f.base, f.text = given.clone(), nil
	f.mu.Unlock()
	_, _ = f.Current() // reports through changed
	return nil
}
