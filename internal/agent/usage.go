package agent

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/budget"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/store"
)

// meter is what one turn has spent.
type meter struct {
	spent api.Usage
	// sawTokens is set once the harness has reported any.
	sawTokens bool
	// estimated is what was counted as unpriced, and is taken back if a report comes to cover it.
	estimated api.Usage
	// corrected is set once a cost has replaced the estimate that paused the turn.
	corrected bool
	// workingSince is when the time that is not yet counted began. It is zero while the turn does not work.
	workingSince time.Time
}

func (m meter) sawUsage() bool { return m.sawTokens || m.spent.CostUSD != nil }

// estimate counts usage as unpriced for now. It is stored at once, so that other agents and a later daemon see it.
func (m *meter) estimate(usage api.Usage) api.Usage {
	m.estimated = m.estimated.Plus(usage)
	return usage
}

// withdraw returns what takes back the estimate of time and, with tokens set, that of tokens too.
func (m *meter) withdraw(tokens bool) api.Usage {
	back := api.Usage{UnpricedSeconds: -m.estimated.UnpricedSeconds}
	if tokens {
		back.UnpricedTokens = -m.estimated.UnpricedTokens
	}
	return m.estimate(back)
}

// charge counts usage for the agent, its turn and the day.
func (r *runner) charge(usage api.Usage) {
	if r.turn != nil {
		r.turn.meter.spent = r.turn.meter.spent.Plus(usage)
	}
	r.chargeAside(usage)
}

// chargeAside is charge for what is no part of a turn.
func (r *runner) chargeAside(usage api.Usage) {
	if usage == (api.Usage{}) {
		return
	}
	r.agent.Usage = r.agent.Usage.Plus(usage)
	now := time.Now()
	r.write(func(tx *store.Tx) error { return tx.AddUsage(r.id, now, usage) })
}

// countTurn pauses a turn that no budget has room for, and otherwise counts it.
func (r *runner) countTurn() error {
	r.m.counting.Lock() // so that turns which start together cannot all take the day's last
	defer r.m.counting.Unlock()
	t := r.turn
	if over := r.overBudget(t.prompt.isNew); over != nil {
		t.cancel(over)
		return over
	}
	if !t.prompt.isNew {
		return nil
	}
	r.charge(api.Usage{Turns: 1})
	return r.save()
}

func (r *runner) recordUsage(report harness.Usage) {
	usage := api.Usage{CostUSD: report.CostUSD, InputTokens: report.InputTokens, OutputTokens: report.OutputTokens}
	t, tokens := r.turn, report.InputTokens+report.OutputTokens
	if t == nil {
		r.charge(usage)
		return
	}
	m, priced := &t.meter, report.CostUSD != nil
	m.sawTokens, m.corrected = m.sawTokens || tokens != 0, m.corrected || (priced && t.pausing != nil)
	usage = usage.Plus(api.Usage{Seconds: m.lap()}).Plus(m.withdraw(priced))
	switch {
	case priced:
	case t.gated: // each report is one whole request
		usage.UnpricedTokens += tokens
		r.explainUnpriced(true)
	default:
		usage = usage.Plus(m.estimate(api.Usage{UnpricedTokens: tokens}))
	}
	r.charge(usage)
	if !t.gated { // otherwise its reply is paid for, so its tools may run
		r.checkBudget()
	}
}

// lap returns the seconds worked since the last lap.
func (m *meter) lap() float64 {
	if m.workingSince.IsZero() {
		return 0
	}
	since := m.workingSince
	m.workingSince = time.Now()
	return m.workingSince.Sub(since).Seconds()
}

// pending is the time that the running turn has worked since its last lap.
func (r *runner) pending() (usage api.Usage) {
	if r.turn == nil {
		return usage
	}
	m := r.turn.meter // a copy, so this is no lap
	usage.Seconds = m.lap()
	if can := r.agent.Capabilities; !m.sawUsage() && can != nil && !can.Tokens {
		usage.UnpricedSeconds = usage.Seconds
	}
	return usage
}

func (r *runner) chargeTime() {
	worked, m := r.pending(), &r.turn.meter
	m.lap()
	m.estimate(api.Usage{UnpricedSeconds: worked.UnpricedSeconds})
	r.charge(worked)
}

// setWorking starts or stops the turn's clock.
func (r *runner) setWorking(working bool) {
	switch m := &r.turn.meter; {
	case working && m.workingSince.IsZero():
		m.workingSince = time.Now()
	case !working:
		r.chargeTime()
		m.workingSince = time.Time{}
	}
}

// closeMeter counts the rest of the turn, and returns its figures.
func (r *runner) closeMeter(done bool) (result api.Result) {
	r.setWorking(false)
	m := &r.turn.meter
	if !done && !r.transcript.answered { // it is counted when it is sent again
		r.charge(api.Usage{Turns: -m.spent.Turns})
	}
	switch {
	case m.corrected || (done && m.spent.CostUSD != nil): // the tokens after its last cost only correct their count
		r.charge(m.withdraw(true))
	case m.spent.CostUSD == nil && m.estimated != (api.Usage{}):
		r.explainUnpriced(m.sawTokens)
	}
	if result.CostUSD = m.spent.CostUSD; m.sawTokens {
		result.InputTokens, result.OutputTokens = new(m.spent.InputTokens), new(m.spent.OutputTokens)
	}
	return result
}

// explainUnpriced says, once, what a budget in dollars means for a harness that reports no cost.
func (r *runner) explainUnpriced(tokens bool) {
	current := r.m.lastGoodSettings()
	if r.explainedUnpriced {
		return
	}
	inDollars := func(p purse) bool { return p.Budget.USD > 0 }
	if current.DailyBudget.USD == 0 && !slices.ContainsFunc(r.purses(api.Usage{}, current.Unpriced), inDollars) {
		return
	}
	r.explainedUnpriced = true
	r.transcript.notice(api.LevelWarning, fmt.Sprintf(
		"This harness or model reports no cost. For its budget in dollars, %s. The unpriced setting changes that.", budget.Rate(current.Unpriced, tokens)))
}

// accounts returns the budgets over the agent and the day's, with all that has been spent of them.
func (r *runner) accounts() (own []purse, daily budget.Account) {
	current, pending := r.m.lastGoodSettings(), r.pending()
	own = r.purses(pending, current.Unpriced)
	told := r.m.day.Load()
	daily = budget.Account{Budget: told.budgetOr(current.DailyBudget), Rates: current.Unpriced}
	if daily.Budget == (api.Budget{}) {
		return own, daily
	}
	today, err := store.Get(r.background, r.m.opts.Store, func(tx *store.Tx) (api.Day, error) { return tx.Day(time.Now()) })
	if err != nil {
		slog.Error("cannot read the day's usage", "error", err)
	}
	daily.Usage = told.everywhere(today).Plus(pending).Plus(r.agent.Usage.Minus(r.saved.Usage))
	return own, daily
}

// overBudget returns the pause that a budget calls for, or nil.
func (r *runner) overBudget(newTurn bool) *pause {
	if r.agent.Terminal { // what it spends is not known, and pausing it would end its program
		return nil
	}
	own, daily := r.accounts()
	for _, p := range own {
		if spent := p.Spent(newTurn); spent != "" {
			return r.pauseFor(p, spent)
		}
	}
	if spent := daily.Spent(newTurn); spent != "" {
		return &pause{reason: api.PauseDailyBudget, why: api.Errorf(api.CodeOverBudget,
			"Agents have used today's budget of %s. This one's conversation, files and queue are kept. Raise the daily budget, or continue tomorrow.", spent)}
	}
	return nil
}

// checkBudget pauses the running turn at its budget, and takes that back if the budget is raised in time.
func (r *runner) checkBudget() {
	t := r.turn
	if t == nil || t.pausing == pausedByUser || r.agent.Moving != nil || t.ctx.Err() != nil {
		return
	}
	switch over := r.overBudget(false); {
	case over == nil:
		t.pausing, t.pauseDue = nil, nil
	case t.pausing == nil:
		r.pauseTurn(over)
	}
}

func (r *runner) recordCompaction() {
	r.agent.Context.Compactions++
	level, text := api.LevelInfo, "The conversation was summarised to make room in the model's context."
	if count := r.agent.Context.Compactions; count > 1 {
		level = api.LevelWarning
		text += fmt.Sprintf(" That makes %d times, and each loses detail. Consider splitting what is left between new agents.", count)
	}
	r.transcript.notice(level, text)
}
