package terminal

import (
	"io"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
)

// MaxInputBytes bounds the input that a program has yet to read.
const MaxInputBytes = 2 << 20

// keyboard holds input until the program reads it, so that one which does not read holds nobody up.
type keyboard struct {
	mu      sync.Mutex
	waiting []byte
	pressed chan struct{}
}

func newKeyboard() *keyboard { return &keyboard{pressed: make(chan struct{}, 1)} }

func (k *keyboard) press(keys []byte) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.waiting)+len(keys) > MaxInputBytes {
		return api.Errorf(api.CodeTooLarge, "The program has yet to read what was typed, and no more than 2 MiB can wait.")
	}
	k.waiting = append(k.waiting, keys...)
	select {
	case k.pressed <- struct{}{}:
	default:
	}
	return nil
}

func (k *keyboard) typeInto(program io.Writer, done <-chan struct{}) {
	for {
		select {
		case <-k.pressed:
		case <-done:
			return
		}
		k.mu.Lock()
		keys := k.waiting
		k.waiting = nil
		k.mu.Unlock()
		if len(keys) > 0 {
			_, _ = program.Write(keys) // fails only as the program ends
		}
	}
}
