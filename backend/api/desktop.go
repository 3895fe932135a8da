package api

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
	Width     int          `json:"width,omitempty"`
	Height    int          `json:"height,omitempty"`
	Recording bool         `json:"recording,omitempty"`
	Error     *Error       `json:"error,omitempty" doc:"What the host lacks, or why the display ended."`
}

// StartDesktop asks for an agent's display.
type StartDesktop struct {
	Width  int `json:"width,omitempty" minimum:"0" maximum:"3840" doc:"By default, 1280."`
	Height int `json:"height,omitempty" minimum:"0" maximum:"2160" doc:"By default, 800."`
}
