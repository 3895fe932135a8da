package artifact

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/owntool"
	"github.com/spinney-app/spinney/internal/rooted"
)

type saveInput struct {
	Path    string `json:"path,omitempty" doc:"A file in your checkouts or in $SPINNEY_ARTIFACTS."`
	Text    string `json:"text,omitempty" doc:"The content, instead of a path."`
	Name    string `json:"name,omitempty" doc:"The file name for text."`
	Caption string `json:"caption,omitempty" doc:"One line on what it shows."`
}

// Tools has the one that saves a file. Its description is how every harness learns of the folder.
func (s *Service) Tools(api.Agent) []owntool.Tool {
	return []owntool.Tool{owntool.New("save_artifact", "Show the user a screenshot, video or log as evidence of your work. "+
		"Any file that you put in the folder $SPINNEY_ARTIFACTS is shown too, and stays out of the repository.", s.saveForAgent).Looking()}
}

func (s *Service) saveForAgent(ctx context.Context, caller api.Agent, in saveInput) (_ string, err error) {
	var saved api.Artifact
	switch {
	case (in.Path == "") == (in.Text == ""), (in.Name == "") != (in.Text == ""):
		err = api.Errorf(api.CodeInvalid, "Give either a path, or text and a name.")
	case in.Text != "":
		saved, err = s.Save(ctx, caller.ID, in.Name, in.Caption, strings.NewReader(in.Text))
	default:
		if saved, err = s.savePath(ctx, caller, in.Path, in.Caption); err != nil {
			err = notSaved(api.OneLine(in.Path, api.MaxCaptionRunes), err)
		}
	}
	return fmt.Sprintf("Saved %s (%s, %d bytes). The user sees it in the conversation.", saved.Name, saved.MediaType, saved.Bytes), err
}

func (s *Service) savePath(ctx context.Context, caller api.Agent, name, caption string) (api.Artifact, error) {
	path, err := s.locate(caller, name)
	if _, outside := errors.AsType[*rooted.OutsideError](err); outside {
		err = fmt.Errorf("it is outside your checkouts. Copy it into $%s", agent.ArtifactsVariable)
	}
	if err != nil {
		return api.Artifact{}, err
	}
	if hidden, err := s.opts.Agents.Hidden(ctx, caller.ID, path.Abs(), path.Named); err != nil {
		return api.Artifact{}, err
	} else if hidden || path.InGit() {
		return api.Artifact{}, errors.New("it is git's or Spinney's own data, or a rule or the repository keeps it from you")
	}
	return s.saveFile(ctx, caller.ID, path, offer{name: s.nameOf(caller.ID, path), caption: caption, sinceTurn: caller.Turns}, true)
}

// locate reads the variable as a shell would, and looks in its folder for a relative path that the checkout lacks.
func (s *Service) locate(caller api.Agent, name string) (rooted.Path, error) {
	roots, err := s.reach(caller.ID, caller.Checkouts...)
	if err != nil {
		return rooted.Path{}, err
	}
	dir := s.opts.Agents.ArtifactDir(caller.ID)
	for _, variable := range []string{"$" + agent.ArtifactsVariable, "${" + agent.ArtifactsVariable + "}"} {
		if rest, ok := strings.CutPrefix(name, variable+"/"); ok {
			return roots.Resolve(filepath.Join(dir, rest))
		}
	}
	path, err := roots.Resolve(name)
	if err != nil || !filepath.IsLocal(name) {
		return path, err
	}
	if _, err := path.Stat(); errors.Is(err, fs.ErrNotExist) {
		return roots.Resolve(filepath.Join(dir, name))
	}
	return path, nil
}
