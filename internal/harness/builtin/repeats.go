package builtin

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/internal/model"
)

const (
	// A cycle of up to maxCycle steps is pointed out to the model on its warnAt-th round, and ends the turn on its stopAt-th.
	maxCycle       = 4
	warnAt, stopAt = 3, 5
	// maxInvalidSteps is how many replies in a row may hold only calls that cannot be run.
	maxInvalidSteps = 6
)

// repeats watches a turn's steps. A step is a reply's calls together with their results, so a test that is run again
// after a change, or polled until it says something new, is no repeat.
type repeats struct {
	steps   []string
	invalid int
}

// add returns how often the latest cycle of steps has come round.
func (r *repeats) add(step string) (rounds int) {
	r.steps = append(r.steps[max(0, len(r.steps)-maxCycle*stopAt):], step)
	for length := 1; length <= min(maxCycle, len(r.steps)); length++ {
		n, cycle := 1, r.steps[len(r.steps)-length:]
		for end := len(r.steps) - length; end >= length && slices.Equal(r.steps[end-length:end], cycle); end -= length {
			n++
		}
		rounds = max(rounds, n)
	}
	return rounds
}

// watchForLoop returns why the turn must end, if it is getting nowhere.
func (t *turn) watchForLoop(blocks []model.Block, calls []*call) (warning string, err error) {
	if t.repeats.invalid++; slices.ContainsFunc(calls, func(c *call) bool { return c.invalid == nil }) {
		t.repeats.invalid = 0
	}
	if t.repeats.invalid >= maxInvalidSteps {
		return "The turn was ended because the model keeps making tool calls that cannot be run. Choose a model that is better with tools.", nil
	}
	var step []byte
	for i, c := range calls {
		if c.tool == jobTool && c.timedOut {
			return "", nil // waiting for a long job is not a loop
		}
		if step = fmt.Appendf(step, "%s %s %s\n", blocks[i].Name, c.args.json(), c.result.Text); c.args == nil {
			step = append(step, blocks[i].Arguments...)
		}
	}
	switch rounds := t.repeats.add(digest(step)); {
	case rounds >= stopAt:
		return fmt.Sprintf("The turn was ended because the model made the same calls %d times with the same results. Tell it what to try instead.", rounds), nil
	case rounds >= warnAt:
		return "", t.tell(fmt.Sprintf("You have made the same calls %d times with the same results. Do something different, or stop and tell the user what is in the way.", rounds))
	}
	return "", nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
