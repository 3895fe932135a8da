// Takes drops in the box around the web view, which itself takes none: it would open them, and a previewed page could read them.
#include "_cgo_export.h"

static gboolean moved(GtkWidget *box, GdkDragContext *drag, gint x, gint y, guint time, gpointer unused) {
	if (gtk_drag_dest_find_target(box, drag, NULL) != GDK_NONE) {
		dragMoved(x, y);
	}
	return TRUE;
}

static void left(GtkWidget *box, GdkDragContext *drag, guint time, gpointer unused) {
	dragLeft();
}

static void received(GtkWidget *box, GdkDragContext *drag, gint x, gint y, GtkSelectionData *data, guint info, guint time, gpointer unused) {
	if (gtk_selection_data_get_length(data) > 0) {
		char *list = g_strndup((const char *)gtk_selection_data_get_data(data), gtk_selection_data_get_length(data));
		urisDropped(list);
		g_free(list);
	}
}

void accept_drops(void) {
	GtkWidget *box = gtk_widget_get_parent(find_web_view());
	gtk_drag_dest_set(box, GTK_DEST_DEFAULT_MOTION | GTK_DEST_DEFAULT_DROP, NULL, 0, GDK_ACTION_COPY);
	gtk_drag_dest_add_uri_targets(box);
	g_signal_connect(box, "drag-motion", G_CALLBACK(moved), NULL);
	g_signal_connect(box, "drag-leave", G_CALLBACK(left), NULL);
	g_signal_connect(box, "drag-data-received", G_CALLBACK(received), NULL);
}
