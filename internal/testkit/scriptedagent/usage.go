package scriptedagent

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"time"
)

// spent is the tokens of one turn.
type spent struct {
	input, output int
	reported      bool
}

func twoNumbers(step func(first, second int) error) func(string, string) error {
	return func(first, second string) error {
		a, firstErr := strconv.Atoi(first)
		b, secondErr := strconv.Atoi(second)
		if err := errors.Join(firstErr, secondErr); err != nil {
			return err
		}
		return step(a, b)
	}
}

func (t *turn) tokens(input, output int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.spent = spent{t.spent.input + input, t.spent.output + output, true}
	t.send(object{
		"sessionUpdate": "agent_message_chunk", "content": object{"type": "text", "text": ""},
		"_meta": object{"usage": object{"inputTokens": input, "outputTokens": output}},
	})
	return nil
}

func (t *turn) cost(usd float64) error {
	return errors.Join(t.tokens(100, 10), t.remember(func(m *memory) {
		m.Cost += usd
		t.send(object{
			"sessionUpdate": "usage_update", "used": cmp.Or(m.Used, 110), "size": cmp.Or(m.Size, 1000),
			"cost": object{"amount": m.Cost, "currency": "USD"},
		})
	}))
}

func (t *turn) context(used, size int) error {
	return t.remember(func(m *memory) {
		m.Used, m.Size, t.spent.reported = used, size, true
		t.send(object{"sessionUpdate": "usage_update", "used": used, "size": size})
	})
}

func (t *turn) compact() error {
	id := rand.Text()
	for _, status := range []string{"in_progress", "completed"} {
		t.send(object{"sessionUpdate": "compaction_update", "compactionId": id, "status": status})
	}
	return nil
}

func usageLimit(seconds float64) error {
	lifts := time.Now().Add(time.Duration(seconds * float64(time.Second)))
	return fmt.Errorf("usage limit reached, try again at %s", lifts.UTC().Format(time.RFC3339Nano))
}
