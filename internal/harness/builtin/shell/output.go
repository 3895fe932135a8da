package shell

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// keptBytes is how much is kept of the start of a command's output, and of its end.
const keptBytes = 256 << 10

// output holds what a command printed and nobody has taken yet.
type output struct {
	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.total += int64(len(data))
	room := min(keptBytes-len(o.head), len(data))
	o.head, o.tail = append(o.head, data[:room]...), append(o.tail, data[room:]...)
	if len(o.tail) > 2*keptBytes {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-keptBytes:]...)
	}
	return len(data), nil
}

func (o *output) size() int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.total
}

func (o *output) read(take bool) string {
	o.mu.Lock()
	tail := o.tail[max(0, len(o.tail)-keptBytes):]
	gap := ""
	if lost := o.total - int64(len(o.head)+len(tail)); lost > 0 {
		gap = fmt.Sprintf("\n[%d bytes were not kept]\n", lost)
	}
	text := string(o.head) + gap + string(tail)
	if take {
		o.head, o.tail, o.total = nil, nil, 0
	}
	o.mu.Unlock()
	return plain(text)
}

var escapes = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(\a|\x1b\\)|[()][0-9A-B])`)

// plain leaves what a terminal would show: no colours, and only the last state of a progress bar.
func plain(text string) string {
	var out strings.Builder
	for line := range strings.Lines(escapes.ReplaceAllString(text, "")) {
		shown := strings.TrimRight(line, "\r\n")
		out.WriteString(shown[strings.LastIndexByte(shown, '\r')+1:])
		if strings.HasSuffix(line, "\n") {
			out.WriteByte('\n')
		}
	}
	return strings.ToValidUTF8(strings.ReplaceAll(out.String(), "\x00", "\uFFFD"), "\uFFFD")
}
