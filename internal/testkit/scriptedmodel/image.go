package scriptedmodel

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
)

// imageType gives the media type of base64 data, or "" unless it is one of the four that the APIs take.
func imageType(encoded string) string {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if found := http.DetectContentType(data); err == nil && slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, found) {
		return found
	}
	return ""
}

// validImageURL passes any address but that of data which is no image.
func validImageURL(url string) bool {
	_, encoded, _ := strings.Cut(url, ";base64,")
	return !strings.HasPrefix(url, "data:") || imageType(encoded) != ""
}
