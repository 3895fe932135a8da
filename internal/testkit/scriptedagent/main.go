package scriptedagent

import (
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/coder/acp-go-sdk"
)

const selfArgument = "scripted-agent"

type options struct {
	banner, silent, exit, loggedOut, noResume, oneFolder, legacyModels, linger bool
	noSteer, noFork, noImages, noHTTP                                          bool
	modes, commands, state                                                     string
	padding                                                                    int
}

// Command starts the running test binary as the agent. Its TestMain must call RunIfAsked.
func Command(flags ...string) []string {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return append([]string{self, selfArgument}, flags...)
}

// RunIfAsked becomes the agent, and never returns, in a process that Command started.
func RunIfAsked() {
	if len(os.Args) > 1 && os.Args[1] == selfArgument {
		syscall.Exit(Main(os.Args[2:])) // os.Exit lingers for a second under the race detector
	}
}

// Main serves ACP on stdin and stdout until stdin closes, and returns the exit status.
func Main(args []string) int {
	if len(args) > 0 && args[0] == selfArgument {
		args = args[1:]
	}
	opts, err := parseFlags(args)
	switch {
	case err != nil:
		return 2
	case opts.exit:
		fmt.Fprintln(os.Stderr, "scripted exit")
		return 2
	case opts.linger:
		time.Sleep(time.Hour)
		return 0
	case opts.silent:
		_, _ = io.Copy(io.Discard, os.Stdin)
		return 0
	case opts.banner:
		fmt.Print("Welcome to the scripted agent!\n{\"level\":\"info\"}\n")
	}
	a := &agent{options: opts, ready: make(chan struct{})}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	a.conn = acp.NewConnection(a.handle, os.Stdout, os.Stdin)
	close(a.ready)
	<-a.conn.Done()
	return 0
}

func parseFlags(args []string) (options, error) {
	var opts options
	flags := flag.NewFlagSet(selfArgument, flag.ContinueOnError)
	flags.BoolVar(&opts.banner, "banner", false, "print noise before the first answer")
	flags.BoolVar(&opts.silent, "silent", false, "never answer")
	flags.BoolVar(&opts.exit, "exit", false, "exit at once")
	flags.BoolVar(&opts.loggedOut, "logged-out", false, "refuse to open a session")
	flags.BoolVar(&opts.noResume, "no-resume", false, "do not offer session/load")
	flags.BoolVar(&opts.noSteer, "no-steer", false, "do not offer steering")
	flags.BoolVar(&opts.noFork, "no-fork", false, "do not offer session/fork")
	flags.BoolVar(&opts.noImages, "no-images", false, "do not take images")
	flags.BoolVar(&opts.noHTTP, "no-http", false, "do not take MCP servers by URL")
	flags.BoolVar(&opts.oneFolder, "one-folder", false, "do not offer additionalDirectories")
	flags.BoolVar(&opts.legacyModels, "legacy-models", false, "list models in the old field")
	flags.BoolVar(&opts.linger, "linger", false, "be the child of a spawn step")
	flags.StringVar(&opts.modes, "modes", "", "the modes to offer")
	flags.StringVar(&opts.commands, "commands", "", "the slash commands to offer")
	flags.IntVar(&opts.padding, "padding", 0, "bytes to add to the answer to each prompt")
	flags.StringVar(&opts.state, "state", filepath.Join(os.TempDir(), fmt.Sprint("spinney-scripted-agent-", os.Getuid())), "where to keep sessions")
	err := flags.Parse(args)
	return opts, err
}
