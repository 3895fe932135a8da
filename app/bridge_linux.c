// Keeps the bridge from every frame but the top one.
//
// WebKit gives a message handler to all frames and does not say which one sent a message, so Wails can check only the top
// document's address. It hides the handler from frames with a script, which holds only where that script has run.
// Here the handler moves to a script world that no page can enter, and only the top frame has a way through to it.
#include <webkit2/webkit2.h>

#define HANDLER "external"
#define WORLD "spinney-bridge"
#define EVENT "'spinney:bridge'"

// A frame of another origin cannot dispatch an event on the top document.
static const char relay[] =
	"document.addEventListener(" EVENT ", ({detail}) => webkit.messageHandlers." HANDLER ".postMessage(detail));";

// What Wails' runtime calls in the page's own world, and the mark without which the UI frames nothing.
static const char stand_in[] =
	"Object.defineProperty(window, 'webkit', {value: {messageHandlers: {" HANDLER ": {"
	"  postMessage: (detail) => void document.dispatchEvent(new CustomEvent(" EVENT ", {detail}))}}}});"
	"window.bridgeIsolated = true;";

static void add_script(WebKitUserContentManager *content, WebKitUserScript *script) {
	webkit_user_content_manager_add_script(content, script);
	webkit_user_script_unref(script);
}

void isolate_bridge(WebKitWebView *view) {
	WebKitUserContentManager *content = webkit_web_view_get_user_content_manager(view);
	// Wails stays connected, since the signal is named after the handler in whichever world.
	webkit_user_content_manager_unregister_script_message_handler(content, HANDLER);
	webkit_user_content_manager_register_script_message_handler_in_world(content, HANDLER, WORLD);
	add_script(content, webkit_user_script_new_for_world(relay,
		WEBKIT_USER_CONTENT_INJECT_TOP_FRAME, WEBKIT_USER_SCRIPT_INJECT_AT_DOCUMENT_START, WORLD, NULL, NULL));
	add_script(content, webkit_user_script_new(stand_in,
		WEBKIT_USER_CONTENT_INJECT_TOP_FRAME, WEBKIT_USER_SCRIPT_INJECT_AT_DOCUMENT_START, NULL, NULL));
}
