package git

import (
	"context"
	"slices"
	"strings"
)

// CheckIgnore returns, sorted, those of the paths that the checkout's rules ignore. The options go to "git check-ignore".
func (r *Repo) CheckIgnore(ctx context.Context, paths []string, options ...string) ([]string, error) {
	// It refuses literal pathspecs, but takes no magic from a name that starts with "./".
	questions := make([]string, len(paths))
	for i, path := range paths {
		questions[i] = "./" + path
	}
	args := append([]string{"check-ignore", "-z", "--stdin"}, options...)
	ignored, err := r.Command(args...).Env("GIT_LITERAL_PATHSPECS=0").StdinRecords(questions).Records(ctx)
	if ExitedWith(err, 1) {
		return nil, nil
	}
	for i, path := range ignored {
		ignored[i] = strings.TrimPrefix(path, "./")
	}
	slices.Sort(ignored)
	return ignored, err
}
