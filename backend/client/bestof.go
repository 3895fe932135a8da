package client

import (
	"context"
	"io"
	"net/url"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
)

// EstimateBestOf says what a best-of-N would cost, and whether its candidates can start.
func (c *Client) EstimateBestOf(ctx context.Context, request api.EstimateBestOf) (api.BestOfEstimate, error) {
	return post[api.BestOfEstimate](ctx, c, "/v1/best-of/estimate", request)
}

// StartBestOf gives one task to several agents, all or none.
func (c *Client) StartBestOf(ctx context.Context, request api.StartBestOf) (api.BestOf, error) {
	return post[api.BestOf](ctx, c, "/v1/best-of", request)
}

// BestOf lists the candidates for an agent's task.
func (c *Client) BestOf(ctx context.Context, id string) (api.BestOf, error) {
	return get[api.BestOf](ctx, c, agentPath(id)+"/best-of", nil)
}

// CompareCandidates lists the files that differ from one candidate to another.
func (c *Client) CompareCandidates(ctx context.Context, from, to string) (api.Changes, error) {
	return get[api.Changes](ctx, c, agentPath(from)+"/comparison", url.Values{"to": {to}})
}

// ComparisonPatch is Patch for a range of CompareCandidates. With fromParent, it is PatchFromParent.
func (c *Client) ComparisonPatch(ctx context.Context, id string, of api.Range, fromParent bool, to io.Writer, paths ...string) error {
	query := patchQuery(of, paths)
	query.Set("fromParent", strconv.FormatBool(fromParent))
	return c.download(ctx, agentPath(id)+"/comparison/patch", query, to)
}

// Pick keeps a candidate and discards the others, in one operation.
func (c *Client) Pick(ctx context.Context, id string) (api.AgentOperation, error) {
	return post[api.AgentOperation](ctx, c, agentPath(id)+"/pick", nil)
}
