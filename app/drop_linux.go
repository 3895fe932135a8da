package main

import (
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/wailsapp/wails/v2/pkg/runtime"
)

const (
	maxDropped = 200
	// maxDroppedBytes is more than one message holds, so that the composer's own limits are what the user meets.
	maxDroppedBytes = 32 << 20
)

var imageExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".webp"}

// lastDrop is set by GTK alone, never by the page.
var lastDrop atomic.Pointer[[]string]

// DroppedFile is a file or folder that was dropped on the window.
type DroppedFile struct {
	Path string `json:"path"`
	// Data is set for an image, and Problem if that could not be read.
	Data    []byte `json:"data,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// TakeDrop returns what was last dropped, once. It takes no path, so the page can read nothing that the user did not hand it.
func (*Shell) TakeDrop() []DroppedFile {
	files := []DroppedFile{}
	paths := lastDrop.Swap(nil)
	if paths == nil {
		return files
	}
	room := int64(maxDroppedBytes)
	for _, path := range *paths {
		file := DroppedFile{Path: path}
		if slices.Contains(imageExtensions, strings.ToLower(filepath.Ext(path))) {
			var err error
			if file.Data, err = readImage(path, room); err != nil {
				file.Problem = err.Error()
			}
			room -= int64(len(file.Data))
		}
		files = append(files, file)
	}
	return files
}

// readImage returns nothing for a folder or a pipe with an image's name.
func readImage(path string, room int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	if info.Size() > room {
		return nil, fmt.Errorf("%s does not fit: an image may be 20 MiB, and one message holds 23 MiB", filepath.Base(path))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, room))
}

// localPaths reads a text/uri-list, and leaves out links and other computers' files.
func localPaths(list string) []string {
	self, _ := os.Hostname()
	var paths []string
	for line := range strings.Lines(list) {
		uri, err := url.Parse(strings.TrimSpace(line))
		if err == nil && uri.Scheme == "file" && slices.Contains([]string{"", "localhost", self}, uri.Host) && filepath.IsAbs(uri.Path) {
			paths = append(paths, uri.Path)
		}
	}
	return paths[:min(len(paths), maxDropped)]
}

func (s *Shell) dragMoved(x, y int) {
	runtime.EventsEmit(s.attached(), "spinney:drag", fmt.Sprintf("%d,%d", x, y))
}

func (s *Shell) dragLeft() { runtime.EventsEmit(s.attached(), "spinney:drag", "") }

func (s *Shell) urisDropped(list string) {
	lastDrop.Store(new(localPaths(list)))
	runtime.EventsEmit(s.attached(), "spinney:drop", "")
}
