package git

import "context"

// HooksDir returns the folder that git takes this checkout's hooks from, under the user's own settings.
func (r *Repo) HooksDir(ctx context.Context) (string, error) {
	return r.Command("rev-parse", "--path-format=absolute", "--git-path", "hooks").AsUser().Line(ctx)
}
