// Makes WebKit refuse every navigation that leaves the UI, and every new window.
#include <webkit2/webkit2.h>

static gboolean decide(WebKitWebView *view, WebKitPolicyDecision *decision, WebKitPolicyDecisionType type, gpointer prefix) {
	if (type == WEBKIT_POLICY_DECISION_TYPE_RESPONSE) {
		return FALSE;
	}
	WebKitNavigationAction *action = webkit_navigation_policy_decision_get_navigation_action(WEBKIT_NAVIGATION_POLICY_DECISION(decision));
	const char *uri = webkit_uri_request_get_uri(webkit_navigation_action_get_request(action));
	if (type == WEBKIT_POLICY_DECISION_TYPE_NAVIGATION_ACTION && g_str_has_prefix(uri, prefix)) {
		return FALSE;
	}
	webkit_policy_decision_ignore(decision);
	return TRUE;
}

static void confine(GtkWidget *widget, gpointer prefix) {
	if (WEBKIT_IS_WEB_VIEW(widget)) {
		g_signal_connect(widget, "decide-policy", G_CALLBACK(decide), prefix);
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
