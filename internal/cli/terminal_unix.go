//go:build unix

package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// followSize calls resized whenever the user's terminal changes size, until ctx ends.
func followSize(ctx context.Context, resized func()) {
	changes := make(chan os.Signal, 1)
	signal.Notify(changes, syscall.SIGWINCH)
	defer signal.Stop(changes)
	for {
		select {
		case <-changes:
			resized()
		case <-ctx.Done():
			return
		}
	}
}
