package real_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

// carryOn does what an agent does before a turn: it resumes a session that is gone.
func (f *fixture) carryOn() {
	if f.gone() {
		f.start(f.session.ID())
		require.True(f, f.session.Resumed())
	}
}

func (f *fixture) gone() bool {
	select {
	case <-f.session.Done():
		return true
	default:
		return false
	}
}

func (f *fixture) kill() {
	for _, pid := range f.processes() {
		number, _ := strconv.Atoi(pid)
		if process, err := os.FindProcess(number); err == nil {
			_ = process.Kill()
		}
	}
}

func TestResumeRemembersAndChargesEachTurnOnce(t *testing.T) {
	forBoth(t, func(f *fixture) {
		const unknown = "7b0d7e0c-5a1f-4c55-9a53-0c5b6f1f7a11"
		f.start(unknown)
		assert.False(f, f.session.Resumed(), "an unknown session starts afresh")
		assert.NotEqual(f, unknown, f.session.ID())
		f.turn(model.Say("First answer."))
		usual := f.turn() // the first turn also pays for a title
		again := func(after string) {
			f.carryOn()
			turn := f.turn(model.Say("Again."))
			assert.True(f, strings.Contains(turn.requests[0].Body, "First answer."), "remembers after %s", after)
			assert.Equal(f, "Again.", f.sink.Reply(), "nothing is replayed after %s", after)
			assert.Equal(f, usual.InputTokens, turn.InputTokens, after)
			if usual.CostUSD != nil && assert.NotNil(f, turn.CostUSD, after) {
				assert.InEpsilon(f, *usual.CostUSD, *turn.CostUSD, 0.01, after)
			}
		}
		f.session.Close()
		again("a close")
		f.kill()
		<-f.session.Done()
		again("a kill")

		gate := model.NewGate()
		go func() { <-gate.Reached; f.kill() }()
		_, err := f.tryTurn(f.Context(), model.Write("a.txt", "a\n"), model.Say("Never.").After(gate))
		require.Error(f, err)
		again("a kill in mid-turn")
	})
}
