package terminal

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/terminal"
)

const (
	placeholder = "{prompt}"
	// maxPromptBytes is under Linux's limit for one argument or variable.
	maxPromptBytes = 100 << 10
)

// run is one start of the program.
type run struct {
	program *terminal.Program
	// name is the command line, or a harness's program without its arguments, which may hold a secret.
	name string
	// toType is a message for it, once it is ready for one.
	toType string
}

func (s *session) start(prompt string) (r run, err error) {
	command := proc.Command{Dir: s.spec.Dirs[0]}
	switch {
	case len(s.config.Command) > 0:
		r.name = filepath.Base(s.config.Command[0])
		command.Args, err = WithPrompt(s.config.Command, prompt)
	case s.interactive != "": // a message for a program must never be run as a command
		if r.name, command.Args = s.interactive, terminal.Script(s.interactive); prompt != r.name {
			r.toType = prompt
		}
		prompt = ""
	default:
		r.name, command.Args = prompt, terminal.Script(strings.ReplaceAll(prompt, "\r\n", "\n"))
		prompt = ""
	}
	if err = cmp.Or(err, checkArgument(prompt), checkArgument(r.name)); err != nil {
		return r, err
	}
	command.Env = terminal.Environment(command.Dir, slices.Concat(s.config.Env, s.spec.Env, []string{"SPINNEY_PROMPT=" + prompt})...)
	first, _, _ := strings.Cut(strings.TrimSpace(r.name), " ")
	if command, err = s.spec.Sandbox.Wrap(command, s.config.State(filepath.Base(first))...); err != nil {
		return r, err
	}

	screen := s.config.Terminal
	if earlier := screen.Program(); earlier != nil { // of a session that is closing
		earlier.End("Spinney ended the program.")
	}
	s.watch.starting()
	screen.Say("$ " + r.name)
	s.mu.Lock()
	defer s.mu.Unlock()
	r.program, err = screen.Run(terminal.Command{Args: command.Args, Dir: command.Dir, Env: command.Env, Observe: s.watch.observe})
	s.program = r.program
	return r, err
}

func checkArgument(text string) error {
	if len(text) > maxPromptBytes {
		return api.Errorf(api.CodeTooLarge, "The prompt is larger than the 100 KiB that a command can be given. Put the long part in a file, and name the file instead.")
	}
	if strings.ContainsRune(text, 0) {
		return api.Errorf(api.CodeInvalid, "The prompt holds a NUL character, which a command cannot be given. Take it out.")
	}
	return nil
}

// WithPrompt fills in a command's {prompt}, or leaves that argument out if there is no prompt.
// It refuses one inside other text, which is most likely a script that would run the prompt as code.
func WithPrompt(command []string, prompt string) (args []string, err error) {
	for _, arg := range command {
		option, last := strings.CutSuffix(arg, placeholder)
		isOption := strings.HasPrefix(option, "-") && strings.HasSuffix(option, "=") && !strings.ContainsAny(option, " {")
		switch {
		case !strings.Contains(arg, placeholder):
			args = append(args, arg)
		case !last || option != "" && !isOption:
			return nil, api.Errorf(api.CodeBadSettings, `%s must be a whole argument, or follow an option's "=". In a shell script, use "$SPINNEY_PROMPT".`, placeholder)
		case prompt != "":
			args = append(args, option+prompt)
		}
	}
	return args, nil
}
