package setup

import (
	"io"
	"sync"
	"unicode/utf8"
)

const (
	maxLogBytes  = 32 << 20
	maxTailBytes = 8 << 10
)

// output keeps the end of what commands print, and logs it up to a limit.
// It never fails, since a setup must not die of its log.
type output struct {
	log io.WriteCloser // may be nil

	mu    sync.Mutex
	tail  []byte
	total int
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.log != nil && o.total < maxLogBytes {
		_, _ = o.log.Write(data)
		if o.total+len(data) >= maxLogBytes {
			_, _ = io.WriteString(o.log, "\n[Spinney keeps only the first 32 MiB.]\n")
		}
	}
	o.total += len(data)
	o.tail = append(o.tail, data...)
	o.tail = o.tail[max(0, len(o.tail)-maxTailBytes):]
	return len(data), nil
}

// end returns the last of the output as valid UTF-8, and where in the whole it ends. Each byte stays
// one byte, so that a client can tell from two offsets which part is new.
func (o *output) end() (text string, offset int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var valid []byte
	rest := o.tail
	for utf8.FullRune(rest) {
		char, size := utf8.DecodeRune(rest)
		if char == utf8.RuneError && size == 1 {
			char = '?'
		}
		valid, rest = utf8.AppendRune(valid, char), rest[size:]
	}
	return string(valid), o.total - len(rest)
}

func (o *output) Close() error {
	if o.log == nil {
		return nil
	}
	return o.log.Close()
}
