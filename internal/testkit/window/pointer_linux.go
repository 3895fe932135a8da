package window

import (
	_ "embed"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
)

//go:embed testdata/drag_source.c
var dragSource string

const dragSteps = 8

// Centre waits until the element is enabled, still and uncovered, and returns its middle, from the window's corner.
func (w *Window) Centre(l Locator) image.Point {
	w.t.Helper()
	var at struct{ X, FromBottom int } // since the menu bar is above the page
	w.waitOn("point", l, &at)
	return image.Pt(at.X, w.size().Y-at.FromBottom)
}

func (w *Window) size() (size image.Point) {
	w.t.Helper()
	geometry, err := w.output("xdotool", "getwindowgeometry", w.id)
	require.NoError(w.t, err, geometry)
	_, dimensions, _ := strings.Cut(geometry, "Geometry: ")
	_, err = fmt.Sscanf(dimensions, "%dx%d", &size.X, &size.Y)
	require.NoError(w.t, err, geometry)
	return size
}

// Resize gives the window this size, and waits for the page to follow.
func (w *Window) Resize(width, height int) {
	w.t.Helper()
	w.run("xdotool", "windowsize", "--sync", w.id, strconv.Itoa(width), strconv.Itoa(height))
	w.WaitUntil(fmt.Sprintf("innerWidth === %d", width))
}

func (w *Window) moveTo(at image.Point, then ...string) {
	w.t.Helper()
	w.run("xdotool", append([]string{"mousemove", "--window", w.id, strconv.Itoa(at.X), strconv.Itoa(at.Y)}, then...)...)
}

// release lets go of the button, and waits until the page knows. WebKit queues the pointer's events apart from keys,
// so on a busy machine a key pressed any sooner arrives first.
func (w *Window) release() {
	w.t.Helper()
	w.Eval(`(window.buttonDown = true, addEventListener("pointerup", () => window.buttonDown = false, {capture: true, once: true}))`, nil)
	w.run("xdotool", "mouseup", "1")
	w.WaitUntil("!window.buttonDown")
}

// Drag presses at one point, and lets go at another once the page has drawn each step on the way.
func (w *Window) Drag(from, to image.Point) {
	w.t.Helper()
	w.moveTo(from, "mousedown", "1")
	for step := range dragSteps + 1 {
		w.moveTo(from.Add(to.Sub(from).Mul(step).Div(dragSteps)))
		w.Eval(painted, nil)
	}
	w.release()
}

// DropFrom drags URIs out of another program, as from a file manager, and drops them on a point.
func (w *Window) DropFrom(uris []string, to image.Point) {
	w.t.Helper()
	const title = "Drag source"
	said := filepath.Join(w.t.TempDir(), "said")
	source := start(w.t, w.Command(w.buildDragSource(), w.env, append([]string{title, said}, uris...)...))
	defer source.kill()
	id := w.Focus(title)
	w.run("xdotool", "mousemove", "--window", id, "20", "20", "mousedown", "1")
	// The two programs agree on a drop only as the pointer moves.
	wiggle := 0
	until := func(word string, move func()) {
		poll(w.t, "the drag to be "+word, func() error {
			if text, _ := os.ReadFile(said); string(text) == word {
				return nil
			}
			wiggle = 20 - wiggle
			move()
			return errors.New("it is not")
		})
	}
	until("begun", func() { w.run("xdotool", "mousemove", "--window", id, strconv.Itoa(35+wiggle), "20") })
	until("welcome", func() { w.moveTo(to.Add(image.Pt(wiggle/10, 0))) })
	w.run("xdotool", "mouseup", "1")
	until("over", func() {})
	source.kill()
	w.run("xdotool", "windowactivate", "--sync", w.id)
}

func (d *Desktop) buildDragSource() string {
	d.t.Helper()
	program := filepath.Join(d.home, "drag-source")
	if _, err := os.Stat(program); err == nil {
		return program
	}
	build := exec.Command("sh", "-c", `cc -x c -o "$0" - $(pkg-config --cflags --libs gtk+-3.0)`, program)
	build.Stdin = strings.NewReader(dragSource)
	output, err := build.CombinedOutput()
	require.NoError(d.t, err, "%s", output)
	return program
}

// OpenMenu clicks the first title in the menu bar, moves along to the one with this index, and selects its first item.
func (w *Window) OpenMenu(index int) {
	w.t.Helper()
	w.WaitUntil(fmt.Sprintf("innerHeight < %d", w.size().Y))
	w.moveTo(image.Pt(20, 100))
	w.Eval(painted, nil)
	w.moveTo(image.Pt(20, 10))
	// The page brings the menus up to date as the pointer leaves it.
	w.WaitUntil("!document.documentElement.matches(':hover')")
	w.Eval("go.main.Shell.InitialAgent()", nil)
	w.run("xdotool", "click", "1")
	for range index {
		w.Press("Right")
	}
	w.Press("Down")
}
