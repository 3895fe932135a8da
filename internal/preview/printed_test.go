package preview

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAddressesAreFoundHoweverTheOutputIsCut(t *testing.T) {
	for output, want := range map[string]string{
		"  ➜  Local:   http://localhost:5173/shop/\r\n  Network: http://10.0.0.2:5173/\r\n": "http://localhost:5173/shop/",
		"Serving HTTP on 0.0.0.0 port 8000 (http://0.0.0.0:8000/) ...\r\n":                  "http://localhost:8000/",
		"Open http://127.0.0.1:8888/lab?token=a1.":                                          "http://localhost:8888/lab?token=a1",
		"https://[::1]:3000, then http://localhost:3000/later\n":                            "https://localhost:3000/",
		"ws://127.0.0.1:9229 http://localhost.example.invalid:80 http://localhost:99999\n":  "",
	} {
		for _, size := range []int{1, 7, len(output)} {
			seen := newPrinted()
			for rest := output; rest != ""; rest = rest[min(size, len(rest)):] {
				seen.add([]byte(rest[:min(size, len(rest))]))
			}
			var got []string
			for _, found := range seen.addresses() {
				got = append(got, found.url())
			}
			assert.Equal(t, want, strings.Join(got, " "), "%q in pieces of %d", output, size)
		}
	}
}

func TestHeadersThatRefuseFrames(t *testing.T) {
	for _, c := range []struct {
		options, policy string
		refuses         bool
	}{
		{"", "", false},
		{"DENY", "", true},
		{"SameOrigin", "default-src 'self'", true},
		{"ALLOWALL", "", false},
		{"", "default-src *; frame-ancestors 'self'", true},
		{"DENY", "frame-ancestors *", false},
		{"", "frame-ancestors http://127.0.0.1:* wails:", false},
		{"", "frame-ancestors *, frame-ancestors 'none'", true},
	} {
		assert.Equal(t, c.refuses, refusesFrames(http.Header{"X-Frame-Options": {c.options}, "Content-Security-Policy": {c.policy}}), "%+v", c)
	}
}
