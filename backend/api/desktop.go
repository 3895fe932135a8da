package api

// DesktopProtocol is the subprotocol of the WebSocket that carries RFB.
const DesktopProtocol = "spinney.desktop.v1"

// DesktopState says whether an agent has a display.
type DesktopState string

// The states of a desktop.
const (
	DesktopOff         DesktopState = "off"
	DesktopRunning     DesktopState = "running"
	DesktopUnavailable DesktopState = "unavailable" // its host lacks the programs
)

// Desktop is an X display of an agent's own, on its host.
type Desktop struct {
	State     DesktopState `json:"state" enum:"off,running,unavailable"`
	Display   string       `json:"display,omitempty" doc:"The value of DISPLAY."`
	Authority string       `json:"authority,omitempty" doc:"The value of XAUTHORITY, a path on its host."`
	Width     int          `json:"width,omitempty"`
	Height    int          `json:"height,omitempty"`
	Recording bool         `json:"recording,omitempty"`
	Error     *Error       `json:"error,omitempty" doc:"What the host lacks, or why the display ended."`
	Install   string       `json:"install,omitempty" doc:"The command that installs what the host lacks, if one is known."`
}

// StartDesktop asks for an agent's display. One that is running keeps its size.
type StartDesktop struct {
	Width  int `json:"width,omitempty" doc:"320 to 3840. By default, 1280."`
	Height int `json:"height,omitempty" doc:"200 to 2160. By default, 800."`
}

// CaptureDesktop asks for a screenshot or a recording, which is saved as an artifact.
type CaptureDesktop struct {
	Caption string `json:"caption,omitempty" doc:"What it shows."`
}
