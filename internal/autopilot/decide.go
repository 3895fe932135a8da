package autopilot

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/budget"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/pullrequest"
)

const (
	// maxCarryOns bounds how often a round that was cut short is taken up again.
	maxCarryOns = 5
	// bringAgainPolls is how long a forge gets to notice a merge, before it is tried again.
	bringAgainPolls = 10
)

type action string

const (
	doWait    action = "wait"
	doCarryOn action = "carry on"
	doTakeIn  action = "take in"
	doOpen    action = "open"
	doBring   action = "bring"
	doPush    action = "push"
	doReply   action = "reply"
	doRound   action = "round"
	doReady   action = "ready"
	doStop    action = "stop"
	// doHalt is doStop in the middle of a round.
	doHalt action = "halt"
)

// decision is the next thing to do.
type decision struct {
	action action
	detail string
	// why is set for a stop that the user did not bring about.
	why *api.Error
	// again is when to look again, even if nothing changes.
	again time.Duration
	// root and from say what to bring.
	root root
	from string
}

// situation is all that a decision rests on.
type situation struct {
	agent api.Agent
	rec   record
	rates api.Unpriced
	poll  time.Duration
	now   time.Time
	// roots are those that have a pull request. They are read only if decideForAgent has nothing to say.
	roots []root
	// conflicts are the agent's files that hold some.
	conflicts []string
}

// root is a reading of one pull request, beside the agent's own branch.
type root struct {
	path string
	pr   api.PullRequest
	head string
	// lacks is set if the pull request has commits that head does not.
	lacks bool
	// rewritten is set if those have replaced some of the agent's.
	rewritten bool
	// writers says who has write access, of those whose comments could matter.
	writers map[string]bool
}

func (r root) name() string { return fmt.Sprintf("%s#%d", r.pr.Repository.Name, r.pr.Number) }

func (s situation) progressOf(r root) progress { return s.rec.Pulls[keyOf(r.pr)] }

func (s situation) open() []root {
	return slices.DeleteFunc(slices.Clone(s.roots), func(r root) bool { return r.pr.State != api.PullRequestOpen })
}

func wait(format string, args ...any) decision {
	return decision{action: doWait, detail: fmt.Sprintf(format, args...)}
}

func giveUp(why *api.Error) decision { return decision{action: doStop, detail: why.Message, why: why} }

const stoppedWithAgent = "The agent was stopped."

// decideForAgent says what the agent's own state calls for, if anything.
func decideForAgent(s situation) (d decision, decided bool) {
	a, round := s.agent, s.rec.Round
	busy, ended := a.InTurn() || a.Status.Busy() || a.Overseeing, a.Turns > s.rec.Turn
	mayCarryOn := round != nil && a.Turns-round.Turn < maxCarryOns
	switch {
	case a.Archived, a.Discarded != nil:
		d = decision{action: doStop, detail: "The agent was put away."}
	case a.Promotion != nil:
		d = decision{action: doStop, detail: "The agent was promoted, and autopilot never commits in your main checkout."}
	case a.Pause != nil && a.Status == api.StatusNeedsYou:
		d = giveUp(cmp.Or(a.Error, api.Errorf(api.CodeOverBudget, "The agent is paused at its budget.")))
	case round != nil && a.InTurn() && s.overBudget(false) != nil:
		d = giveUp(s.overBudget(false))
		d.action = doHalt
	case a.Status == api.StatusNeedsYou:
		d = wait("The agent needs you.")
	case a.Pause != nil && a.Status == api.StatusFailed && mayCarryOn: // at its provider's limit
		d = decision{action: doCarryOn}
	case a.Pause != nil && a.Status == api.StatusStopped:
		d = wait("The agent is paused.")
	case busy && round != nil:
		d = wait("The agent is working on %s.", round.Summary)
	case busy:
		d = wait("Waiting for the agent to finish its turn.")
	case ended && a.Status == api.StatusInterrupted && mayCarryOn:
		d = decision{action: doCarryOn}
	case ended && a.Status == api.StatusStopped:
		d = decision{action: doStop, detail: stoppedWithAgent}
	case ended && a.Status != api.StatusDone:
		why := *cmp.Or(a.Error, api.Errorf(api.CodeHarnessFailed, ""))
		why.Message = "The agent did not finish its turn, so nothing was pushed. " + why.Message
		d = giveUp(&why)
	default:
		return d, false
	}
	return d, true
}

// decide says what to do for an agent that is at rest.
func decide(s situation) decision {
	open := s.open()
	switch {
	case len(open) == 0 && s.rec.Opening:
		return decision{action: doOpen, detail: "Opening the pull request."}
	case len(open) == 0:
		return decideEnd(s.roots)
	case s.rec.Round != nil && len(s.conflicts) > 0:
		return giveUp(errConflicts(s.conflicts))
	case s.rec.Round != nil || s.agent.Turns > s.rec.Turn:
		return decision{action: doTakeIn}
	case len(s.conflicts) > 0:
		return s.round()
	}
	for _, next := range []func(situation, root) (decision, bool){decideBranch, decideReplies, decideBase, decideEvents, decideStuck} {
		for _, r := range open {
			if d, decided := next(s, r); decided {
				return d
			}
		}
	}
	return decideRest(s, open)
}

func decideEnd(roots []root) decision {
	if i := slices.IndexFunc(roots, func(r root) bool { return r.pr.State == api.PullRequestClosed }); i >= 0 {
		return giveUp(api.Errorf(api.CodeRefused, "%s was closed without being merged.", roots[i].name()))
	}
	if len(roots) == 0 {
		return giveUp(api.Errorf(api.CodeRefused, "The agent has no pull request. Open one, and start autopilot again."))
	}
	return decision{action: doStop, detail: "Merged."}
}

// decideBranch brings the agent's branch and the pull request's to the same commit.
func decideBranch(s situation, r root) (decision, bool) {
	p := s.progressOf(r)
	switch ahead := r.head != r.pr.HeadCommit; {
	case r.pr.HeadDeleted:
		return giveUp(api.Errorf(api.CodeBranchDeleted, "The branch of %s was deleted. Push it again, and start autopilot again.", r.name())), true
	case r.rewritten, !r.lacks && ahead && p.Shown == r.head:
		return giveUp(api.Errorf(api.CodePushRejected, "Someone took the agent's commits off the branch of %s. Start autopilot again to put them back.", r.name())), true
	case r.lacks:
		return s.bring(r, pullrequest.FromHead, "Merging the commits that others pushed to "+r.pr.Head+"."), true
	case slices.ContainsFunc(s.open(), func(other root) bool { return other.lacks }): // a push covers every root
		return decision{}, false
	case s.rec.Commit || (ahead && p.Pushed != r.head):
		return decision{action: doPush, detail: "Pushing."}, true
	}
	return decision{}, false
}

func decideReplies(s situation, _ root) (decision, bool) {
	return decision{action: doReply, detail: "Replying."}, len(s.rec.Replies) > 0
}

// lags is set in the moment after a push, when all that the forge says is about the commit before.
func (r root) lags() bool { return r.head != r.pr.HeadCommit }

func decideBase(s situation, r root) (decision, bool) {
	if r.lags() || (r.pr.Mergeable != api.MergeConflict && r.pr.Mergeable != api.MergeBehind) {
		return decision{}, false
	}
	if limit := s.limit(); limit != nil && r.pr.Mergeable == api.MergeConflict { // or markers would be left with nobody to resolve them
		return giveUp(limit), s.bringAgainIn(r, pullrequest.FromBase) <= 0
	}
	d := s.bring(r, pullrequest.FromBase, "Merging "+r.pr.Base+".")
	return d, d.action == doBring
}

func decideEvents(s situation, r root) (decision, bool) {
	if r.lags() || newsOf(r, s.progressOf(r)).isEmpty() {
		return decision{}, false
	}
	return s.round(), true
}

// decideStuck finds a failure that a round has been spent on, with no commit to show for it.
func decideStuck(_ situation, r root) (decision, bool) {
	failed := checksIn(r.pr, api.CIFailed)
	if r.lags() || len(failed) == 0 {
		return decision{}, false
	}
	return giveUp(api.Errorf(api.CodeRefused, "The agent changed nothing in %s, where %s still fails. Its last message may say why.", r.name(), nameChecks(failed))), true
}

func bringKey(r root, from string) string {
	return fmt.Sprint(from, " ", r.head, " ", r.pr.HeadCommit, " ", r.pr.BaseCommit)
}

func (s situation) bringAgainIn(r root, from string) time.Duration {
	if p := s.progressOf(r); p.Brought == bringKey(r, from) {
		return p.BroughtAt.Add(bringAgainPolls * s.poll).Sub(s.now)
	}
	return 0
}

// bring waits instead, if that very merge has just brought nothing.
func (s situation) bring(r root, from, detail string) decision {
	if left := s.bringAgainIn(r, from); left > 0 {
		d := wait("Waiting for the forge to catch up with %s.", r.name())
		d.again = left
		return d
	}
	return decision{action: doBring, detail: detail, root: r, from: from}
}

func (s situation) round() decision {
	if limit := s.limit(); limit != nil {
		return giveUp(limit)
	}
	return decision{action: doRound}
}

// limit says why there can be no further round, if there cannot.
func (s situation) limit() *api.Error {
	if most := s.agent.Autopilot.MaxRounds; s.rec.Rounds >= most {
		return api.Errorf(api.CodeOverBudget, "Autopilot has used its limit of %s, and there is more to do. Start it again to give it more.", lexical.Count(most, "round"))
	}
	return s.overBudget(true)
}

func (s situation) overBudget(newRound bool) *api.Error {
	account := budget.Account{Budget: s.agent.Autopilot.Budget, Usage: s.rec.spent(s.agent), Rates: s.rates}
	if spent := account.Spent(newRound); spent != "" {
		return api.Errorf(api.CodeOverBudget, "Autopilot has used its budget of %s, and there is more to do. Start it again to give it more.", spent)
	}
	return nil
}
