package client

import (
	"context"
	"net/url"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
)

// FileRoots lists where an agent's files are.
func (c *Client) FileRoots(ctx context.Context, id string) (api.FileRoots, error) {
	return get[api.FileRoots](ctx, c, agentPath(id)+"/files/roots", nil)
}

// Folder lists what one of an agent's folders holds. An empty root is the first, and an empty path the root's own folder.
func (c *Client) Folder(ctx context.Context, id, root, path string) (api.Folder, error) {
	return get[api.Folder](ctx, c, agentPath(id)+"/files/folder", url.Values{"root": {root}, "path": {path}})
}

// FindFiles finds an agent's files by a fuzzy name.
func (c *Client) FindFiles(ctx context.Context, id, query string) (api.FileNames, error) {
	return get[api.FileNames](ctx, c, agentPath(id)+"/files/names", url.Values{"query": {query}})
}

// SearchFiles finds text in an agent's files.
func (c *Client) SearchFiles(ctx context.Context, id string, search api.FileSearch) (api.FileMatches, error) {
	return get[api.FileMatches](ctx, c, agentPath(id)+"/files/search", url.Values{
		"text": {search.Text}, "include": {search.Include}, "regex": {strconv.FormatBool(search.Regex)},
		"matchCase": {strconv.FormatBool(search.MatchCase)}, "wholeWord": {strconv.FormatBool(search.WholeWord)},
	})
}

// ReadFile returns a file's text, or why it has none.
func (c *Client) ReadFile(ctx context.Context, id, root, path string) (api.File, error) {
	return get[api.File](ctx, c, agentPath(id)+"/files/content", url.Values{"root": {root}, "path": {path}})
}

// SaveFile saves or creates a file, unless it has changed since it was read.
func (c *Client) SaveFile(ctx context.Context, id string, file api.SaveFile) (api.SavedFile, error) {
	return post[api.SavedFile](ctx, c, agentPath(id)+"/files/content", file)
}

// RenameFile moves a file, a link or a folder, as an operation.
func (c *Client) RenameFile(ctx context.Context, id string, request api.RenameFile) (api.AgentOperation, error) {
	return post[api.AgentOperation](ctx, c, agentPath(id)+"/files/rename", request)
}

// DeleteFile removes a file, a link or a folder, as an operation.
func (c *Client) DeleteFile(ctx context.Context, id string, request api.DeleteFile) (api.AgentOperation, error) {
	return post[api.AgentOperation](ctx, c, agentPath(id)+"/files/delete", request)
}

// OpenInIDE opens an agent's checkout in an IDE, on the daemon's machine.
func (c *Client) OpenInIDE(ctx context.Context, id string, request api.OpenInIDE) (api.OpenedInIDE, error) {
	return post[api.OpenedInIDE](ctx, c, agentPath(id)+"/ide", request)
}
