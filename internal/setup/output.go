package setup

import (
	"io"
	"sync"

	"github.com/spinney-app/spinney/internal/proc"
)

// output keeps the end of what a setup prints, and logs it up to a limit.
// It never fails, since a setup must not die of its log.
type output struct {
	tail proc.Tail

	mu     sync.Mutex
	log    io.Writer
	logged int
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.logged < maxLogBytes {
		_, _ = o.log.Write(data)
		if o.logged += len(data); o.logged >= maxLogBytes {
			_, _ = io.WriteString(o.log, "\n[Spinney keeps only the first 32 MiB.]\n")
		}
	}
	return o.tail.Write(data)
}
