package gitea

import (
	"os"
	"os/exec"
)

// account is always the test's own.
type account struct{}

func accountFor(string, string) account { return account{} }
func (account) isRoot() bool            { return false }
func (account) give(string) error       { return nil }
func (account) apply(*exec.Cmd)         {}
func end(server *os.Process)            { _ = server.Kill() }
