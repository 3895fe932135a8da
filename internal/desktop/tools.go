package desktop

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/owntool"
)

// Tools has those that this host's programs allow.
func (s *Service) Tools(api.Agent) []owntool.Tool {
	if _, lacking := findServers(); lacking != nil {
		return nil
	}
	if firstProgram("ffmpeg") == "" {
		return s.displayTools()
	}
	return append(s.displayTools(), s.recordingTools()...)
}

func (s *Service) displayTools() []owntool.Tool {
	return []owntool.Tool{
		owntool.New("start_desktop", "Start your own X display, which the user can watch. Do so before you run a program that opens a window.", s.startForAgent),
		owntool.NewRich("take_screenshot", "See your desktop. The picture is shown to the user too.", s.showToAgent).Looking(),
	}
}

func (s *Service) recordingTools() []owntool.Tool {
	return []owntool.Tool{
		owntool.New("start_recording", fmt.Sprintf("Record your desktop for the user, for up to %d minutes.", maxRecordingMinutes),
			func(ctx context.Context, caller api.Agent, request api.CaptureDesktop) (string, error) {
				_, err := s.StartRecording(ctx, caller, request)
				return "It is being recorded. Call stop_recording when you have shown it.", err
			}),
		owntool.New("stop_recording", "End the recording, and show it to the user.",
			func(ctx context.Context, caller api.Agent, _ struct{}) (string, error) {
				saved, err := s.StopRecording(ctx, caller.ID)
				return fmt.Sprintf("Saved as the artifact %s.", saved.Name), err
			}),
	}
}

// startForAgent names the variables, since a harness may have the user's screen, or keep its own variables from its commands.
func (s *Service) startForAgent(ctx context.Context, caller api.Agent, request api.StartDesktop) (string, error) {
	started, err := s.Start(ctx, caller, request)
	if err != nil {
		return "", err
	}
	s.noteAsked(caller.ID)
	text := fmt.Sprintf("Your desktop is running, at %dx%d. Give each command for it the variables %s. Run programs for it in the background.",
		started.Width, started.Height, strings.Join(variables(started.Display, started.Authority), " "))
	if firstProgram("xdotool") != "" {
		text += " xdotool can click and type."
	}
	return text, nil
}

func (s *Service) showToAgent(ctx context.Context, caller api.Agent, request api.CaptureDesktop) ([]mcp.Content, error) {
	saved, picture, err := s.Screenshot(ctx, caller.ID, request)
	if err != nil {
		return nil, err
	}
	return forModel(saved.Name, picture)
}

// forModel says if the picture was scaled, or the model would click in the wrong place.
func forModel(name string, picture []byte) ([]mcp.Content, error) {
	fitted, err := model.FitImage(picture)
	if err != nil {
		return nil, err
	}
	whole, _, _ := image.DecodeConfig(bytes.NewReader(picture)) // FitImage has read the one, and written the other
	shown, _, _ := image.DecodeConfig(bytes.NewReader(fitted.Data))
	text := fmt.Sprintf("Saved as the artifact %s. The screen is %dx%d.", name, whole.Width, whole.Height)
	if shown.Width != whole.Width {
		text += fmt.Sprintf(" This picture of it is scaled to %dx%d.", shown.Width, shown.Height)
	}
	return []mcp.Content{&mcp.TextContent{Text: text}, &mcp.ImageContent{MIMEType: fitted.MediaType, Data: fitted.Data}}, nil
}
