package kube

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
)

// PutSecrets replaces the Secret of a pod that is awake. Its next container gets it.
func (d *Driver) PutSecrets(ctx context.Context) error {
	secret, err := d.secretNow(ctx, false)
	if err != nil {
		return err
	}
	return d.place.apply(ctx, secret)
}

// secretNow keeps the cluster's value of each variable that has none on this machine just now, since a pod that is killed
// starts again with it. A new pod would lack one that cannot be read, so only that fails for it.
func (d *Driver) secretNow(ctx context.Context, forNewPod bool) (object, error) {
	if d.opts.Secrets == nil {
		return d.secret(nil), nil
	}
	values, unread := d.opts.Secrets()
	if !slices.Contains(slices.Collect(maps.Values(values)), "") {
		return d.secret(values), nil
	}
	// Not through read, which would quote the values in an error.
	printed, _, err := d.place.run(ctx, nil, "get", "secret/"+d.name, "--ignore-not-found", "--output=json")
	if err != nil {
		return nil, err
	}
	var held struct{ Data map[string][]byte }
	_ = json.Unmarshal(printed, &held) // nothing is printed if there is none
	whole := map[string]string{}
	for variable, value := range values {
		if value == "" {
			value = string(held.Data[variable])
		}
		if value != "" {
			whole[variable] = value
		}
	}
	if forNewPod && unread != nil && len(whole) < len(values) {
		return nil, unread
	}
	return d.secret(whole), nil
}
