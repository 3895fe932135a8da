// Usage: drag-source TITLE FILE URI...
// A small window from which the URIs can be dragged. FILE says how far the drag has got: begun, welcome or over.
#include <gtk/gtk.h>

static char *progress;

static void say(const char *word) {
	g_file_set_contents(progress, word, -1, NULL);
}

static gboolean watch(gpointer drag) {
	if (gdk_drag_context_get_selected_action(drag) == 0) {
		return G_SOURCE_CONTINUE;
	}
	say("welcome");
	return G_SOURCE_REMOVE;
}

static void begin(GtkWidget *source, GdkDragContext *drag, gpointer unused) {
	say("begun");
	g_timeout_add(10, watch, g_object_ref(drag));
}

static void give(GtkWidget *source, GdkDragContext *drag, GtkSelectionData *data, guint info, guint time, gpointer uris) {
	gtk_selection_data_set_uris(data, uris);
}

static void end(GtkWidget *source, GdkDragContext *drag, gpointer unused) {
	say("over");
}

int main(int argc, char **argv) {
	gtk_init(&argc, &argv);
	progress = argv[2];
	GtkWidget *window = gtk_window_new(GTK_WINDOW_TOPLEVEL);
	GtkWidget *source = gtk_event_box_new();
	gtk_container_add(GTK_CONTAINER(window), source);
	gtk_window_set_title(GTK_WINDOW(window), argv[1]);
	gtk_window_set_default_size(GTK_WINDOW(window), 70, 40);
	gtk_window_move(GTK_WINDOW(window), 0, 0);
	gtk_drag_source_set(source, GDK_BUTTON1_MASK, NULL, 0, GDK_ACTION_COPY);
	gtk_drag_source_add_uri_targets(source);
	g_signal_connect(source, "drag-begin", G_CALLBACK(begin), NULL);
	g_signal_connect(source, "drag-data-get", G_CALLBACK(give), argv + 3);
	g_signal_connect(source, "drag-end", G_CALLBACK(end), NULL);
	gtk_widget_show_all(window);
	gtk_main();
}
