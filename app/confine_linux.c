// Makes WebKit refuse every navigation that leaves the UI, and every new window. Only a frame may show a previewed page.
#include <webkit2/webkit2.h>

void isolate_bridge(WebKitWebView *view);

// is_for_frames knows a previewed page, and the frames that such a page fills by itself.
static gboolean is_for_frames(const char *uri) {
	return g_regex_match_simple("^((blob:)?http://localhost:[0-9]+/|about:(blank|srcdoc))", uri, 0, 0);
}

static gboolean is_allowed(WebKitPolicyDecision *decision, WebKitPolicyDecisionType type, const char *prefix) {
	if (type == WEBKIT_POLICY_DECISION_TYPE_RESPONSE) {
		WebKitResponsePolicyDecision *response = WEBKIT_RESPONSE_POLICY_DECISION(decision);
		return !webkit_response_policy_decision_is_main_frame_main_resource(response) ||
			g_str_has_prefix(webkit_uri_response_get_uri(webkit_response_policy_decision_get_response(response)), prefix);
	}
	// WebKit does not yet say which frame is asking.
	WebKitNavigationAction *action = webkit_navigation_policy_decision_get_navigation_action(WEBKIT_NAVIGATION_POLICY_DECISION(decision));
	const char *uri = webkit_uri_request_get_uri(webkit_navigation_action_get_request(action));
	return type == WEBKIT_POLICY_DECISION_TYPE_NAVIGATION_ACTION && (g_str_has_prefix(uri, prefix) || is_for_frames(uri));
}

static gboolean decide(WebKitWebView *view, WebKitPolicyDecision *decision, WebKitPolicyDecisionType type, gpointer prefix) {
	if (is_allowed(decision, type, prefix)) {
		return FALSE;
	}
	webkit_policy_decision_ignore(decision);
	return TRUE;
}

static void confine_view(WebKitWebView *view, const char *prefix) {
	g_signal_connect(view, "decide-policy", G_CALLBACK(decide), (gpointer)prefix);
	isolate_bridge(view);

	WebKitWebContext *context = webkit_web_view_get_context(view);
	// No other page may load or frame the UI's addresses.
	webkit_security_manager_register_uri_scheme_as_display_isolated(webkit_web_context_get_security_manager(context), g_uri_peek_scheme(prefix));
	// A previewed page counts as a third party. The UI itself has no cookies.
	webkit_cookie_manager_set_accept_policy(webkit_web_context_get_cookie_manager(context), WEBKIT_COOKIE_POLICY_ACCEPT_ALWAYS);
}

static void confine(GtkWidget *widget, gpointer prefix) {
	if (WEBKIT_IS_WEB_VIEW(widget)) {
		confine_view(WEBKIT_WEB_VIEW(widget), prefix);
	} else if (GTK_IS_CONTAINER(widget)) {
		gtk_container_foreach(GTK_CONTAINER(widget), confine, prefix);
	}
}

static gboolean confine_all(gpointer prefix) {
	GList *windows = gtk_window_list_toplevels();
	for (GList *window = windows; window != NULL; window = window->next) {
		confine(window->data, prefix);
	}
	g_list_free(windows);
	return G_SOURCE_REMOVE;
}

// Wails does not expose its web view. It has built it by the time the main loop starts, which is when this runs.
void confine_web_views(const char *prefix) {
	g_idle_add_full(G_PRIORITY_HIGH, confine_all, (gpointer)prefix, NULL);
}
