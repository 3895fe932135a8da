package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

func (inv *invocation) artifactsCommand() *cobra.Command {
	var dir string
	var attach bool
	var request api.AttachArtifacts
	checkFlags := func(*cobra.Command, []string) error {
		if !attach && (request.Publish || request.Root != "") {
			return errors.New("--publish and --root go with --attach")
		}
		return nil
	}
	cmd := inv.command("artifacts ID [ARTIFACT...]", "List the screenshots, videos and logs that an agent saved, or save or attach them", cobra.MatchAll(cobra.MinimumNArgs(1), checkFlags),
		func(ctx context.Context, c *client.Client, args []string) error {
			list, err := c.Artifacts(ctx, args[0])
			if err != nil {
				return err
			}
			chosen, err := chooseArtifacts(list.Artifacts, args[1:])
			switch {
			case err != nil:
				return err
			case attach:
				return inv.attachArtifacts(ctx, c, args[0], chosen, request)
			case dir != "":
				return inv.saveArtifacts(ctx, c, args[0], chosen, dir)
			}
			return inv.result(chosen, func() { inv.printArtifacts(chosen) })
		})
	cmd.Long = cmd.Short + "\nAn ARTIFACT is an ID, the start of one, or a name, which stands for its latest version. Without any, it is all of them."
	cmd.Flags().StringVar(&dir, "save", "", "write them into this `folder`, replacing nothing")
	cmd.Flags().BoolVar(&attach, "attach", false, "put them in one comment on the agent's pull request")
	cmd.Flags().BoolVar(&request.Publish, "publish", false, "commit them under a ref of their own in the repository and link to them, as GitHub needs")
	cmd.Flags().StringVar(&request.Root, "root", "", "the root's `path`, if several have a pull request")
	cmd.MarkFlagsMutuallyExclusive("save", "attach")
	return cmd
}

func chooseArtifacts(all []api.Artifact, words []string) ([]api.Artifact, error) {
	var ids []string
	for _, word := range words {
		named := slices.DeleteFunc(slices.Clone(all), func(a api.Artifact) bool { return a.Name != word })
		begun := slices.DeleteFunc(slices.Clone(all), func(a api.Artifact) bool { return !strings.HasPrefix(a.ID, word) })
		switch {
		case len(named) > 0:
			ids = append(ids, named[len(named)-1].ID)
		case len(begun) == 1:
			ids = append(ids, begun[0].ID)
		case len(begun) == 0:
			return nil, api.Errorf(api.CodeNotFound, "The agent has no artifact %q. Leave it out to list them.", word)
		default:
			return nil, api.Errorf(api.CodeInvalid, "%q starts the IDs of several artifacts. Give more of it.", word)
		}
	}
	return slices.DeleteFunc(all, func(a api.Artifact) bool { return len(words) > 0 && !slices.Contains(ids, a.ID) }), nil
}

func (inv *invocation) printArtifacts(artifacts []api.Artifact) {
	if len(artifacts) == 0 {
		inv.note("The agent has saved no artifacts.")
		return
	}
	rows := [][]string{{"ID", "TURN", "NAME", "TYPE", "SIZE", "CAPTION"}}
	for _, a := range artifacts {
		rows = append(rows, []string{a.ID, fmt.Sprint(a.Turn), a.Name, a.MediaType, lexical.Bytes(a.Bytes), a.Caption})
	}
	inv.table(rows)
}

func (inv *invocation) saveArtifacts(ctx context.Context, c *client.Client, id string, artifacts []api.Artifact, dir string) error {
	type savedArtifact struct {
		api.Artifact
		Path string `json:"path"`
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	saved := []savedArtifact{}
	for _, artifact := range artifacts {
		file, err := createBeside(dir, api.ArtifactName(artifact.Name))
		if err != nil {
			return err
		}
		if err := errors.Join(c.Attachment(ctx, id, artifact.ID, file), file.Close()); err != nil {
			return errors.Join(err, os.Remove(file.Name()))
		}
		if saved = append(saved, savedArtifact{artifact, file.Name()}); !inv.json {
			inv.printf("%s\n", oneLine(file.Name()))
		}
	}
	return inv.result(saved, func() { inv.note("Saved %s.", lexical.Count(len(saved), "artifact")) })
}

// createBeside numbers a name that is taken.
func createBeside(dir, name string) (*os.File, error) {
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	for n := 2; ; n++ {
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
}

func (inv *invocation) attachArtifacts(ctx context.Context, c *client.Client, id string, artifacts []api.Artifact, request api.AttachArtifacts) error {
	state, err := c.Agent(ctx, id)
	if err != nil {
		return err
	}
	if request.Root, err = scriptRoot(state.Agent, request.Root); err != nil {
		return err
	}
	switch {
	case len(artifacts) == 0:
		return api.Errorf(api.CodeNotFound, "The agent has saved no artifacts, so there is nothing to attach.")
	case len(artifacts) > api.MaxAttachedArtifacts:
		return api.Errorf(api.CodeInvalid, "A comment takes at most %d artifacts. Name the ones to attach.", api.MaxAttachedArtifacts)
	}
	for _, artifact := range artifacts {
		request.Artifacts = append(request.Artifacts, artifact.ID)
	}
	comment, err := c.AttachArtifacts(ctx, id, request)
	if err != nil {
		return err
	}
	return inv.result(comment, func() {
		if comment.Existed {
			inv.note("The pull request has these artifacts already.")
		} else if comment.Ref != "" {
			inv.note("Published in %s under %s.", comment.PublishedIn, comment.Ref)
		}
		inv.printf("%s\n", oneLine(comment.URL))
	})
}
