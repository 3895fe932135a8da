// What the window does with GTK directly. All but on_main_thread must be called on GTK's thread.
#include <stdint.h>
#include <stdlib.h>
#include <gtk/gtk.h>

void on_main_thread(uintptr_t handle);
GtkWidget *find_web_view(void);
void present_window(void);

void style_menu_bar(const char *style, gboolean visible);
GtkWidget *menu_to_fill(const char *label, const char *layout);
void put_menu_item(GtkWidget *menu, int place, const char *id, const char *label, gboolean enabled, const char *key, gboolean control, gboolean shift, gboolean alt);
void edit_in_page(const char *command);

void accept_drops(void);
