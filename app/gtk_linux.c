#include <webkit2/webkit2.h>
#ifdef GDK_WINDOWING_X11
#include <gdk/gdkx.h>
#endif
#include "_cgo_export.h"

static gboolean run_handle(gpointer handle) {
	runOnMainThread((uintptr_t)handle);
	return G_SOURCE_REMOVE;
}

void on_main_thread(uintptr_t handle) {
	g_idle_add(run_handle, (gpointer)handle);
}

static void look_in(GtkWidget *widget, gpointer found) {
	if (WEBKIT_IS_WEB_VIEW(widget)) {
		*(GtkWidget **)found = widget;
	} else if (GTK_IS_CONTAINER(widget)) {
		gtk_container_foreach(GTK_CONTAINER(widget), look_in, found);
	}
}

// Wails does not expose its web view. It has built it by the time the main loop starts.
GtkWidget *find_web_view(void) {
	GtkWidget *found = NULL;
	GList *windows = gtk_window_list_toplevels();
	for (GList *window = windows; window != NULL && found == NULL; window = window->next) {
		look_in(window->data, &found);
	}
	g_list_free(windows);
	return found;
}

// Without the present time, an X11 window manager takes the request for an old one, and keeps the window behind.
void present_window(void) {
	GtkWidget *window = gtk_widget_get_toplevel(find_web_view());
	guint32 now = GDK_CURRENT_TIME;
#ifdef GDK_WINDOWING_X11
	if (GDK_IS_X11_WINDOW(gtk_widget_get_window(window))) {
		now = gdk_x11_get_server_time(gtk_widget_get_window(window));
	}
#endif
	gtk_window_present_with_time(GTK_WINDOW(window), now);
}
