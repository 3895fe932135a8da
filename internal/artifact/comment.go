package artifact

import (
	"cmp"
	"fmt"
	"html"
	"path"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

// GitHub takes 65,536 characters in a comment, and the captions and links need some.
const (
	maxQuotedBytes = 16 << 10
	maxQuotesBytes = 32 << 10
)

// entry is one artifact in a comment: a quote, or else the addresses of its bytes and of the page that shows them.
type entry struct {
	api.AttachedArtifact
	quote, raw, page string
}

// extensions has, for each type, those that forges show or take it by. The first is added to a name that has none of them.
var extensions = map[string][]string{
	"image/png": {".png"}, "image/jpeg": {".jpg", ".jpeg"}, "image/gif": {".gif"}, "image/webp": {".webp"},
	"video/webm": {".webm"}, "video/mp4": {".mp4"}, "video/quicktime": {".mov"},
	plainText: {".txt", ".log", ".json", ".csv", ".md", ".patch"},
}

var (
	notInFileName = lexical.Lazy(`[^A-Za-z0-9._]+`)
	terminalCodes = lexical.Lazy(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))?`)
	inlineMarks   = lexical.Lazy("[\\\\`*_\\[\\]<>#&~|$]")
	// A forge would make a link or a mention of these, escaped or not.
	unlinked   = strings.NewReplacer("@", "@\u200b", "://", ":\u200b//", "www.", "www\u200b.")
	linkEscape = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", "\n", "%0A")
)

// fileName needs no escaping in a link, and is no other artifact's.
func (e entry) fileName() string {
	name := e.ID + "-" + strings.Trim(notInFileName().ReplaceAllString(e.Name, "-"), "-")
	if known := extensions[e.MediaType]; known != nil && !slices.Contains(known, strings.ToLower(path.Ext(name))) {
		name += known[0]
	}
	return name
}

// marker ends the comment. Autopilot passes over one that ends so.
func marker(key string) string { return "<!-- spinney artifacts " + key + " -->" }

// commentOn is posted under the user's name, so nothing that the agent wrote starts a line, where a bot could take it for a command.
func commentOn(p posting) string {
	blocks := []string{"Saved by the coding agent as it worked:"}
	for _, e := range p.entries {
		if e.Way == api.AttachQuote {
			summary := "<code>" + html.EscapeString(e.Name) + "</code> " + html.EscapeString(unlinked.Replace(api.OneLine(e.Caption, api.MaxCaptionRunes)))
			blocks = append(blocks, "<details><summary>"+strings.TrimSpace(summary)+"</summary>", e.quote, "</details>")
			continue
		}
		name, raw := literal(e.Name), linkEscape.Replace(e.raw)
		blocks = append(blocks, strings.TrimSpace(fmt.Sprintf("**[%s](%s)** (%s) %s", name, linkEscape.Replace(e.page), lexical.Bytes(e.Bytes), literal(e.Caption))))
		switch kind, _, _ := strings.Cut(e.MediaType, "/"); {
		case extensions[e.MediaType] == nil:
		case kind == "image":
			blocks = append(blocks, fmt.Sprintf("![%s](%s)", cmp.Or(literal(e.Caption), name), raw))
		case kind == "video" && e.Way == api.AttachUpload: // GitHub plays none from a repository
			blocks = append(blocks, `<video controls src="`+html.EscapeString(raw)+`"></video>`)
		}
	}
	if p.Ref != "" {
		blocks = append(blocks, fmt.Sprintf("<sub>The linked files are in %s under <code>%s</code>, and are no part of this pull request.</sub>", html.EscapeString(p.PublishedIn), p.Ref))
	}
	return strings.Join(append(blocks, marker(p.key)), "\n\n")
}

func literal(text string) string {
	return inlineMarks().ReplaceAllString(unlinked.Replace(api.OneLine(text, api.MaxCaptionRunes)), `\$0`)
}

// quoteOf indents the whole block by a space, which Markdown takes off again.
func quoteOf(content []byte) string {
	text := terminalCodes().ReplaceAllString(strings.ToValidUTF8(string(content), "\uFFFD"), "")
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return " " + strings.ReplaceAll(lexical.Fenced("text", text), "\n", "\n ")
}
