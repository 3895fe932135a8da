package preview

import (
	"context"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/internal/host/link"
)

const (
	// maxUnanswered is how often a port that does not speak HTTP, such as a database's, is asked.
	maxUnanswered = 40
	// A first page may take long to compile, so each try waits longer than the last.
	answerPatience, longestAnswerPatience = 2 * time.Second, 30 * time.Second
	// announceGrace lets a server that has just answered print its address, which may have a path.
	announceGrace = 150 * time.Millisecond
)

// page is an address that has answered.
type page struct {
	address
	refusesFrames bool
}

// search looks for one run's page: on the port that it was given, and on those that it prints.
type search struct {
	given, daemonPort int
	printed           *printed
	// listens reports whether a port is the script's own.
	listens func(port int) bool

	unanswered map[int]int
	// others are the ports that were found open, and not the script's.
	others map[int]bool
}

func newSearch(given, daemonPort int, printed *printed, listens func(int) bool) *search {
	return &search{given: given, daemonPort: daemonPort, printed: printed, listens: listens, unanswered: map[int]int{}, others: map[int]bool{}}
}

// candidates has the given port first.
func (s *search) candidates() []address {
	all := []address{{scheme: "http", port: s.given, path: "/"}}
	for _, each := range s.printed.addresses() {
		if each.port == s.given {
			all[0] = each
		} else if each.port != s.daemonPort {
			all = append(all, each)
		}
	}
	return all
}

func (s *search) look(ctx context.Context) (page, bool) {
	for _, candidate := range s.candidates() {
		port := candidate.port
		if s.unanswered[port] >= maxUnanswered || !s.others[port] && !accepts(ctx, port) {
			continue
		}
		if s.others[port] = !s.listens(port); s.others[port] {
			continue
		}
		header, answered := http.Header{}, candidate.scheme == "https" // its certificate is for a browser to judge
		if !answered {
			header, answered = ask(ctx, port, min(answerPatience*time.Duration(s.unanswered[port]+1), longestAnswerPatience))
		}
		if !answered {
			s.unanswered[port]++
			continue
		}
		clear(s.unanswered)
		sleep(ctx, announceGrace)
		latest := append(s.candidates(), candidate)
		return page{latest[slices.IndexFunc(latest, func(a address) bool { return a.port == port })], refusesFrames(header)}, true
	}
	return page{}, false
}

// other is the first address that some other program has open, or empty.
func (s *search) other() string {
	for _, candidate := range s.candidates() {
		if s.others[candidate.port] {
			return candidate.url()
		}
	}
	return ""
}

// accepts connects, where a trial listen could take the port from a server that is about to.
func accepts(ctx context.Context, port int) bool {
	conn, err := link.DialLoopback(ctx, port)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// ask takes any status as an answer. It asks for the top page, since a printed address may hold a token for one use.
func ask(ctx context.Context, port int, patience time.Duration) (http.Header, bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, address{"http", port, "/"}.url(), nil)
	if err != nil {
		return nil, false
	}
	request.Header.Set("Accept", "text/html")
	request.Header.Set("User-Agent", "Spinney")
	transport := http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return link.DialLoopback(ctx, port) }}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, false
	}
	_ = response.Body.Close()
	return response.Header, true
}

// refusesFrames judges as a browser does: frame-ancestors, where there is one, overrides the older header.
func refusesFrames(header http.Header) bool {
	ruled := false
	policies := strings.ToLower(strings.Join(header.Values("Content-Security-Policy"), ";"))
	for _, directive := range strings.FieldsFunc(policies, func(c rune) bool { return c == ';' || c == ',' }) {
		if words := strings.Fields(directive); len(words) > 0 && words[0] == "frame-ancestors" {
			if ruled = true; !slices.ContainsFunc(words, func(source string) bool {
				return source == "*" || strings.HasPrefix(source, "wails:") || strings.Contains(source, "127.0.0.1:*")
			}) {
				return true
			}
		}
	}
	options := strings.ToLower(strings.Join(header.Values("X-Frame-Options"), ","))
	return !ruled && (strings.Contains(options, "deny") || strings.Contains(options, "sameorigin"))
}
