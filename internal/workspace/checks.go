package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Project is how one root's checks are defined.
type Project struct {
	api.ProjectChecks
	// Broken is set if its file cannot be read.
	Broken error
}

// Waiting reports whether it has checks, and none of them may run yet.
func (p Project) Waiting() bool { return len(p.Approved) == 0 && p.Proposed != nil }

// checksCopy is what the user approved. It is stored whole, since an agent in the main checkout can edit or delete the file.
type checksCopy struct {
	Dir    string             `json:"dir"`
	Source string             `json:"source"`
	Checks []api.CheckCommand `json:"checks"`
}

// Projects reads how the checks of a workspace's roots are defined, from the main checkouts. It needs no trust, since it runs nothing.
func Projects(ctx context.Context, st *store.Store, id string) ([]Project, error) {
	return store.Get(ctx, st, func(tx *store.Tx) ([]Project, error) {
		workspace, err := tx.Workspace(id)
		if err != nil {
			return nil, err
		}
		return projectsOf(ctx, tx, workspace)
	})
}

// DescribeChecks is Projects as clients see them, with suggestions for those that have no checks.
func DescribeChecks(ctx context.Context, st *store.Store, id string) (api.WorkspaceChecks, error) {
	described := api.WorkspaceChecks{Projects: []api.ProjectChecks{}}
	projects, err := Projects(ctx, st, id)
	for _, project := range projects {
		if project.Broken != nil {
			project.Warnings = append(project.Warnings, project.Broken.Error())
		} else if len(project.Approved) == 0 && project.Proposed == nil {
			project.Suggested = repoconfig.SuggestChecks(project.Root)
		}
		described.Projects = append(described.Projects, project.ProjectChecks)
	}
	return described, err
}

func projectsOf(ctx context.Context, tx *store.Tx, workspace api.Workspace) (projects []Project, err error) {
	if workspace.Host != "" {
		return nil, nil
	}
	for _, root := range workspace.Roots {
		project, _, err := readProject(ctx, tx, root)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(projects, func(other Project) bool { return other.Dir == project.Dir }); i < 0 {
			projects = append(projects, project)
		} else if projects[i].Proposed == nil && project.Proposed != nil { // this root now has a file of its own
			projects[i].Proposed = project.Proposed
		}
	}
	return projects, nil
}

// readProject also returns the copy that approving its file would store.
func readProject(ctx context.Context, tx *store.Tx, root string) (Project, checksCopy, error) {
	dir, file, broken := findChecks(root)
	inFile := checksCopy{Dir: dir, Source: file.Source, Checks: file.Checks}
	approved, err := approvedCopy(ctx, tx, root)
	if len(approved.Checks) > 0 {
		dir = approved.Dir
	}
	project := Project{Broken: broken, ProjectChecks: api.ProjectChecks{
		Root: root, Dir: dir, Source: approved.Source, Approved: append([]api.CheckCommand{}, approved.Checks...), Warnings: file.Warnings,
	}}
	same := slices.Equal(approved.Checks, file.Checks) && (len(file.Checks) == 0 || approved.Dir == inFile.Dir && approved.Source != "")
	savedHere := approved.Source == "" && len(file.Checks) == 0
	if broken == nil && !same && !savedHere {
		project.Proposed = &api.CheckProposal{Root: root, Source: file.Source, Checks: append([]api.CheckCommand{}, file.Checks...), Digest: repoconfig.ChecksDigest(file.Checks)}
		if len(file.Checks) == 0 {
			project.Proposed.Source, inFile.Source = approved.Source, ""
		}
	}
	return project, inFile, err
}

// findChecks gives a root that is a subfolder, and has no checks of its own, those of its repository.
func findChecks(root string) (dir string, file repoconfig.ChecksFile, err error) {
	file, err = repoconfig.FindChecks(root)
	if top, topErr := git.FindTop(root); err == nil && len(file.Checks) == 0 && topErr == nil && top != root {
		if shared, err := repoconfig.FindChecks(top); err != nil || len(shared.Checks) > 0 {
			return top, shared, err
		}
	}
	return root, file, err
}

// approvedCopy falls back on the copy for the top of the root's repository, as findChecks does.
func approvedCopy(ctx context.Context, tx *store.Tx, root string) (approved checksCopy, err error) {
	rows, err := tx.ApprovedChecks(ctx, identifyAny(root))
	top, _ := git.FindTop(root) // a root that is not isolated has none
	for _, folder := range []string{root, top} {
		if i := slices.IndexFunc(rows, func(row db.ApprovedChecksRow) bool { return row.Root == folder }); i >= 0 && len(approved.Checks) == 0 {
			err = errors.Join(err, json.Unmarshal([]byte(rows[i].Doc), &approved))
		}
	}
	return approved, err
}

// keepCopy stores a copy under its own folder, so that all the roots that share it stay in step, and empties the one that it replaces.
func keepCopy(ctx context.Context, tx *store.Tx, project Project, approved checksCopy) error {
	put := func(folder string, approved checksCopy) error {
		doc, err := json.Marshal(approved)
		return errors.Join(err, tx.ApproveChecks(ctx, db.ApproveChecksParams{Identity: identifyAny(project.Root), Root: folder, Doc: string(doc)}))
	}
	if len(approved.Checks) == 0 {
		return put(project.Dir, checksCopy{})
	}
	return errors.Join(put(project.Root, checksCopy{}), put(approved.Dir, approved))
}

// approveHeldChecks approves the checks that a workspace's files now hold.
func approveHeldChecks(ctx context.Context, tx *store.Tx, workspace api.Workspace) error {
	for _, root := range workspace.Roots {
		project, inFile, err := readProject(ctx, tx, root)
		if err == nil && project.Proposed != nil {
			err = keepCopy(ctx, tx, project, inFile)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// approveCurrentChecks is approveHeldChecks for ApproveCurrent. It adds them to what was approved.
func approveCurrentChecks(ctx context.Context, st *store.Store, id string, approved *api.SetupCommands) error {
	projects, err := Projects(ctx, st, id)
	if err == nil && slices.ContainsFunc(projects, func(p Project) bool { return p.Proposed != nil }) {
		err = st.Write(ctx, func(tx *store.Tx) error {
			workspace, err := tx.Workspace(id)
			if err == nil {
				err = errors.Join(approveHeldChecks(ctx, tx, workspace), tx.PutWorkspace(workspace))
			}
			projects, _ = projectsOf(ctx, tx, workspace) // they have just been read
			return err
		})
	}
	for _, project := range projects {
		if approved.Warnings = append(approved.Warnings, project.Warnings...); project.Source != "" {
			approved.Lists = append(approved.Lists, api.ListChecks(project.Source, project.Approved))
		}
	}
	return err
}

// ApproveChecks approves what a project's file holds, if that is what the user was shown.
func ApproveChecks(ctx context.Context, st *store.Store, id string, request api.ApproveChecks) error {
	return changeChecks(ctx, st, id, request.Root, func(project Project, inFile checksCopy) (*checksCopy, error) {
		switch {
		case project.Broken != nil:
			return nil, project.Broken
		case request.Digest != repoconfig.ChecksDigest(inFile.Checks):
			return nil, api.Errorf(api.CodeChangedMeanwhile, "The checks of %s changed after they were shown, so they were not approved. Read them again.", project.Root)
		case project.Proposed == nil:
			return nil, nil
		}
		return &inFile, nil
	})
}

// SaveChecks keeps checks for a project whose file has none.
func SaveChecks(ctx context.Context, st *store.Store, id string, request api.SaveChecks) error {
	checks, err := repoconfig.TidyChecks(request.Checks)
	if err != nil {
		return err
	}
	return changeChecks(ctx, st, id, request.Root, func(project Project, inFile checksCopy) (*checksCopy, error) {
		if len(inFile.Checks) > 0 {
			return nil, api.Errorf(api.CodeRefused, "%s has checks of its own. Edit them there, and approve them.", inFile.Source)
		}
		return &checksCopy{Dir: project.Dir, Checks: checks}, nil
	})
}

// changeChecks stores the copy that decide returns, if any, and announces it as a change to the workspace.
func changeChecks(ctx context.Context, st *store.Store, id, root string, decide func(Project, checksCopy) (*checksCopy, error)) error {
	if _, err := Trusted(ctx, st, id); err != nil {
		return err
	}
	return st.Write(ctx, func(tx *store.Tx) error {
		workspace, err := tx.Workspace(id)
		if err != nil {
			return err
		}
		if !slices.Contains(workspace.Roots, root) {
			return api.Errorf(api.CodeInvalid, "%q is not a root of the workspace %s. It has %s.", root, workspace.Name, git.NamePaths(workspace.Roots))
		}
		project, inFile, err := readProject(ctx, tx, root)
		if err != nil {
			return err
		}
		approved, err := decide(project, inFile)
		if err != nil || approved == nil {
			return err
		}
		return errors.Join(keepCopy(ctx, tx, project, *approved), tx.PutWorkspace(workspace))
	})
}
