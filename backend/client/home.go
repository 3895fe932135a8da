package client

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// The files in a home through which a client finds its daemon.
const (
	// AddressFile holds an Address while a daemon runs.
	AddressFile = "daemon.json"
	// LockFile is locked for as long as the daemon runs.
	LockFile = "daemon.lock"
	// TokenFile holds the owner's token.
	TokenFile = "token"
	// LogFile takes what a daemon that was started on demand prints.
	LogFile = "logs/daemon.log"
)

// ExitAlreadyRunning is the exit status of a daemon that found its home locked by another.
const ExitAlreadyRunning = 3

// Address says where a daemon listens.
type Address struct {
	Socket string `json:"socket"`
	PID    int    `json:"pid"`
}

// Home returns the folder that holds everything: $SPINNEY_HOME, or ~/.spinney.
func Home() (string, error) {
	if home := os.Getenv("SPINNEY_HOME"); home != "" {
		return filepath.Abs(home)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot find your home folder (%w): set SPINNEY_HOME", err)
	}
	return filepath.Join(user, ".spinney"), nil
}

func readAddress(home string) (address Address, err error) {
	data, err := os.ReadFile(filepath.Join(home, AddressFile))
	if err == nil {
		err = json.Unmarshal(data, &address)
	}
	return address, err
}
