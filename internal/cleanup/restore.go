package cleanup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/worktree"
)

// restoredFile, in a worktree's entry, holds when it last came back.
const restoredFile = "spinney-restored"

// Restore brings a discarded agent's worktrees back, all or none. If they are there, there is no operation.
func (c *Cleaner) Restore(ctx context.Context, id string) (op *api.Operation, err error) {
	err = c.with(ctx, id, func(agent api.Agent) error {
		if agent.Discarded != nil {
			op, err = c.restore(ctx, agent, origin{})
		}
		return err
	})
	return op, err
}

// UndoDiscard restores the agent.
func (c *Cleaner) UndoDiscard(ctx context.Context, target api.Operation) (op *api.Operation, err error) {
	err = c.with(ctx, target.Agent, func(agent api.Agent) error {
		if agent.Discarded == nil {
			return api.Errorf(api.CodeRefused, "The agent %q has been restored since, so there is nothing to undo.", agent.Title)
		}
		op, err = c.restore(ctx, agent, origin{undoes: target.ID})
		return err
	})
	return op, err
}

// restoring is one restore being planned. Whatever the trash lacks is first rebuilt
// out of sight, so that the operation itself is only renames and new branches.
type restoring struct {
	*Cleaner
	agent     api.Agent
	rec       record
	draft     *oplog.Draft
	checkouts []api.Checkout // as they will be

	scratch      string
	source, dest string // where the folder is, and where it goes
	branches     map[string]*branches
	entries      []string // as they will be
	briefing     []string

	// These are set when the operation is about several agents.
	share   string   // as in a record
	folders []string // that the others will have
	picked  *bool    // a change to its mark as a picked candidate
}

func (c *Cleaner) beginRestore(ctx context.Context, agent api.Agent) (*restoring, []*tree, error) {
	if agent.Remote != nil {
		return nil, nil, api.Errorf(api.CodeRefused,
			"The agent %q is on %s, and can be restored only on this machine. Move it or its parent to local, and try again.", agent.Title, agent.Host)
	}
	if err := c.requireTrust(ctx, agent); err != nil {
		return nil, nil, err
	}
	rec, err := c.recordOf(ctx, agent)
	if err != nil {
		return nil, nil, err
	}
	trees, err := openTrees(ctx, agent, rec.Folder)
	return &restoring{
		Cleaner: c, agent: agent, rec: rec, checkouts: slices.Clone(agent.Checkouts),
		scratch: c.scratchOf(agent), branches: map[string]*branches{},
	}, trees, err
}

func (c *Cleaner) restore(ctx context.Context, agent api.Agent, why origin) (*api.Operation, error) {
	r, trees, err := c.beginRestore(ctx, agent)
	if err != nil {
		return nil, err
	}
	op, err := c.Operations.Run(ctx, oplog.Spec{
		Kind: api.OperationRestore, Summary: fmt.Sprintf("Restore %q", agent.Title), Agent: agent.ID,
		Holds: topsOf(trees), Locks: mainsOf(trees), Undoes: why.undoes, Automatic: why.automatic,
	}, func(draft *oplog.Draft) error {
		r.draft = draft
		return r.plan(ctx, trees)
	})
	if api.HasCode(err, api.CodeNeedsRepair) { // it may yet be finished
		return nil, err
	}
	_ = removeAll(r.scratch) // the next cleanup sees to what is left of these
	if err != nil {
		return nil, err
	}
	r.tidy(trees)
	_, _ = c.Agents.Refresh(context.WithoutCancel(ctx), agent.ID) // only the sidebar's counts depend on it
	return op, nil
}

// scratchOf names the folder in which an agent's worktrees are rebuilt.
func (c *Cleaner) scratchOf(agent api.Agent) string {
	return filepath.Join(c.trashDir(), agent.ID+scratchSuffix)
}

func (r *restoring) plan(ctx context.Context, trees []*tree) error {
	othersWarnings := len(r.draft.Warnings())
	if now, err := r.Cleaner.agent(ctx, r.agent.ID); err != nil {
		return err
	} else if now.Discarded == nil {
		return api.Errorf(api.CodeBusy, "An earlier restore has just finished, so nothing more was changed.")
	}
	if err := r.chooseFolders(ctx); err != nil {
		return err
	}
	for _, t := range trees {
		if err := r.prepare(ctx, t); err != nil {
			return err
		}
	}
	if err := r.releaseLodgers(); err != nil {
		return err
	}
	if isFolder(r.ignoredCopies()) {
		r.draft.Warn("Its teardown ran, so setup runs again at the next turn. In case that overwrites an ignored file, the trash has copies in %s.", r.ignoredCopies())
	}
	for i, checkout := range r.checkouts {
		if lexical.Within(r.rec.Folder, checkout.Path) {
			r.checkouts[i].Path = rebased(checkout.Path, r.rec.Folder, r.dest)
		}
	}
	if lexical.Within(r.scratch, r.source) {
		if err := worktree.Link(r.source, r.checkouts); err != nil {
			return err
		}
	}
	// The folder goes last: once the user can edit it, a crash no longer rolls it back.
	r.draft.Rename(r.source, r.dest)
	r.draft.Touched("Put the agent's folder at %s.", r.dest)
	r.draft.ChangeAgent(oplog.AgentChange{
		Agent: r.agent.ID, Placement: &oplog.Placement{Checkouts: r.checkouts}, Picked: r.picked,
		Notice:   strings.Join(append([]string{"This agent's worktree was restored."}, r.draft.Warnings()[othersWarnings:]...), " "),
		Briefing: strings.Join(r.briefing, " "),
	}, oplog.AgentChange{})
	return nil
}

func (r *restoring) chooseFolders(ctx context.Context) error {
	agents, err := r.allAgents(ctx)
	if err != nil {
		return err
	}
	r.dest = firstFree(r.rec.Folder, func(folder string) bool {
		_, owned := r.ownerOf(folder, agents)
		return owned || exists(folder) || slices.Contains(r.folders, folder)
	})
	if r.dest != r.rec.Folder {
		r.tell("%s is taken, so the worktree is now at %s.", r.rec.Folder, r.dest)
	}
	if r.source = r.rec.trashedFolder(); r.rec.Trash == "" || !isFolder(r.source) {
		r.source = filepath.Join(r.scratch, "folder")
	}
	if err := removeAll(r.scratch); err != nil {
		return err
	}
	return os.MkdirAll(r.scratch, 0o700)
}

// tell warns the user and the harness alike.
func (r *restoring) tell(format string, args ...any) {
	r.draft.Warn(format, args...)
	r.briefing = append(r.briefing, fmt.Sprintf(format, args...))
}

// prepare gets one worktree ready to be renamed into place.
func (r *restoring) prepare(ctx context.Context, t *tree) error {
	s := r.rec.of(t.Root)
	now := spot{top: rebased(t.top, r.rec.Folder, r.source), entry: trashedEntry(t, r.agent.Discarded.Operation+r.rec.Share)}
	inTrash := len(children(now.top)) > 0
	if inTrash && (s.Replaced || s.Ref == "" && isFolder(filepath.Join(now.top, ".git"))) {
		return nil // it goes back as it came
	}
	if inTrash && s.Ref == "" { // its repository was missing, so its entry stayed where it was
		if entry, _ := worktree.ReadPointer(filepath.Join(now.top, ".git")); worktree.Marked(entry) && vacant(entry) {
			return pointEntry(entry, rebased(t.top, r.rec.Folder, r.dest))
		}
		s.Head = git.Head{Branch: t.Branch, Commit: cmp.Or(t.Changes.Head, t.Start, t.Base)}
	}
	snap, err := r.readyEntry(ctx, t, &s, now.entry, inTrash)
	if err != nil {
		return err
	}
	if !inTrash {
		if err := r.rebuild(ctx, t, s, snap, now); err != nil {
			return err
		}
	}
	if inTrash && r.rec.TornDown {
		if err := r.copyIgnored(ctx, t, now); err != nil {
			return err
		}
	}
	head, err := r.chooseBranch(ctx, t.main, s)
	if err != nil {
		return err
	}
	if head.Branch != "" {
		if err := switchEntry(ctx, t.at(r.scratch, now.entry), head.Branch); err != nil {
			return err
		}
	}
	next := spot{top: rebased(t.top, r.rec.Folder, r.dest), entry: r.chooseEntry(t, s)}
	if err := repoint(ctx, t.main, now, next, s.Submodules); err != nil {
		return err
	}
	r.entries = append(r.entries, next.entry)
	r.draft.Rename(now.entry, next.entry)
	r.update(t, func(c *api.Checkout) {
		if c.Branch = head.Branch; !inTrash || r.rec.TornDown {
			c.Setup = api.SetupDueAll
		}
	})
	return writeDurably(filepath.Join(now.entry, restoredFile), time.Now().UTC().Format(time.RFC3339))
}

// update changes the checkout of each root in a worktree.
func (r *restoring) update(t *tree, change func(*api.Checkout)) {
	for i, checkout := range r.agent.Checkouts {
		if top, err := worktree.Top(checkout); err == nil && top == t.top {
			change(&r.checkouts[i])
		}
	}
}

// chooseBranch never moves a branch, or takes one from another checkout. It makes one again that was deleted.
func (r *restoring) chooseBranch(ctx context.Context, main *git.Repo, s saved) (head git.Head, err error) {
	known := r.branches[main.CommonDir]
	if known == nil {
		if known, err = readBranches(ctx, main); err != nil {
			return head, err
		}
		r.branches[main.CommonDir] = known
	}
	create := func(branch git.Head) {
		if branch.Branch != "" && branch.Commit != "" && known.free(branch.Branch) {
			known.tips[branch.Branch] = branch.Commit
			r.draft.MoveRef(main, git.BranchPrefix+branch.Branch, "", branch.Commit)
			r.draft.Touched("Made the branch %s in %s.", branch.Branch, main.Top)
		}
	}
	create(s.Own)
	create(s.Head)
	head = s.Head
	if head.Branch != "" && (known.tips[head.Branch] != head.Commit || known.busy[head.Branch]) {
		why := "has changed since the discard"
		if known.busy[head.Branch] {
			why = "is checked out elsewhere"
		}
		head.Branch = known.newName(filepath.Base(r.dest))
		create(head)
		r.tell("The branch %s %s, so the work is now on %s.", s.Head.Branch, why, head.Branch)
	}
	known.busy[head.Branch] = true
	return head, nil
}

func switchEntry(ctx context.Context, repo *git.Repo, branch string) error {
	if now, err := repo.Command("symbolic-ref", "--quiet", "HEAD").Line(ctx); err == nil && now == git.BranchPrefix+branch {
		return nil
	}
	return repo.Command("symbolic-ref", "HEAD", git.BranchPrefix+branch).Run(ctx)
}

func (r *restoring) chooseEntry(t *tree, s saved) string {
	name := s.Entry
	if name == "" {
		name = filepath.Base(r.dest)
	}
	return firstFree(filepath.Join(t.main.CommonDir, "worktrees", name), func(entry string) bool {
		return exists(entry) || slices.Contains(r.entries, entry)
	})
}

// tidy removes the folders that the restore emptied, and the copies that are now in the worktrees.
func (r *restoring) tidy(trees []*tree) {
	if r.rec.Trash != "" {
		_ = os.Remove(r.rec.Trash)
	}
	for _, t := range trees {
		_ = os.Remove(filepath.Join(t.main.CommonDir, entryTrash))
	}
	_ = os.RemoveAll(filepath.Join(r.copiesDir(), r.agent.ID))
}
