package notify

// Only an application bundle may use the notification centre, and the daemon is none.
// This is JavaScript, since AppleScript garbles what is not ASCII in the environment.
const script = `ObjC.import("Foundation");
const text = (name) => $.NSProcessInfo.processInfo.environment.objectForKey(name).js;
const app = Application.currentApplication();
app.includeStandardAdditions = true;
app.displayNotification(text("SPINNEY_BODY"), {withTitle: text("SPINNEY_TITLE")});`

func platformSystem() System {
	return program{name: "osascript", args: []string{"-l", "JavaScript", "-e", script}}
}
