package origin

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

const (
	maxTopics   = 100
	maxBranches = 500
)

// List returns what an agent could start from. A forge or a remote that cannot be read is the list's error, beside what is known without it.
func (s *Service) List(ctx context.Context, workspaceID, root string, kind api.OriginKind) (api.OriginList, error) {
	list := api.OriginList{Origins: []api.OriginChoice{}}
	sources, err := s.sources(ctx, workspaceID, root)
	switch {
	case err != nil && !api.HasCode(err, api.CodeRefused):
		return list, err
	case err != nil:
	case kind == api.OriginBranch:
		err = s.listBranches(ctx, sources[0], &list)
	default:
		err = s.listTopics(ctx, sources[0], kind, &list)
	}
	if err != nil {
		list.Error = api.AsError(err)
	}
	return list, ctx.Err()
}

func (s *Service) listTopics(ctx context.Context, from source, kind api.OriginKind, list *api.OriginList) error {
	client, err := s.connect(ctx, from)
	if err != nil {
		return err
	}
	topics, err := client.List(ctx, from.Base.Repository.Name, kind, maxTopics)
	for _, topic := range topics {
		list.Origins = append(list.Origins, api.OriginChoice{
			Origin: api.Origin{Kind: kind, Ref: strconv.Itoa(topic.Number), Root: from.root},
			Title:  topic.Title, Author: topic.Author, URL: topic.URL, Draft: topic.Draft, UpdatedAt: &topic.UpdatedAt,
		})
	}
	return err
}

// listBranches fetches nothing, so a branch whose last commit is not here has no author or time. Those are the newest, and come first.
func (s *Service) listBranches(ctx context.Context, from source, list *api.OriginList) (failure error) {
	tips := map[string]string{}
	for _, remote := range slices.Backward(from.remotes()) {
		found, err := s.opts.Pulls.Branches(ctx, from.repo, remote)
		if failure = cmp.Or(err, failure); err != nil || len(found) >= maxBranches { // what was last fetched stands in
			prefix := "refs/remotes/" + remote.Name + "/"
			fetched, err := from.repo.Refs(ctx, prefix)
			if delete(fetched, prefix+"HEAD"); err != nil {
				return err
			}
			for ref, commit := range fetched {
				tips[strings.TrimPrefix(ref, prefix)] = commit
			}
		}
		maps.Copy(tips, found)
	}
	known, err := knownCommits(ctx, from.repo)
	for name, commit := range tips {
		choice := known[commit]
		choice.Origin, choice.Title = api.Origin{Kind: api.OriginBranch, Ref: name, Root: from.root}, name
		list.Origins = append(list.Origins, choice)
	}
	unfetched := time.Now()
	slices.SortFunc(list.Origins, func(a, b api.OriginChoice) int {
		return cmp.Or(cmp.Or(b.UpdatedAt, &unfetched).Compare(*cmp.Or(a.UpdatedAt, &unfetched)), strings.Compare(a.Ref, b.Ref))
	})
	list.Origins = list.Origins[:min(len(list.Origins), maxBranches)]
	return cmp.Or(failure, err)
}

// knownCommits has the author and the time of each commit that a branch here is at.
func knownCommits(ctx context.Context, repo *git.Repo) (map[string]api.OriginChoice, error) {
	listed, err := repo.Command("for-each-ref", "--format=%(objectname) %(committerdate:unix) %(authorname)", git.BranchPrefix, "refs/remotes/").Line(ctx)
	known := map[string]api.OriginChoice{}
	for line := range strings.SplitSeq(listed, "\n") {
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 {
			if seconds, err := strconv.ParseInt(fields[1], 10, 36); err == nil {
				known[fields[0]] = api.OriginChoice{Author: fields[2], UpdatedAt: new(time.Unix(seconds, 0).UTC())}
			}
		}
	}
	return known, err
}
