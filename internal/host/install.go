package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// stagePrefix starts the name of a folder, beside the program, that an upload is written in.
const stagePrefix = "upload-"

// abandonedAfter is the age at which an upload is taken to have been cut off.
const abandonedAfter = 24 * time.Hour

// Install is run by a program that has just been uploaded. It checks its own file, and puts it in place with one rename.
func Install(home, self, id string) error {
	stage, program := filepath.Dir(self), filepath.Join(home, Program)
	if !strings.HasPrefix(filepath.Base(stage), stagePrefix) {
		return fmt.Errorf("%s is not an upload", self)
	}
	if found, err := BlobID(self); err != nil {
		return err
	} else if found != id {
		return fmt.Errorf("the upload is damaged: its ID is %s, and should be %s", found, id)
	}
	file, err := os.Open(self)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Remove(program + stampSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(self, program); err != nil {
		return err
	}
	_ = os.RemoveAll(stage) // a later upload tries again
	removeAbandoned(filepath.Dir(program))
	_ = Stamp(home, id) // without one, the next link hashes the program
	return nil
}

// Stamp notes the ID of the program that is in place under a home.
func Stamp(home, id string) error {
	return os.WriteFile(filepath.Join(home, Program+stampSuffix), []byte(id+"\n"), 0o600)
}

func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), stagePrefix) && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// WatchProgram is called as a daemon starts. The function that it returns reports whether the daemon runs
// a program that was uploaded, and another has been since. One that the host's user started from their own never does.
func WatchProgram(home string) (outdated func() bool) {
	path := filepath.Join(home, Program)
	self, _ := os.Executable()
	running, ownErr := os.Stat(self)
	placed, placedErr := os.Stat(path)
	uploaded := ownErr == nil && placedErr == nil && os.SameFile(running, placed)
	if begun, err := os.Stat(runningProgram); err == nil { // an upload may have come since this process began
		running = begun
	}
	return func() bool {
		now, err := os.Stat(path)
		return uploaded && err == nil && !os.SameFile(running, now)
	}
}
