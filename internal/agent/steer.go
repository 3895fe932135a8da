package agent

import (
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/lexical"
)

// steering is a turn's side of the messages that are to join it. Each stays in the
// queue until the harness has taken it, so one that comes too late starts the next turn.
type steering struct {
	// hurried are the IDs that were sent to the front, which keep their order there.
	hurried []string
	// offered holds what the conversation will show of each message that the harness has.
	offered map[string]offer
}

type offer struct{ text, warning string }

func (s steering) has(id string) bool {
	_, offered := s.offered[id]
	return offered
}

// hurry moves a queued message to the front, and marks it for the running turn if that can be steered.
func (r *runner) hurry(i int) {
	t, message := r.turn, &r.agent.Queue[i]
	if t == nil {
		r.moveQueued(i, 0)
		return
	}
	can := r.agent.Capabilities
	message.Steering = can == nil || can.Steer
	ahead := 0
	for ahead < i && slices.Contains(t.steering.hurried, r.agent.Queue[ahead].ID) {
		ahead++
	}
	t.steering.hurried = append(t.steering.hurried, message.ID)
	r.moveQueued(i, ahead)
}

// offerSteering hands the marked messages to the harness, in order. One that is just
// starting its prompt declines, so this is tried again whenever it is heard from.
func (r *runner) offerSteering() {
	t := r.turn
	if t == nil || t.session == nil || t.ctx.Err() != nil {
		return
	}
	for i, queued := range r.agent.Queue {
		if !queued.Steering || t.steering.has(queued.ID) {
			continue
		}
		can := t.session.Capabilities()
		if !can.Steer {
			r.forgetSteering()
			return
		}
		text, err := r.queuedText(i)
		images, warning := r.m.images(r.id, queued.Attachments, can)
		if err != nil || !t.session.Steer(withOwnPaths(r.agent, harness.Message{ID: queued.ID, Text: text, Typed: text, Images: images})) {
			return
		}
		if t.steering.offered == nil {
			t.steering.offered = map[string]offer{}
		}
		t.steering.offered[queued.ID] = offer{text, warning}
	}
}

// takeOffer returns an offered message and its place in the queue, and counts it as offered no longer.
func (r *runner) takeOffer(id string) (taken offer, i int, ok bool) {
	i, err := r.findQueued(id)
	if err != nil || r.turn == nil || !r.turn.steering.has(id) {
		return taken, i, false
	}
	taken = r.turn.steering.offered[id]
	delete(r.turn.steering.offered, id)
	return taken, i, true
}

// steered moves a message that the harness has taken from the queue into the conversation.
func (r *runner) steered(id string) {
	taken, i, ok := r.takeOffer(id)
	if !ok {
		return
	}
	r.transcript.add(api.Item{Kind: api.ItemPrompt, Text: taken.text, Attachments: r.agent.Queue[i].Attachments, Steered: true})
	r.transcript.warn(taken.warning)
	r.dequeue(i)
	r.turn.repeats, r.agent.Stall = repeats{}, nil
}

// declined leaves a message first in the queue. One that a hook blocked would be blocked again, so a notice keeps its text instead.
func (r *runner) declined(news harness.Declined) {
	switch taken, i, ok := r.takeOffer(news.ID); {
	case !ok:
	case news.Blocked == "":
		r.agent.Queue[i].Steering = false
	default:
		r.transcript.warn("Your message was not passed to the agent. " + news.Blocked + "\n" + lexical.Quoted(taken.text))
		r.dequeue(i)
	}
}

// forgetSteering leaves the messages that were not taken as ordinary ones, first in the queue.
func (r *runner) forgetSteering() {
	for i := range r.agent.Queue {
		r.agent.Queue[i].Steering = false
	}
}
