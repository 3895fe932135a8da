package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/testkit/sshd"
)

func TestAHostsFullOrNoexecDiskIsExplained(t *testing.T) {
	w := newWorld(t)
	h, programs := w.newSSHHost("box"), w.programs()
	require.NoError(t, os.Mkdir(h.Dir, 0o700))
	// fails gives the next session, in a namespace of its own, a new disk for Spinney's home.
	fails := func(options, prepare string, code api.Code, words string) {
		t.Helper()
		usual := string(must(os.ReadFile(h.Path("enter")))(t))
		mount := fmt.Sprintf(`%s -t tmpfs -o %s tmpfs "$0" && cd "$0" && { %s; } 2>/dev/null; exec "$@"`, program(t, "mount"), options, prepare)
		inside := fmt.Sprintf("%s --map-root-user --mount /bin/sh -c %s %s /usr/bin/env", program(t, "unshare"), host.Quote(mount), host.Quote(h.Dir))
		h.Write("enter", strings.Replace(usual, "/usr/bin/env", inside, 1))
		_, _, err := h.direct(programs)
		failure := requireCode(t, code, err)
		assert.Contains(t, failure.Message, words, failure.Output)
		h.Write("enter", usual)
	}
	const fill, full = "cat /dev/zero >filler", "The disk of box is full"
	installed := t.TempDir()
	sshd.Place(t, programs.Self, installed)
	fails("size=64k", "ln -s "+host.Quote(filepath.Join(installed, "bin"))+" bin; "+fill, api.CodeHostFailed, full)

	// Another platform's program can be a small one.
	require.NoError(t, os.WriteFile(filepath.Join(h.UserHome, "../bin/uname"), []byte("#!/bin/sh\necho Linux riscv64\n"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(programs.Dir, "spinney-linux-riscv64"), []byte(strings.Repeat("x", 2<<20)), 0o600))
	fails("size=64k", fill, api.CodeHostFailed, full)
	fails("size=1m", "true", api.CodeHostFailed, full) // with room for the pack, and not for the program
	fails("noexec", "true", api.CodeHostRefused, "probably mounted noexec")
}
