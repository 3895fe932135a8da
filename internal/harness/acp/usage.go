package acp

import (
	"cmp"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// guessedContext stands for a context that has not been reported yet: about one system prompt and its tools.
const guessedContext = 10_000

type tokens struct{ InputTokens, OutputTokens int }

// usage turns what a program reports into updates. Most count tokens only at a turn's end, which is
// too late for a budget. But each request sends the whole context, so until then its size is the estimate.
type usage struct {
	traits Traits
	cost   meter

	mu sync.Mutex
	// seen is what the program has been seen to report.
	seen api.Capabilities
	// used is the context's size. compacts is set once the program is known to report its compactions.
	used     int
	compacts bool
	counting
}

// counting is the state of one prompt.
type counting struct {
	// sent is what the sink has been told. It is no estimate if exact is set.
	sent  tokens
	exact bool
	// due is set when a request to the model has begun that is not counted yet.
	due bool
	// priced is set when a cost covers all that was sent.
	priced bool
	// rounds counts the requests that led to tool calls, and usedBefore is the context before the first.
	rounds, usedBefore int
}

func (u *usage) begin() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.counting = counting{due: true, usedBefore: u.used}
}

func (u *usage) spend(spent tokens, cost *float64) []harness.Update {
	if spent == (tokens{}) && cost == nil {
		return nil
	}
	u.sent = tokens{u.sent.InputTokens + spent.InputTokens, u.sent.OutputTokens + spent.OutputTokens}
	u.priced, u.seen.Tokens = cost != nil, u.seen.Tokens || spent != (tokens{})
	return []harness.Update{harness.Usage{CostUSD: cost, InputTokens: spent.InputTokens, OutputTokens: spent.OutputTokens}}
}

// counted takes the true count of one request.
func (u *usage) counted(spent tokens) []harness.Update {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.exact = true
	return u.spend(spent, nil)
}

// calledTools notes that a round of tool calls is over, so another request to the model begins.
func (u *usage) calledTools() []harness.Update {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.due = true
	if u.rounds++; !u.traits.CountsLastRequest {
		return nil
	}
	return u.spend(tokens{InputTokens: cmp.Or(u.used, guessedContext)}, nil)
}

// reported takes a usage_update. total is the session's cost so far, or 0. Between turns, no tokens are estimated.
func (u *usage) reported(used, size int, total float64, inTurn bool) (updates []harness.Update) {
	u.mu.Lock()
	defer u.mu.Unlock()
	var spent tokens
	switch {
	case used <= 0 || !inTurn || u.exact || u.traits.CountsLastRequest:
	case u.due:
		spent.InputTokens, u.due = used, false
	default:
		spent.OutputTokens = max(0, used-u.used)
	}
	if used > 0 { // a request that failed reports none
		if used < u.used/2 && !u.compacts && !u.traits.ReportsCompaction {
			updates = append(updates, harness.Compacted{})
		}
		u.used, u.seen.Context = used, true
		updates = append(updates, harness.Context{Used: used, Size: max(size, 0)})
	}
	cost := u.cost.report(total)
	u.seen.Cost = u.seen.Cost || cost != nil
	return append(updates, u.spend(spent, cost)...)
}

func (u *usage) compacting() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.compacts = true
}

// settle corrects the estimate by the count at a prompt's end. Without one, the estimate stands.
func (u *usage) settle(final *sdk.Usage) []harness.Update {
	u.mu.Lock()
	defer u.mu.Unlock()
	if final == nil {
		return nil
	}
	u.seen.Tokens = true
	all := u.tokensOf(final)
	if u.traits.CountsLastRequest { // the earlier ones lay between the context before and the context now
		all.InputTokens += u.rounds * (min(cmp.Or(u.usedBefore, all.InputTokens), all.InputTokens) + all.InputTokens) / 2
		all.OutputTokens += u.rounds * all.OutputTokens
	}
	correction := tokens{all.InputTokens - u.sent.InputTokens, all.OutputTokens - u.sent.OutputTokens}
	if correction != (tokens{}) && u.priced {
		return u.spend(correction, new(0.0))
	}
	return u.spend(correction, nil)
}

// tokensOf counts cached input as input. Only the total shows whether a program has done that already.
func (u *usage) tokensOf(final *sdk.Usage) tokens {
	count := func(part *int64) int { return int(*cmp.Or(part, new(int64))) }
	all := tokens{int(final.InputTokens), int(final.OutputTokens)}
	if final.TotalTokens != final.InputTokens+final.OutputTokens {
		all.InputTokens += count(final.CachedReadTokens) + count(final.CachedWriteTokens)
	}
	if u.traits.ThoughtsApart {
		all.OutputTokens += count(final.ThoughtTokens)
	}
	return all
}

func (s *session) Capabilities() api.Capabilities {
	s.usage.mu.Lock()
	defer s.usage.mu.Unlock()
	can, seen := s.can, s.usage.seen
	can.Cost, can.Tokens, can.Context = can.Cost || seen.Cost, can.Tokens || seen.Tokens, can.Context || seen.Context
	return can
}
