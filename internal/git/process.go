package git

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// grace is how long a cancelled git has to remove its lock files, and how long a
// background process that a hook started may keep git's output open.
const grace = 2 * time.Second

// runToEnd runs cmd. Cancelling it also ends the hooks and filters that it started.
func runToEnd(ctx context.Context, cmd *exec.Cmd) error {
	cmd.WaitDelay = grace
	finish := prepareCancel(cmd)
	err := cmd.Run()
	if ctx.Err() != nil && cmd.Process != nil {
		finish()
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}
