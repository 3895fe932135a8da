package cli

import (
	"context"
	"reflect"
	"time"
)

// followSize calls resized whenever the user's terminal changes size, until ctx ends. Windows has no signal for that.
func followSize(ctx context.Context, resized func()) {
	ticks := time.Tick(500 * time.Millisecond)
	for last := ownSize(); ; {
		select {
		case <-ticks:
			if now := ownSize(); !reflect.DeepEqual(now, last) {
				last = now
				resized()
			}
		case <-ctx.Done():
			return
		}
	}
}
