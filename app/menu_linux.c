// A menu bar whose items show their keys and never take them.
#include <webkit2/webkit2.h>
#include "_cgo_export.h"

static GtkWidget *bar;
static GtkCssProvider *bar_style;

static void make_bar(void) {
	GtkWidget *column = gtk_bin_get_child(GTK_BIN(gtk_widget_get_toplevel(find_web_view())));
	bar = gtk_menu_bar_new();
	gtk_box_pack_start(GTK_BOX(column), bar, FALSE, FALSE, 0);
	gtk_box_reorder_child(GTK_BOX(column), bar, 0);
	// F10 would open it, and programs in a terminal use that key.
	g_object_set(gtk_widget_get_settings(bar), "gtk-menu-bar-accel", "", NULL);
	bar_style = gtk_css_provider_new();
	gtk_style_context_add_provider_for_screen(gtk_widget_get_screen(bar), GTK_STYLE_PROVIDER(bar_style), GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}

void style_menu_bar(const char *style, gboolean visible) {
	static char *current;
	if (bar == NULL) {
		make_bar();
	}
	if (g_strcmp0(style, current) != 0) {
		gtk_css_provider_load_from_data(bar_style, style, -1, NULL);
		g_free(current);
		current = g_strdup(style);
	}
	gtk_widget_set_visible(bar, visible);
}

static void destroy(GtkWidget *item, gpointer unused) {
	gtk_widget_destroy(item);
}

// menu_to_fill keeps a menu's items while their layout is the same, since it may be open with one of them selected.
GtkWidget *menu_to_fill(const char *label, const char *layout) {
	GtkWidget *menu = g_object_get_data(G_OBJECT(bar), label);
	if (menu == NULL) {
		GtkWidget *title = gtk_menu_item_new_with_label(label);
		menu = gtk_menu_new();
		gtk_menu_set_reserve_toggle_size(GTK_MENU(menu), FALSE);
		gtk_menu_item_set_submenu(GTK_MENU_ITEM(title), menu);
		gtk_menu_shell_append(GTK_MENU_SHELL(bar), title);
		gtk_widget_show(title);
		g_object_set_data(G_OBJECT(bar), label, menu);
	}
	if (g_strcmp0(layout, g_object_get_data(G_OBJECT(menu), "layout")) != 0) {
		gtk_container_foreach(GTK_CONTAINER(menu), destroy, NULL);
		g_object_set_data_full(G_OBJECT(menu), "layout", g_strdup(layout), g_free);
	}
	return menu;
}

static void choose(GtkMenuItem *item, gpointer id) {
	menuItemChosen(id);
}

static GtkWidget *item_at(GtkWidget *menu, int place, const char *id) {
	GList *items = gtk_container_get_children(GTK_CONTAINER(menu));
	GtkWidget *item = g_list_nth_data(items, place);
	g_list_free(items);
	if (item == NULL) {
		item = *id ? gtk_menu_item_new_with_label("") : gtk_separator_menu_item_new();
		g_signal_connect_data(item, "activate", G_CALLBACK(choose), g_strdup(id), (GClosureNotify)g_free, 0);
		gtk_menu_shell_append(GTK_MENU_SHELL(menu), item);
		gtk_widget_show(item);
	}
	return item;
}

void put_menu_item(GtkWidget *menu, int place, const char *id, const char *label, gboolean enabled, const char *key, gboolean control, gboolean shift, gboolean alt) {
	GtkWidget *item = item_at(menu, place, id);
	if (*id) {
		gtk_menu_item_set_label(GTK_MENU_ITEM(item), label);
		gtk_widget_set_sensitive(item, enabled);
	}
	if (*key) {
		guint value = key[1] ? gdk_keyval_from_name(key) : gdk_unicode_to_keyval(key[0]);
		GdkModifierType modifiers = (control ? GDK_CONTROL_MASK : 0) | (shift ? GDK_SHIFT_MASK : 0) | (alt ? GDK_MOD1_MASK : 0);
		gtk_accel_label_set_accel(GTK_ACCEL_LABEL(gtk_bin_get_child(GTK_BIN(item))), value, modifiers);
	}
}

void edit_in_page(const char *command) {
	webkit_web_view_execute_editing_command(WEBKIT_WEB_VIEW(find_web_view()), command);
}
