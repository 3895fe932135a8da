package client

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

func landingPath(id string) string { return "/v1/landings/" + segment(id) }

// Land puts agents in the landing queue, and returns their landings without waiting for them.
func (c *Client) Land(ctx context.Context, request api.Land) (api.LandingList, error) {
	return post[api.LandingList](ctx, c, "/v1/landings", request)
}

// Landings lists the queue, and the latest landings that have left it.
func (c *Client) Landings(ctx context.Context) (api.LandingList, error) {
	return get[api.LandingList](ctx, c, "/v1/landings", nil)
}

// Landing returns a landing by its ID, or an agent's latest by the agent's.
func (c *Client) Landing(ctx context.Context, id string) (api.Landing, error) {
	return get[api.Landing](ctx, c, landingPath(id), nil)
}

// CancelLanding takes a landing out of the queue, and returns once its checks have stopped.
func (c *Client) CancelLanding(ctx context.Context, id string) (api.Landing, error) {
	return post[api.Landing](ctx, c, landingPath(id)+"/cancel", nil)
}

// DismissLanding takes the mark of a landing that has ended off its agent.
func (c *Client) DismissLanding(ctx context.Context, id string) (api.Landing, error) {
	return post[api.Landing](ctx, c, landingPath(id)+"/dismiss", nil)
}

// WaitForLanding follows a landing until it leaves the queue, and returns it as last seen, also with an error.
// The cursor is that of the list that held it. each, if set, sees it whenever the queue has changed.
func (c *Client) WaitForLanding(ctx context.Context, landing api.Landing, cursor int64, each func(api.Landing)) (api.Landing, error) {
	if !landing.State.Pending() {
		return landing, nil
	}
	for event, err := range c.Events(ctx, EventQuery{After: cursor, Agent: landing.Agent, Follow: true}) {
		if err != nil {
			return landing, err
		}
		if event.Kind != api.EventLandingUpdated {
			continue
		}
		now, err := c.Landing(ctx, landing.ID)
		if api.HasCode(err, api.CodeUnavailable) && c.reconnect(ctx) == nil {
			now, err = c.Landing(ctx, landing.ID)
		}
		if err != nil {
			return landing, err
		}
		if landing = now; each != nil {
			each(landing)
		}
		if !landing.State.Pending() {
			break
		}
	}
	return landing, nil
}
