// Package ide opens a checkout in the user's IDE. No shell reads the command, and the IDE outlives the daemon.
package ide

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/proc"
)

// failsWithin is how long a launcher is watched. One that is still running by then is taken to be the IDE itself.
var failsWithin = 1500 * time.Millisecond

// Target is what to open. Its paths are absolute, so none can be taken for an option.
type Target struct {
	Folder, File string
	Line         int
}

// Open starts the IDE that the settings ide and ideCommand choose.
func Open(ctx context.Context, name string, command []string, target Target) (api.OpenedInIDE, error) {
	opened, err := choose(name, command)
	if err != nil {
		return opened, err
	}
	program, arguments := opened.Command[0], target.fill(opened.Command[1:])
	isBatch := slices.Contains([]string{".bat", ".cmd"}, strings.ToLower(filepath.Ext(program)))
	if isBatch && strings.ContainsAny(target.Folder+target.File, "&|<>^%!\"()\r\n") {
		return opened, api.Errorf(api.CodeRefused, "%s is a batch file, which would take part of this path for a command. Name the IDE's .exe in ideCommand.", program)
	}
	opened.Command = append([]string{program}, arguments...)
	cmd := exec.Command(program, arguments...)
	if cmd.Dir = target.Folder; name != "command" {
		cmd.Dir, _ = os.UserHomeDir() // an IDE runs for days, and would keep a worktree from cleanup
	}
	return opened, start(ctx, cmd)
}

// choose returns a command whose placeholders are still to be filled.
func choose(name string, command []string) (api.OpenedInIDE, error) {
	if name == "command" {
		return chooseCommand(command)
	}
	var names []string
	for _, each := range all {
		if names = append(names, each.name); name != "auto" && name != each.name {
			continue
		}
		if program := each.find(); program != "" {
			return api.OpenedInIDE{Label: each.label, Command: append([]string{program}, each.arguments...)}, nil
		}
		if name == each.name {
			return api.OpenedInIDE{}, api.Errorf(api.CodeRefused, "%s was not found. Put its command %q on the PATH, or choose another IDE in Settings.", each.label, each.name)
		}
	}
	if name == "auto" {
		return api.OpenedInIDE{}, api.Errorf(api.CodeRefused, "No IDE was found. Install VS Code, Cursor, Zed or a JetBrains IDE, or give a command in Settings.")
	}
	return api.OpenedInIDE{}, api.Errorf(api.CodeInvalid, "Spinney knows no IDE called %q. Use auto, command, or one of %s.", name, strings.Join(names, ", "))
}

func chooseCommand(command []string) (api.OpenedInIDE, error) {
	if len(command) == 0 {
		return api.OpenedInIDE{}, api.Errorf(api.CodeInvalid, "The setting ideCommand is empty. Give a command in Settings.")
	}
	name := command[0]
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		home, _ := os.UserHomeDir()
		name = filepath.Join(home, rest)
	}
	// A relative path would name a program in the checkout, which an agent could have written.
	program, err := exec.LookPath(name)
	if err != nil || !filepath.IsAbs(program) {
		return api.OpenedInIDE{}, api.Errorf(api.CodeRefused, "The program %q of ideCommand was not found. Give its full path in Settings.", command[0])
	}
	arguments := command[1:]
	if !slices.ContainsFunc(arguments, func(word string) bool { return isAboutFile(word) || strings.Contains(word, "{folder}") }) {
		arguments = append(slices.Clone(arguments), "{folder}", "{file}")
	}
	return api.OpenedInIDE{Label: filepath.Base(command[0]), Command: append([]string{program}, arguments...)}, nil
}

func isAboutFile(word string) bool {
	return strings.Contains(word, "{file}") || strings.Contains(word, "{line}")
}

// fill replaces the placeholders. With no file, the words about one go, each with the option before it.
func (t Target) fill(words []string) (filled []string) {
	placeholders := strings.NewReplacer("{folder}", t.Folder, "{file}", t.File, "{line}", strconv.Itoa(max(t.Line, 1)))
	hasFolder := false
	for i, word := range words {
		introducesFile := strings.HasPrefix(word, "-") && !strings.Contains(word, "{folder}") && i+1 < len(words) && isAboutFile(words[i+1])
		if t.File == "" && (isAboutFile(word) || introducesFile) {
			continue
		}
		hasFolder = hasFolder || strings.Contains(word, "{folder}")
		filled = append(filled, placeholders.Replace(word))
	}
	if t.File == "" && !hasFolder {
		filled = append(filled, t.Folder)
	}
	return filled
}

func start(ctx context.Context, cmd *exec.Cmd) error {
	// It gets no forge's token, as a terminal gets none: its tasks and extensions run what the agent wrote.
	// With the daemon's marker, the next daemon would end the IDE as a leftover.
	cmd.Env = slices.DeleteFunc(proc.Inherited(), func(variable string) bool {
		return strings.HasPrefix(variable, proc.MarkerVariable+"=") || strings.HasPrefix(variable, "ELECTRON_RUN_AS_NODE=")
	})
	// A file, unlike a pipe, stays writable when the daemon has gone.
	messages, err := os.CreateTemp("", "spinney-ide-")
	if err != nil {
		return err
	}
	defer func() { _, _ = messages.Close(), os.Remove(messages.Name()) }()
	cmd.Stderr = messages
	if err := client.StartDetached(cmd); err != nil {
		return api.Errorf(api.CodeRefused, "%s could not be started: %v. Check the IDE in Settings.", cmd.Path, err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }() // lasts as long as the IDE, which would otherwise stay a zombie
	select {
	case err = <-ended:
	case <-time.After(failsWithin):
	case <-ctx.Done():
	}
	if err == nil {
		return nil
	}
	failure := api.Errorf(api.CodeRefused, "%s failed with %v. Try it in a terminal, or choose another IDE in Settings.", cmd.Path, err)
	said, _ := io.ReadAll(io.NewSectionReader(messages, 0, 2000))
	failure.Output = strings.TrimSpace(string(said))
	return failure
}
