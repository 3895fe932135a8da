// Package cli is the spinney command. It reaches state only through the client.
//
// With --json, stdout holds only JSON. It asks questions only on a terminal, and
// prints no control character that came from an agent or a repository.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host/ssh"
)

// invocation is what every command shares.
type invocation struct {
	stdin          *bufio.Reader
	stdout, stderr io.Writer
	// terminal means that questions can be both shown and answered.
	terminal, stdoutIsTerminal bool
	json                       bool
	// typed delivers the line that a question is waiting for.
	typed chan string
	// started is set once the command line has been accepted.
	started bool
}

// Main runs the command line and returns the exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	stdout := &checkedWriter{Writer: os.Stdout}
	inv := &invocation{
		stdin: bufio.NewReader(os.Stdin), stdout: stdout, stderr: os.Stderr,
		terminal: isTerminal(os.Stdin) && isTerminal(os.Stderr), stdoutIsTerminal: isTerminal(os.Stdout),
	}
	if ticket := os.Getenv(ssh.TicketVariable); ticket != "" && len(os.Args) == 2 {
		return inv.report(inv.askpass(ctx, ticket, os.Args[1]))
	}
	root := inv.root()
	root.SetArgs(bindWorktreeName(root, os.Args[1:]))
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !inv.started {
		err = api.Errorf(api.CodeInvalid, "%v\nRun `%s --help` for usage.", err, cmd.CommandPath())
	}
	if err == nil && stdout.err != nil {
		err = fmt.Errorf("the output is incomplete: %w", stdout.err)
	}
	return inv.report(err)
}

// checkedWriter remembers the first failed write, so that cut output never exits 0.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.err = cmp.Or(w.err, err)
	return n, err
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (inv *invocation) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "spinney",
		Short:         "Run many coding agents at once, each in its own git worktree",
		Version:       api.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			// Cobra checks these only after this hook.
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			inv.started = err == nil
			return err
		},
	}
	cobra.EnableCommandSorting = false
	root.PersistentFlags().BoolVar(&inv.json, "json", false, "print JSON")

	addGroup(root, "Agents:", inv.runCommand(), inv.listCommand(), inv.showCommand(), inv.waitCommand(), inv.sendCommand(),
		inv.answerCommand("approve", api.DecisionApproved), inv.answerCommand("deny", api.DecisionDenied),
		inv.approvalsCommand(), inv.rulesCommand(), inv.replyCommand(), inv.setupCommand(), inv.queueCommand(), inv.btwCommand(),
		inv.stopCommand(), inv.pauseCommand(), inv.continueCommand(), inv.budgetCommand(), inv.usageCommand(), inv.logCommand(), inv.renameCommand(),
		inv.archiveCommand("archive", true), inv.archiveCommand("unarchive", false))
	addGroup(root, "Keeping track:", slices.Concat(inv.inboxCommands(), inv.historyCommands())...)
	addGroup(root, "Their work:", inv.diffCommand(), inv.commitCommand(), inv.applyCommand(), inv.resolveCommand(),
		inv.promoteCommand(), inv.demoteCommand(), inv.moveCommand(), inv.rewindCommand(),
		inv.discardCommand(), inv.restoreCommand(), inv.gcCommand(), inv.opsCommand(), inv.undoCommand(), inv.artifactsCommand())
	addGroup(root, "Reviewing:", inv.reviewCommands()...)
	addGroup(root, "Pull requests:", inv.prCommand(), inv.pushCommand(), inv.autopilotCommand())
	addGroup(root, "In parallel:", slices.Concat(inv.planCommands(), inv.subagentCommands(), inv.gatherCommands(), inv.bestOfCommands(),
		inv.checkCommands(), inv.evidenceCommands(), inv.forecastCommands(), inv.landingCommands())...)
	addGroup(root, "In a checkout:", slices.Concat(inv.fileCommands(), inv.terminalCommands(), inv.scriptCommands(), inv.desktopCommands())...)
	addGroup(root, "On other hosts:", inv.hostCommands()...)
	addGroup(root, "Setting up:", inv.openCommand(), inv.demoCommand(), inv.doctorCommand(), inv.trustCommand(),
		inv.workspaceCommand(), inv.configCommand(), inv.harnessCommand(), inv.providerCommand(), inv.forgeCommand(), inv.daemonCommand())
	inv.acceptShorthand(root)
	root.AddCommand(inv.openAPICommand(), inv.demoAgentCommand(), inv.dialCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// parent is a command that only holds others. Left to itself, Cobra would exit 0 on a mistyped one.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return api.Errorf(api.CodeInvalid, "%s needs one of its commands.\n\n%s", cmd.CommandPath(), cmd.UsageString())
		},
	}
	cmd.AddCommand(children...)
	return cmd
}
