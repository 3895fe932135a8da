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
	status                  int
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

// Fail answers this request and all later ones of its script with an HTTP error.
func Fail(status int, message string) Step { return Step{status: status, text: message} }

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
