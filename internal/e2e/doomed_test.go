package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/cli"
	"github.com/spinney-app/spinney/internal/daemon"
)

const (
	// doomedVariable makes the daemon one that kills itself when the countdown in its home runs out.
	doomedVariable = "SPINNEY_TEST_DOOMED"
	countdownFile  = "countdown"
	diedAtFile     = "died-at"
	// observerFile holds the address of a test that is told of each point, and holds the daemon there until it hangs up.
	observerFile = "observer"
)

// spinneyMain is the real program. The product itself has no way to ask for a crash.
func spinneyMain() int {
	if os.Getenv(doomedVariable) == "" || !slices.Equal(os.Args[1:], []string{"daemon", "run"}) {
		return cli.Main()
	}
	home := os.Getenv("SPINNEY_HOME")
	err := daemon.Run(context.Background(), daemon.Options{Home: home, Observe: func(point string) {
		countDown(home, point)
		askObserver(home, point)
	}})
	if api.HasCode(err, api.CodeRefused) {
		return client.ExitAlreadyRunning // the killed one has not let go of its lock yet
	} else if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func askObserver(home, point string) {
	address, err := os.ReadFile(filepath.Join(home, observerFile))
	if err != nil {
		return
	}
	if conn, err := net.Dial("tcp", string(address)); err == nil {
		_, _ = fmt.Fprintln(conn, point)
		_, _ = io.Copy(io.Discard, conn)
		_ = conn.Close()
	}
}

func countDown(home, point string) {
	path := filepath.Join(home, countdownFile)
	text, _ := os.ReadFile(path)
	left, err := strconv.Atoi(string(text))
	if err != nil {
		return
	}
	if left > 1 {
		_ = os.WriteFile(path, []byte(strconv.Itoa(left-1)), 0o600)
		return
	}
	_ = os.Remove(path)
	_ = os.WriteFile(filepath.Join(home, diedAtFile), []byte(point), 0o600)
	self, _ := os.FindProcess(os.Getpid())
	_ = self.Kill()
	select {}
}
