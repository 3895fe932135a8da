package equip

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/terminal"
)

const keyLoginPatience = time.Minute

// Prepare installs a harness on this machine, and writes a line for each step. In a pod, which is Spinney's own,
// it also logs in a harness that takes its key only that way.
func (e *Equipper) Prepare(ctx context.Context, name string, progress io.Writer) error {
	found, err := e.install(ctx, name, progress)
	e.received.mu.Lock()
	pod := e.received.record.Kit.Pod
	e.received.mu.Unlock()
	if err != nil || !pod || !logsInByKey(found) {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, keyLoginPatience)
	defer cancel()
	script := terminal.Script(found.Command)
	login := exec.CommandContext(ctx, script[0], script[1:]...)
	login.Dir, login.Env, login.WaitDelay = e.opts.Home, e.loginEnvironment(name, proc.Inherited()), time.Second
	if err := login.Run(); err != nil { // what it printed may quote the key
		return api.Errorf(api.CodeHarnessLogin, "%s could not log in with the key that it was sent: %v.", found.Label, err)
	}
	return nil
}

// logsInByKey reports whether a harness's advice is to pipe a key that it has been given into its login.
func logsInByKey(found api.Harness) bool {
	return found.State == api.HarnessNeedsLogin && strings.HasPrefix(found.Command, "printenv ")
}

func (e *Equipper) install(ctx context.Context, name string, progress io.Writer) (found api.Harness, err error) {
	follower := &store.Follower{
		Store: e.opts.Store, Kinds: []api.EventKind{api.EventHarnessUpdated}, Begin: func(*store.Tx) error { return nil },
		Handle: func(event api.Event) (err error) {
			if event.Harness.Name == name {
				found = *event.Harness
				_, err = fmt.Fprintln(progress, api.OneLine("Installing "+found.Label+". "+found.Detail, 200))
			}
			return err
		},
	}
	if err := follower.CatchUp(ctx); err != nil {
		return found, err
	}
	if found, err = e.opts.Harnesses.Install(name); err != nil || found.State != api.HarnessInstalling {
		return found, err
	}
	for {
		changed := e.opts.Store.Changed()
		if err := follower.CatchUp(ctx); err != nil {
			return found, err
		} else if found.State == api.HarnessNeedsInstall && found.Error != nil {
			return found, found.Error
		} else if found.State != api.HarnessInstalling {
			return found, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return found, ctx.Err()
		}
	}
}

func (e *Equipper) loginEnvironment(name string, env []string) []string {
	for variable, value := range e.current().Harnesses[name].Env {
		env = append(env, variable+"="+value)
	}
	return env
}

// OpenTerminalHere is the other end of OpenTerminal. Its terminal belongs to no agent.
func (e *Equipper) OpenTerminalHere(ctx context.Context, request api.OpenHostTerminal) (api.Terminal, error) {
	dir, err := os.UserHomeDir() // in a repository, a login would run that one's hooks
	if err != nil {
		return api.Terminal{}, err
	}
	command, title, hint := terminal.Command{Dir: dir, Env: terminal.Environment(dir)}, "Shell", ""
	if request.Login == "" {
		command.Args, err = terminal.Shell(e.current().TerminalShell)
	} else {
		title = "Login"
		hint, err = e.loginCommand(ctx, request.Login, &command)
	}
	if err != nil {
		return api.Terminal{}, err
	}
	for _, old := range e.opts.Terminals.Of("") {
		if about := old.Describe(); about.AgentID == "" && about.Exit != nil { // its viewer went away without closing it
			old.Close()
		}
	}
	t, err := e.opts.Terminals.Open(terminal.Spec{Purpose: api.TerminalShell, Title: title, Size: request.Size})
	if err != nil {
		return api.Terminal{}, err
	}
	if hint != "" {
		t.Say(hint)
	}
	if _, err := t.Run(command); err != nil {
		t.Close()
		return api.Terminal{}, err
	}
	return t.Describe(), nil
}

// loginCommand fills in a command, and returns what is left for the user to do in it.
func (e *Equipper) loginCommand(ctx context.Context, name string, command *terminal.Command) (hint string, err error) {
	found, err := e.opts.Harnesses.Describe(ctx, name)
	switch {
	case err != nil:
		return "", err
	case found.Login == nil && (found.Builtin || found.Custom || found.Scripted || found.Terminal):
		return "", api.Errorf(api.CodeInvalid, "Spinney knows no login for %s. Send it a key, or open a shell there and use its own command.", found.Label)
	case found.Login == nil:
		return "", api.Errorf(api.CodeHarnessMissing, "%s cannot log in there yet. %s", found.Label, found.Detail)
	}
	// No browser can open on a host, or come back to it.
	command.Args, command.Env = slices.Clone(found.Login.Args), append(e.loginEnvironment(name, command.Env), "NO_BROWSER=1")
	if logsInByKey(found) {
		command.Args = terminal.Script(found.Command)
	} else if e.opts.Harnesses.Preset(name) == "codex" {
		command.Args = append(command.Args, "--device-auth")
	}
	if found.Login.Then != "" {
		hint = fmt.Sprintf("Type %s once %s has started, and quit it when you are done.", found.Login.Then, found.Label)
	}
	return hint, nil
}
