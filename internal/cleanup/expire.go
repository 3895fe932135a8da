package cleanup

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
)

// agentRef is one of refs/spinney/agents/AGENT/CHECKOUT/KIND/NAME/...
type agentRef struct {
	full, commit         string
	checkout, kind, name string
	made                 time.Time
}

// expireSnapshots drops the checkpoints and operations that are past their retention.
func (s *sweep) expireSnapshots(ctx context.Context) error {
	agents, err := s.allAgents(ctx)
	if err != nil {
		return err
	}
	before := time.Now().Add(-s.limits.SnapshotRetention())
	trusted, byID, roots := map[string]bool{}, map[string]api.Agent{}, map[string]bool{}
	for _, agent := range agents {
		if _, asked := trusted[agent.Workspace]; !asked {
			trusted[agent.Workspace] = s.requireTrust(ctx, agent) == nil
		}
		byID[agent.ID] = agent
		for _, checkout := range agent.Checkouts {
			if trusted[agent.Workspace] && !checkout.NotIsolated && (agent.Host == api.HostLocal || checkout.Copy != "") && agent.CreatedAt.Before(before) {
				roots[checkout.Root] = true
			}
		}
	}
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		if err := s.expireRefs(ctx, root, before, byID); err != nil {
			s.warn("Kept the checkpoints in %s. %v", root, err)
		}
	}
	expired, err := s.Operations.Expire(ctx, before, func(op api.Operation) bool {
		agent, err := s.agent(ctx, op.Agent) // afresh, since this operation may only just have promoted or discarded it
		return err != nil || op.Host != "" || !trusted[agent.Workspace] || agent.Pinned || agent.Promotion != nil || restoresFrom(agent, op.ID) || s.parksWork(ctx, op.ID)
	})
	if s.result.SnapshotsExpired += expired; err != nil {
		s.warn("Kept some old operations. %v", err)
	}
	return nil
}

// parksWork looks at every promoted agent, since an undo may promote another than the one that it is listed under.
func (s *sweep) parksWork(ctx context.Context, operation string) bool {
	promoted, err := store.Get(ctx, s.Store, (*store.Tx).PromotedAgents)
	return err != nil || slices.ContainsFunc(promoted, func(agent api.Agent) bool { return agent.Promotion.Operation == operation })
}

func (s *sweep) expireRefs(ctx context.Context, root string, before time.Time, agents map[string]api.Agent) error {
	repo, err := git.Open(ctx, root)
	if err != nil {
		return err
	}
	byAgent, err := readAgentRefs(ctx, repo)
	for id, refs := range byAgent {
		// Another home's agents may use the repository too.
		if _, ours := agents[id]; !ours || !slices.ContainsFunc(refs, func(r agentRef) bool { return r.made.Before(before) }) {
			continue
		}
		err := s.with(ctx, id, func(agent api.Agent) error {
			var deletions []string
			for _, ref := range refs {
				if ref.made.Before(before) && !needs(agent, ref, refs) {
					deletions = append(deletions, "delete "+ref.full+" "+ref.commit+"\n")
				}
			}
			if len(deletions) == 0 {
				return nil
			}
			err := repo.Command("update-ref", "--stdin").Stdin(strings.NewReader(strings.Join(deletions, ""))).Run(ctx)
			if err == nil {
				s.result.SnapshotsExpired += len(deletions)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return err
}

// needs reports whether an old ref must stay. An agent's last checkpoints are the only
// copy of its work if its folder is lost, so they go only once that work is known to be merged.
func needs(agent api.Agent, ref agentRef, all []agentRef) bool {
	switch {
	case agent.Pinned || agent.InTurn():
		return true
	case ref.kind == "discards":
		return restoresFrom(agent, ref.name)
	case ref.kind == "commits":
		return false
	case ref.kind != "turns":
		return true
	}
	turn, _ := strconv.Atoi(ref.name)
	superseded := slices.ContainsFunc(all, func(other agentRef) bool {
		later, _ := strconv.Atoi(other.name)
		return other.kind == "turns" && other.checkout == ref.checkout && later > turn
	})
	return !superseded && (agent.Discarded == nil || !agent.Discarded.SnapshotExpired)
}

func readAgentRefs(ctx context.Context, repo *git.Repo) (map[string][]agentRef, error) {
	listing, err := repo.Command("for-each-ref", "--format=%(committerdate:unix) %(objectname) %(refname)", agentRefs).Line(ctx)
	byAgent := map[string][]agentRef{}
	for line := range strings.SplitSeq(listing, "\n") {
		fields := strings.Split(line, " ")
		seconds, err := strconv.ParseInt(fields[0], 10, 64)
		if err != nil || len(fields) != 3 {
			continue
		}
		if parts := strings.Split(strings.TrimPrefix(fields[2], agentRefs), "/"); len(parts) >= 4 {
			byAgent[parts[0]] = append(byAgent[parts[0]], agentRef{
				full: fields[2], commit: fields[1], checkout: parts[1], kind: parts[2], name: parts[3], made: time.Unix(seconds, 0),
			})
		}
	}
	return byAgent, err
}
