package desktop

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	maxRecordingMinutes = 5
	// maxRecordingBytes leaves room for what FFmpeg writes after it has seen the limit.
	maxRecordingBytes = api.MaxArtifactBytes * 9 / 10
	finishPatience    = 20 * time.Second
)

// recording is a video that is being made, or saved.
type recording struct {
	program
	path, caption string
	// saved is closed once artifact and err are set.
	saved    chan struct{}
	artifact api.Artifact
	err      error
}

// recorderArgs makes WebM with VP8, which WebKitGTK plays with no codec added. FFmpeg's progress tells that it has begun.
func recorderArgs(ffmpeg, display, path string) []string {
	return []string{
		ffmpeg, "-loglevel", "error", "-nostats", "-progress", "pipe:1", "-f", "x11grab", "-framerate", "15", "-probesize", "32", "-i", display,
		"-t", fmt.Sprint(60 * maxRecordingMinutes), "-fs", fmt.Sprint(maxRecordingBytes),
		"-vf", "scale='min(1920,iw)':-2", "-pix_fmt", "yuv420p", "-c:v", "libvpx", "-deadline", "realtime", "-cpu-used", "8", "-b:v", "2M", "-crf", "10",
		"-flush_packets", "1", "-f", "webm", "file:" + path,
	}
}

func (s *Service) recordingsDir() string { return filepath.Join(s.opts.Dir, "recordings") }

// StartRecording returns once an agent's display is being recorded. However that ends, the video is saved as an artifact.
func (s *Service) StartRecording(ctx context.Context, a api.Agent, request api.CaptureDesktop) (api.Desktop, error) {
	place, _ := s.look(a.ID)
	if place == nil {
		return api.Desktop{}, errOff
	}
	place.changing.Lock()
	defer place.changing.Unlock()
	now, ffmpeg := s.stateOf(place), firstProgram("ffmpeg")
	switch {
	case now.display == nil:
		return api.Desktop{}, errOff
	case a.Moving != nil:
		return api.Desktop{}, api.Errorf(api.CodeBusy, "The agent is moving to another host, which ends its desktop. Record it there.")
	case now.recording != nil:
		return api.Desktop{}, api.Errorf(api.CodeRefused, "The desktop is already being recorded. Stop that recording first.")
	case ffmpeg == "":
		return api.Desktop{}, lacking("FFmpeg to record", recorderPackages).refusal()
	}
	r := &recording{path: filepath.Join(s.recordingsDir(), a.ID+"."+rand.Text()), caption: request.Caption, saved: make(chan struct{})}
	err := os.MkdirAll(s.recordingsDir(), 0o700)
	if err == nil {
		r.program, err = launch(s.opts.Tracker, "ffmpeg", now.display.command(recorderArgs(ffmpeg, now.display.name(), r.path)...))
	}
	if err != nil {
		return api.Desktop{}, err
	}
	if err := r.awaitOutput(ctx); err != nil {
		r.end()
		_ = os.Remove(r.path)
		return api.Desktop{}, err
	}
	s.change(place, func(now *state) { now.recording = r })
	s.watchers.Go(func() { s.keep(place, r) })
	return s.Describe(a.ID), nil
}

// StopRecording ends the recording of an agent's display, and returns it.
func (s *Service) StopRecording(ctx context.Context, agentID string) (api.Artifact, error) {
	_, now := s.look(agentID)
	if now.recording == nil {
		return api.Artifact{}, api.Errorf(api.CodeRefused,
			"The desktop is not being recorded. A recording that reached its limit of %d minutes is among the agent's artifacts.", maxRecordingMinutes)
	}
	now.recording.finish()
	return now.recording.result(ctx)
}

// Freeze saves a recording that is under way, so that it goes with an agent that is moving to another host.
func (s *Service) Freeze(ctx context.Context, a api.Agent) error {
	if _, now := s.look(a.ID); now.recording != nil {
		now.recording.finish()
		_, _ = now.recording.result(ctx) // a failure is told in the conversation
	}
	return ctx.Err()
}

// finish lets FFmpeg close its file, and returns once it is gone.
func (r *recording) finish() {
	_, _ = io.WriteString(r.Stdin, "q") // it may have ended
	select {
	case <-r.Exited():
	case <-time.After(finishPatience):
	}
	r.end()
}

func (r *recording) result(ctx context.Context) (api.Artifact, error) {
	select {
	case <-r.saved:
		return r.artifact, r.err
	case <-ctx.Done():
		return api.Artifact{}, ctx.Err()
	}
}

// keep waits for a recording to end, and saves it. A file that cannot be saved is left for the next daemon to try.
func (s *Service) keep(place *seat, r *recording) {
	defer close(r.saved)
	<-r.Exited()
	r.end()
	r.artifact, r.err = s.saveVideo(context.Background(), place.agentID, r.path, r.caption)
	s.change(place, func(now *state) { now.recording = nil })
	if r.err != nil {
		s.tell(place.agentID, fmt.Sprintf("The recording of the desktop was not saved. %v It is in %s until the daemon next starts.", r.err, r.path))
		return
	}
	_ = os.Remove(r.path)
	if !r.Status().Success() {
		s.tell(place.agentID, r.failure("The recording of the desktop was cut short, because %s stopped (%s).").Message)
	}
}

func (s *Service) saveVideo(ctx context.Context, agentID, path, caption string) (api.Artifact, error) {
	file, err := os.Open(path)
	if err != nil {
		return api.Artifact{}, err
	}
	defer func() { _ = file.Close() }()
	return s.opts.Artifacts.Save(ctx, agentID, artifactName("recording", ".webm"), caption, file)
}

func (s *Service) recordingFiles() (names []string) {
	entries, _ := os.ReadDir(s.recordingsDir()) // absent until the first recording
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (s *Service) salvage(ctx context.Context) {
	for _, name := range s.unsaved {
		agentID, _, _ := strings.Cut(name, ".")
		path := filepath.Join(s.recordingsDir(), name)
		if _, err := s.saveVideo(ctx, agentID, path, "A recording that the last daemon did not save."); ctx.Err() != nil {
			return
		} else if err != nil {
			slog.Warn("cannot save a recording that the last daemon left", "agent", agentID, "error", err)
			if slices.Contains([]api.Code{api.CodeInternal, api.CodeBusy, api.CodeUnavailable}, api.AsError(err).Code) { // such as a full disk, which may pass
				continue
			}
		}
		_ = os.Remove(path)
	}
}
