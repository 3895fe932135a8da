package client

import (
	"context"
	"io"
	"net/url"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
)

// Search returns a page of the titles and items that hold every word of a text.
func (c *Client) Search(ctx context.Context, search api.HistorySearch) (api.HistoryMatches, error) {
	query := url.Values{"text": {search.Text}, "agent": {search.Agent}, "before": {search.Before}}
	if search.Limit > 0 {
		query.Set("limit", strconv.Itoa(search.Limit))
	}
	return get[api.HistoryMatches](ctx, c, "/v1/search", query)
}

// Export writes an agent's conversation as Markdown.
func (c *Client) Export(ctx context.Context, id string, to io.Writer) error {
	return c.download(ctx, agentPath(id)+"/export", nil, to)
}
