package mirror

import (
	"bytes"
	"context"
	"encoding/json"
	"net/url"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/store"
)

// rootNames pairs the user's roots with the folders that stand for them on a site.
type rootNames struct{ here, there []string }

func rootsOf(a api.Agent) (roots []string) {
	for _, c := range a.Checkouts {
		roots = append(roots, c.Root)
	}
	return roots
}

func (n rootNames) inward(root string) string  { return rename(root, n.there, n.here) }
func (n rootNames) outward(root string) string { return rename(root, n.here, n.there) }

func rename(root string, from, to []string) string {
	if i := slices.Index(from, root); i >= 0 && i < len(to) {
		return to[i]
	}
	return root
}

// Roots returns the folder that a remote agent's own daemon has for each of its roots.
func (m *Mirror) Roots(ctx context.Context, a api.Agent) ([]string, error) {
	read := func() (*view, error) {
		return store.Get(ctx, m.opts.Store, func(tx *store.Tx) (*view, error) { return readView(ctx, tx, a) })
	}
	v, err := read()
	if v == nil && err == nil { // it has only just arrived
		if err = m.CatchUp(ctx, host.SiteOf(a)); err == nil {
			v, err = read()
		}
	}
	if err != nil {
		return nil, err
	}
	if v == nil {
		return nil, api.Errorf(api.CodeBusy, "%s has not taken the agent up yet. Try again once it has arrived.", a.Host)
	}
	return v.Roots, nil
}

// renameInQuery returns a path whose root parameters are renamed.
func renameInQuery(path string, rename func(string) string) (string, error) {
	address, err := url.Parse(path)
	if err != nil {
		return "", api.Errorf(api.CodeInvalid, "The request's address cannot be read: %v.", err)
	}
	query := address.Query()
	for i, root := range query["root"] {
		query["root"][i] = rename(root)
	}
	address.RawQuery = query.Encode()
	return address.RequestURI(), nil
}

// rewrite returns a JSON document in which each field, and each element of a field that is a list, is what change makes of it.
// Change sees a value before those inside it, and says whether to go into it.
func rewrite(doc []byte, change func(key string, value any) (changed any, inside bool)) ([]byte, error) {
	if len(bytes.TrimSpace(doc)) == 0 {
		return doc, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(doc))
	decoder.UseNumber()
	var top any
	if err := decoder.Decode(&top); err != nil {
		return nil, err
	}
	var visit func(key string, value any) any
	visit = func(key string, value any) any {
		if list, isList := value.([]any); isList {
			for i := range list {
				list[i] = visit(key, list[i])
			}
			return list
		}
		value, inside := change(key, value)
		if fields, isObject := value.(map[string]any); isObject && inside {
			for key := range fields {
				fields[key] = visit(key, fields[key])
			}
		}
		return value
	}
	return json.Marshal(visit("", top))
}

// renaming is the change for rewrite that renames roots.
func renaming(rename func(string) string) func(string, any) (any, bool) {
	return func(key string, value any) (any, bool) {
		if root, isText := value.(string); isText && (key == "root" || key == "roots") {
			return rename(root), false
		}
		return value, true
	}
}
