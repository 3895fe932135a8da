package artifact

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

func TestTheTypeComesFromTheContent(t *testing.T) {
	for start, want := range map[string]string{
		"\x89PNG\r\n\x1a\n\x00\x00":                "image/png",
		"\x1a\x45\xdf\xa3\x9f\x42\x86\x81\x01":     "video/webm",
		"\x00\x00\x00\x20ftypisom\x00\x00\x02\x00": "video/mp4",
		"\x00\x00\x00\x14ftypqt  \x00\x00\x02\x00": "video/quicktime",
		"%PDF-1.7\n":                                "application/pdf",
		"<!DOCTYPE html><script>run()</script>":     plainText,
		`<?xml version="1.0"?><svg onload="run()">`: plainText,
		"BM25 scores follow":                        plainText,
		"\x1b[31mFAIL\x1b[0m in the last caf\xc3":   plainText,
		"<html>\x00":                                "application/octet-stream",
	} {
		assert.Equal(t, want, mediaTypeOf([]byte(start)), "%q", start)
	}
}

func TestWhatAnAgentWroteStaysTextInAComment(t *testing.T) {
	of := func(name, mediaType, caption string, way api.AttachWay) entry {
		e := entry{raw: "https://forge.example/a (1)", page: "https://forge.example/page"}
		e.ID, e.Name, e.MediaType, e.Bytes, e.Caption, e.Way = "id", name, mediaType, 2048, caption, way
		return e
	}
	log := of("a&b.log", plainText, "</summary> @owner", api.AttachQuote)
	log.quote = quoteOf([]byte("\x1b[31m```\x1b[0m\r/approve\r\n</details>\n"))
	image := of("[a](b).png", "image/png", "<img src=x>\n/lgtm https://example.com", api.AttachUpload)
	caption := "\\<img src=x\\> /lgtm https:\u200b//example.com"
	assert.Equal(t, []string{
		"Saved by the coding agent as it worked:",
		"<details><summary><code>a&amp;b.log</code> &lt;/summary&gt; @\u200bowner</summary>",
		" ````text\n ```\n /approve\n </details>\n ````",
		"</details>",
		`**[\[a\](b).png](https://forge.example/page)** (2 KiB) ` + caption,
		"![" + caption + "](https://forge.example/a%20%281%29)",
		"<!-- spinney artifacts key -->",
	}, strings.Split(commentOn(posting{key: "key", entries: []entry{log, image}}), "\n\n"))

	assert.Equal(t, "id-a-b-.png", image.fileName())
	assert.Equal(t, "id-page.html.txt", of("page.html", plainText, "", api.AttachUpload).fileName())
	assert.Equal(t, "id-shot.txt.png", of("shot.txt", "image/png", "", api.AttachUpload).fileName())
}
