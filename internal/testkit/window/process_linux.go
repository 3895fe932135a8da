package window

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience only turns a hang into a failure, so it is long enough for a very busy machine.
const patience = 90 * time.Second

// process is a program in a process group of its own, whose output is shown if the test fails.
type process struct {
	pid    int
	exited chan struct{}
	err    error // set once exited is closed
	// kill ends the group and waits for the program.
	kill func()
}

func start(t testing.TB, cmd *exec.Cmd) *process {
	t.Helper()
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	require.NoError(t, err)
	defer func() { _ = output.Close() }()
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	require.NoError(t, cmd.Start(), `"make test-real" builds and installs what these tests need`)

	p := &process{pid: cmd.Process.Pid, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		p.err = cmd.Wait()
	}()
	p.kill = sync.OnceFunc(func() {
		_ = syscall.Kill(-p.pid, syscall.SIGKILL)
		<-p.exited
	})
	t.Cleanup(func() {
		p.kill()
		if text, _ := os.ReadFile(output.Name()); t.Failed() && len(text) > 0 {
			t.Logf("%s printed:\n%s", filepath.Base(cmd.Path), text)
		}
	})
	return p
}

// startServer starts a program that reports its address on descriptor 3 once it is ready.
func startServer(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	read, write, err := os.Pipe()
	require.NoError(t, err)
	defer func() { _ = read.Close() }()
	cmd.ExtraFiles = []*os.File{write}
	start(t, cmd)
	require.NoError(t, write.Close())
	require.NoError(t, read.SetReadDeadline(time.Now().Add(patience)))
	var address string
	_, err = fmt.Fscanln(read, &address)
	require.NoError(t, err, "%s did not start", cmd.Path)
	return address
}

// poll repeats attempt until it succeeds. Neither X nor a page announces every change that a test waits for.
func poll(t testing.TB, what string, attempt func() error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for err := attempt(); err != nil; err = attempt() {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			require.FailNow(t, "gave up waiting for "+what, err.Error())
		}
	}
}
