package preview

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const maxAddresses, maxLineBytes = 16, 4096

// loopbackAddress also takes the addresses that stand for every interface, which many servers print.
var loopbackAddress = regexp.MustCompile(`(https?)://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{1,5})\b(/[\w\-./~%?&=+#:@,]*)?`)

// address is a page on this machine.
type address struct {
	scheme string
	port   int
	path   string
}

// url names localhost, which reaches a server on either IP version, and is another site than the daemon's 127.0.0.1.
func (a address) url() string { return fmt.Sprintf("%s://localhost:%d%s", a.scheme, a.port, a.path) }

// printed gathers the addresses in a script's output: the first for each port, and of those the latest few.
type printed struct {
	// news holds a value while there is output that nobody has awaited.
	news chan struct{}

	mu    sync.Mutex
	line  []byte
	found []address
}

func newPrinted() *printed { return &printed{news: make(chan struct{}, 1)} }

func (p *printed) add(text []byte) {
	if len(text) == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.line = append(p.line, text...)
	whole := bytes.LastIndexAny(p.line, "\r\n") + 1
	p.found = withAddresses(p.found, p.line[:whole])
	p.line = slices.Clone(p.line[max(whole, len(p.line)-maxLineBytes):])
	select {
	case p.news <- struct{}{}:
	default:
	}
}

// addresses includes those of a line that is not finished, without keeping what may be half of one.
func (p *printed) addresses() []address {
	p.mu.Lock()
	defer p.mu.Unlock()
	return withAddresses(slices.Clone(p.found), p.line)
}

func withAddresses(known []address, text []byte) []address {
	if !bytes.Contains(text, []byte("://")) {
		return known
	}
	for _, match := range loopbackAddress.FindAllSubmatch(text, -1) {
		port, _ := strconv.Atoi(string(match[2]))
		if port > 0 && port <= 65535 && !slices.ContainsFunc(known, func(a address) bool { return a.port == port }) {
			path := strings.TrimRight(strings.TrimPrefix(string(match[3]), "/"), ".,:") // the sentence's own
			known = append(known, address{scheme: string(match[1]), port: port, path: "/" + path})
		}
	}
	return known[max(0, len(known)-maxAddresses):]
}

func (p *printed) await(ctx context.Context) {
	select {
	case <-p.news:
	case <-ctx.Done():
	}
}
