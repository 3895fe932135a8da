package api

// Viewer is what one window or browser tab shows. It counts for as long as its event stream is open.
type Viewer struct {
	Focused  bool     `json:"focused"`
	Shown    []string `json:"shown" maxItems:"64" doc:"The IDs of the agents on its screen. While it is focused, they raise no notification."`
	Desktop  bool     `json:"desktop,omitempty" doc:"It is the desktop window, which can bring itself forward."`
	Notifies bool     `json:"notifies,omitempty" doc:"It can show notifications while it is not focused, as a browser can with permission."`
	Inside   bool     `json:"inside,omitempty" doc:"While it is focused, it shows notifications on its own page."`
}

// NotificationKind says why the user is told.
type NotificationKind string

// The kinds of notification.
const (
	NotifyNeedsYou NotificationKind = "needs_you"
	NotifyFailed   NotificationKind = "failed"
	NotifyDone     NotificationKind = "done"
)

// Notification is about one agent, or sums up several. Its text is plain.
type Notification struct {
	ID      string           `json:"id" doc:"One with the ID of an earlier one replaces it."`
	Kind    NotificationKind `json:"kind" enum:"needs_you,failed,done"`
	Title   string           `json:"title"`
	Body    string           `json:"body"`
	AgentID string           `json:"agentId,omitempty" doc:"The agent that a click opens."`
}

// ViewerRequest is something that the daemon asks of one viewer. It is not in the event log, and is never sent again.
type ViewerRequest struct {
	Action       ViewerAction `json:"action" doc:"notify: show it outside the page. toast: show it on the page. withdraw: take it away. open: come forward and show its agent. raise: the same, unless the user is in the middle of something there. Skip others."`
	Notification Notification `json:"notification"`
}

// ViewerAction says what a viewer is to do with a notification.
type ViewerAction string

// What a viewer can be asked.
const (
	ViewerNotify   ViewerAction = "notify"
	ViewerToast    ViewerAction = "toast"
	ViewerWithdraw ViewerAction = "withdraw"
	ViewerOpen     ViewerAction = "open"
	ViewerRaise    ViewerAction = "raise"
)

// NotificationTest says where a test notification went.
type NotificationTest struct {
	ShownBy string `json:"shownBy" enum:"system,browser"`
}
