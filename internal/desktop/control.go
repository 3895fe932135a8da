package desktop

import (
	"cmp"
	"context"
	"image"

	"github.com/spinney-app/spinney/backend/api"
)

var errOff = api.Errorf(api.CodeRefused, "The agent's desktop is not running. Start it first.")

func sizeOf(request api.StartDesktop) (image.Point, error) {
	size := image.Pt(cmp.Or(request.Width, 1280), cmp.Or(request.Height, 800))
	if size.X < 320 || size.X > maxWidth || size.Y < 200 || size.Y > maxHeight {
		return size, api.Errorf(api.CodeInvalid, "A desktop cannot be %dx%d. Choose a size from 320x200 to %dx%d.", size.X, size.Y, maxWidth, maxHeight)
	}
	return size, nil
}

// Start starts an agent's display, unless it is running, and returns once it can be used.
func (s *Service) Start(ctx context.Context, a api.Agent, request api.StartDesktop) (api.Desktop, error) {
	size, err := sizeOf(request)
	if err != nil {
		return api.Desktop{}, err
	}
	found, lacking := findServers()
	if lacking != nil {
		return api.Desktop{}, lacking.refusal()
	}
	if a.Archived {
		return api.Desktop{}, api.Errorf(api.CodeRefused, "The agent is archived, so its desktop was not started. Unarchive it first.")
	}
	var place *seat
	err = s.opts.Agents.WhileIn(ctx, a.ID, a.Checkouts[0], func() (err error) {
		place, err = s.reserve(a.ID)
		return err
	})
	if err == nil {
		err = s.start(ctx, place, found, size)
	}
	if err != nil {
		return api.Desktop{}, err
	}
	return s.Describe(a.ID), nil
}

func (s *Service) start(ctx context.Context, place *seat, found servers, size image.Point) error {
	place.changing.Lock()
	defer place.changing.Unlock()
	number, err := s.admit(place)
	if err != nil || s.stateOf(place).display != nil {
		return err
	}
	// The window manager's menu starts programs, so outside a sandbox it would be a way out of the agent's.
	policy, err := s.opts.Agents.CommandPolicy(ctx, nil)
	if err != nil {
		return err
	}
	if policy != nil {
		policy.Readable = append(policy.Readable, place.shared())
	}
	d := newDisplay(s.opts.Tracker, place, number, size)
	if err := d.start(ctx, found, policy); err != nil {
		d.end()
		return err
	}
	s.change(place, func(now *state) { now.display, now.ended = d, nil })
	for _, server := range d.servers {
		s.watchers.Go(func() { s.mourn(place, d, server) })
	}
	return nil
}

// admit refuses a seat that is being cleared, and returns its number: a new one, if another X server has taken the old.
func (s *Service) admit(place *seat) (number int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return 0, api.Errorf(api.CodeUnavailable, "The daemon is stopping. Try again.")
	case s.seats[place.agentID] != place:
		return 0, api.Errorf(api.CodeBusy, "The agent has just been moved, archived or discarded. Try again.")
	case place.display != nil || isFree(place.number):
		return place.number, nil
	}
	if number, err = s.freeNumber(); err == nil {
		place.number = number
	}
	return number, err
}

// mourn waits for one of a display's servers to exit, and reports that unless it was asked to.
func (s *Service) mourn(place *seat, d *display, server program) {
	<-server.Exited()
	place.changing.Lock()
	if s.stateOf(place).display != d {
		place.changing.Unlock()
		return
	}
	s.endDisplay(place)
	why := server.failure("The desktop ended, because %s stopped (%s). Start it again to use it.")
	s.change(place, func(now *state) { now.display, now.ended = nil, why })
	place.changing.Unlock()
	s.tell(place.agentID, why.Message)
}

// Stop ends an agent's display, if it is running, and returns once any recording of it is saved.
func (s *Service) Stop(ctx context.Context, agentID string) api.Desktop {
	if place, before := s.look(agentID); place != nil {
		if s.stop(place); before.recording != nil {
			_, _ = before.recording.result(ctx) // a failure is told in the conversation
		}
	}
	return s.Describe(agentID)
}

// stop waits only for processes. Saving a recording needs the agent's runner, which may be waiting for this.
func (s *Service) stop(place *seat) {
	place.changing.Lock()
	defer place.changing.Unlock()
	if now := s.stateOf(place); now.display != nil || now.ended != nil {
		s.endDisplay(place)
		s.change(place, func(now *state) { now.display, now.ended = nil, nil })
	}
}

func (s *Service) endDisplay(place *seat) {
	now := s.stateOf(place)
	if now.recording != nil {
		now.recording.finish()
	}
	if now.display != nil {
		now.display.end()
	}
}
