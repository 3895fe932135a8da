package history

import (
	"regexp"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxParsedBytes bounds the time that a text made to be slow can take.
const maxParsedBytes = 64 << 10

var (
	// Viewers differ in where a table or a bare link ends a piece of code, so a text must pass as both.
	dialects = []parser.Parser{goldmark.DefaultParser(), goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()}

	startsIndented = regexp.MustCompile(`^\s*(  |\t)`)
	ownHeading     = regexp.MustCompile(`^\W*(You|You, steering|Agent|Turn \d+.*)\W*$`)
)

// prose returns an agent's Markdown as it is, or in a code block if it would be more than formatted text.
func prose(markdown string) string {
	// An indented start would join a list that ends the reply before it.
	if markdown = tidy(markdown); startsIndented.MatchString(markdown) || !isInert(markdown) {
		return fenced("markdown", markdown)
	}
	return markdown
}

// quotedProse is prose in a quote.
func quotedProse(markdown string) string {
	// The quote itself is judged, since its marks move the tab stops that decide what is code.
	if quote := quoted(markdown); isInert(quote) {
		return quote
	}
	return fenced("markdown", markdown)
}

// isInert reports that Markdown makes a viewer run and load nothing, and changes nothing of what surrounds it.
func isInert(markdown string) bool {
	if len(markdown) > maxParsedBytes {
		return false
	}
	source := []byte(markdown + "\n\n***\n")
	for _, dialect := range dialects {
		found := parser.NewContext()
		document := dialect.Parse(text.NewReader(source), parser.WithContext(found))
		// A block that is left open swallows the rule, and a link's definition holds for the whole file.
		inert := document.LastChild().Kind() == ast.KindThematicBreak && len(found.References()) == 0
		_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
			inert = inert && !isActive(node, source)
			return ast.WalkContinue, nil
		})
		if !inert {
			return false
		}
	}
	return true
}

func isActive(node ast.Node, source []byte) bool {
	switch node := node.(type) {
	case *ast.HTMLBlock, *ast.RawHTML, *ast.Image:
		return true
	case *ast.Link:
		return html.IsDangerousURL(util.URLEscape(node.Destination, true))
	case *ast.AutoLink:
		return html.IsDangerousURL(node.URL(source))
	case *ast.Heading:
		return ownHeading.Match(node.Lines().Value(source))
	default:
		return false
	}
}
