package scriptedagent

// steer keeps a message for the running turn. The caller holds mu.
func (a *agent) steer(req request) object {
	if !a.steerable {
		return object{"outcome": "promptRequired", "reason": "noRunningTurn"}
	}
	a.steering = append(a.steering, req)
	return object{"outcome": "injected"}
}

// takeSteering plays the messages that have come since the last step. After the last step, no more are let in.
func (t *turn) takeSteering(last bool) error {
	for t.ctx.Err() == nil {
		t.mu.Lock()
		messages := t.steering
		t.steering, t.steerable = nil, !last || len(messages) > 0
		t.mu.Unlock()
		if len(messages) == 0 {
			break
		}
		for _, message := range messages {
			text, _, images := message.parts()
			t.images = append(t.images, images...)
			script, _ := t.parseAll(text)
			if err := t.remember(func(m *memory) { m.Prompts = append(m.Prompts, text) }); err != nil {
				return err
			}
			if err := t.perform(append([]func() error{func() error { return t.say("Steered with: " + text) }}, script...)); err != nil {
				return err
			}
		}
	}
	return nil
}
