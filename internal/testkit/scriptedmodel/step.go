package scriptedmodel

import (
	"context"
	"strconv"
	"sync"
)

// Step is one reply of the model. Text ends the turn; a tool call leads to the next step.
// Paths count from the folder that the harness works in.
type Step struct {
	action, path, text, old string
	input                   any
	chunks                  []string
	together                []Step
	thinking                *string
	usage                   *usage
	ending                  ending
	withoutIDs              bool
	failure                 *failure
	gate                    *Gate
}

// Say replies with text.
func Say(text string) Step { return Step{chunks: []string{text}} }

// Chunks replies with count pieces of text: "1 ", "2 ", and so on.
func Chunks(count int) Step {
	var step Step
	for i := range count {
		step.chunks = append(step.chunks, strconv.Itoa(i+1)+" ")
	}
	return step
}

// Read reads a file. Claude Code must do so before it changes one that exists.
func Read(path string) Step { return Step{action: "read", path: path} }

// Write writes a whole file. The text should end with a newline, as Codex adds one.
func Write(path, text string) Step { return Step{action: "write", path: path, text: text} }

// Edit replaces one whole line, given without its newline.
func Edit(path, oldLine, newLine string) Step {
	return Step{action: "edit", path: path, old: oldLine, text: newLine}
}

// Run runs a command. Codex asks to run it outside its sandbox.
func Run(command string) Step { return Step{action: "run", text: command} }

// Call calls one of the harness's tools by name. A string input is Codex's free-form kind.
func Call(tool string, input any) Step { return Step{action: "call", text: tool, input: input} }

// Malformed calls a tool with arguments that are sent as they are, so they need not be JSON.
func Malformed(tool, arguments string) Step { return Call(tool, verbatim(arguments)) }

// Together makes one reply of several steps: their text, and then their calls in parallel.
func Together(steps ...Step) Step {
	var all Step
	for _, step := range steps {
		all.chunks = append(all.chunks, step.chunks...)
		all.together = append(all.together, step.calls()...)
	}
	return all
}

func (s Step) calls() []Step {
	if s.action != "" {
		return []Step{s}
	}
	return s.together
}

// Thinking puts signed reasoning before the reply. The server then checks that it comes back as the API demands.
func (s Step) Thinking(text string) Step {
	s.thinking = &text
	return s
}

func (s Step) metered(change func(*usage)) Step {
	spent := s.spent()
	change(&spent)
	s.usage = &spent
	return s
}

func (s Step) spent() usage {
	if s.usage == nil {
		return usage{input: InputTokens, output: OutputTokens}
	}
	return *s.usage
}

// Using sets the reply's token counts.
func (s Step) Using(input, output int) Step {
	return s.metered(func(u *usage) { u.input, u.output = input, output })
}

// Cached says how many of the input tokens were read from the cache, and how many were written to it.
func (s Step) Cached(read, written int) Step {
	return s.metered(func(u *usage) { u.cacheRead, u.cacheWritten = read, written })
}

// Costing reports a cost, as OpenRouter does. Only the chat format can.
func (s Step) Costing(usd float64) Step { return s.metered(func(u *usage) { u.cost = &usd }) }

// WithoutUsage reports no token counts, as some chat servers do.
func (s Step) WithoutUsage() Step { return s.metered(func(u *usage) { u.absent = true }) }

// WithoutIDs leaves out the IDs and indexes of calls, as some chat servers do.
func (s Step) WithoutIDs() Step {
	s.withoutIDs = true
	return s
}

func (s Step) ends(how ending) Step {
	s.ending = how
	return s
}

// Truncated ends the reply at the limit on output tokens.
func (s Step) Truncated() Step { return s.ends(endLength) }

// Refused ends the reply as a refusal.
func (s Step) Refused() Step { return s.ends(endRefusal) }

// Cut closes the stream after the reply's content, with none of the events that end it.
func (s Step) Cut() Step { return s.ends(endCut) }

// Stalled goes silent after the reply's content, until the client gives up.
func (s Step) Stalled() Step { return s.ends(endStall) }

// Broken follows the reply's content with an error event that says the server is overloaded.
func (s Step) Broken() Step { return s.ends(endError) }

// After holds the step back until the gate is opened.
func (s Step) After(gate *Gate) Step {
	s.gate = gate
	return s
}

func (s Step) pass(ctx context.Context) bool {
	if s.gate == nil {
		return true
	}
	s.gate.reach()
	select {
	case <-s.gate.opened:
		return true
	case <-ctx.Done():
		return false
	}
}

// Gate lets a test act while a harness waits for the model.
type Gate struct {
	// Reached is closed once a request waits at the gate.
	Reached <-chan struct{}
	// Open lets every request through, now and later. It may be repeated.
	Open func()

	reach  func()
	opened chan struct{}
}

// NewGate returns a closed gate.
func NewGate() *Gate {
	reached, opened := make(chan struct{}), make(chan struct{})
	return &Gate{
		Reached: reached,
		Open:    sync.OnceFunc(func() { close(opened) }),
		reach:   sync.OnceFunc(func() { close(reached) }),
		opened:  opened,
	}
}
