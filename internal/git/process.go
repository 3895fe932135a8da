package git

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"time"
)

// grace is how long a cancelled git has to remove its lock files, and how long
// a background process that a hook started may keep git's messages open.
const grace = 2 * time.Second

// runToEnd runs cmd, with a nil stdout joined to its messages. Cancelling also ends the hooks and filters that it started.
func runToEnd(ctx context.Context, cmd *exec.Cmd, stdout io.Writer) (err error) {
	cmd.WaitDelay = grace
	finish := prepareCancel(cmd)
	if stdout == nil {
		cmd.Stdout = cmd.Stderr
		err = cmd.Run()
	} else {
		err = runCopying(cmd, stdout)
	}
	if ctx.Err() != nil && cmd.Process != nil {
		finish()
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

// runCopying reads the output to its end before waiting, so that the grace period never cuts it short for a slow reader.
func runCopying(cmd *exec.Cmd, stdout io.Writer) error {
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	_, err = io.Copy(stdout, output)
	_ = output.Close() // stops a git whose reader has gone
	return cmp.Or(err, cmd.Wait())
}
