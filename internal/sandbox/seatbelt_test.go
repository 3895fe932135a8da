//go:build unix

package sandbox

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

func TestSeatbeltProfilePutsDeeperPathsLast(t *testing.T) {
	profile := seatbeltProfile(layout{"/t": write, "/t/home": hidden, `/t/home/w/a "b\`: write, `/t/home/w/a "b\/.git`: guarded, "/app/.git": shared})
	assert.Equal(t, `(allow file-read* (subpath "/app/.git"))
(deny file-write* (subpath "/app/.git"))
(allow file-write* (literal "/app/.git/packed-refs.lock"))
(allow file-read* file-write* (subpath "/t"))
(deny file-read* file-write* (subpath "/t/home"))
(deny network-outbound (remote unix-socket (subpath "/t/home")))
(allow file-read* file-write* (subpath "/t/home/w/a \"b\\"))
(allow file-read-metadata (literal "/t/home/w"))
(allow file-read-metadata (literal "/t/home"))
(allow file-read* (subpath "/t/home/w/a \"b\\/.git"))
(deny file-write* (subpath "/t/home/w/a \"b\\/.git"))
(deny file-write-unlink (literal "/t"))
(deny file-write-unlink (literal "/t/home/w/a \"b\\"))
`, strings.TrimPrefix(profile, seatbeltBase))
}

func TestTheFirstKindThatWorksIsChosen(t *testing.T) {
	only := func(working api.SandboxKind) func(api.SandboxKind) error {
		return func(kind api.SandboxKind) error {
			if kind != working {
				return errors.New("refused")
			}
			return nil
		}
	}
	second := choose(kinds["linux"], "", only(api.SandboxLandlock))
	assert.Equal(t, api.SandboxLandlock, second.Kind)
	assert.False(t, second.Missing)
	assert.Contains(t, second.Detail, "bubblewrap does not work here: refused.")

	none := choose(kinds["linux"], "bubblewrap", only(api.SandboxLandlock))
	assert.Equal(t, api.Sandbox{Kind: api.SandboxNone, Missing: true, Fix: installBubblewrap,
		Detail: `bubblewrap does not work here: refused. landlock was not tried, as SPINNEY_SANDBOX is "bubblewrap".`}, none)
	assert.True(t, choose(kinds["windows"], "", nil).Missing)
}
