package history

import (
	"encoding/json"
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// ignored holds the accents and vowel points that writers leave out at will, and characters that only steer layout.
// Other marks stay: those of kana and of Indic scripts make different words.
var ignored = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x00ad, Hi: 0x00ad, Stride: 1},
	{Lo: 0x0300, Hi: 0x036f, Stride: 1},
	{Lo: 0x0591, Hi: 0x05bd, Stride: 1},
	{Lo: 0x05c1, Hi: 0x05c2, Stride: 1},
	{Lo: 0x0640, Hi: 0x0640, Stride: 1},
	{Lo: 0x064b, Hi: 0x065f, Stride: 1},
	{Lo: 0x0670, Hi: 0x0670, Stride: 1},
	{Lo: 0x200b, Hi: 0x200f, Stride: 1},
	{Lo: 0x202a, Hi: 0x202e, Stride: 1},
	{Lo: 0x2066, Hi: 0x2069, Stride: 1},
	{Lo: 0xfe00, Hi: 0xfe0f, Stride: 1},
}}

// plainLetters covers the letters whose stroke or ligature Unicode does not take apart, and the quotes that keyboards lack.
var plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i", "æ", "ae", "œ", "oe", "’", "'", "‘", "'", "“", `"`, "”", `"`)

// folded yields each character of a text, with its marks, as its offset and the form in which it is compared.
func folded(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		known := map[string]string{}
		for at, size := 0, 0; at < len(text); at += size {
			var form string
			if text[at] < utf8.RuneSelf {
				size, form = 1, foldedASCII[text[at]:text[at]+1]
			} else {
				size = max(1, norm.NFKC.NextBoundaryInString(text[at:], true))
				var ok bool
				if form, ok = known[text[at:at+size]]; !ok {
					form = foldCharacter(text[at : at+size])
					known[text[at:at+size]] = form
				}
			}
			if !yield(at, form) {
				return
			}
		}
	}
}

var foldedASCII = func() string {
	var forms []byte
	for c := range rune(utf8.RuneSelf) {
		forms = append(forms, byte(unicode.ToLower(blank(c))))
	}
	return string(forms)
}()

func foldCharacter(character string) string {
	bare := strings.Map(func(c rune) rune {
		if unicode.Is(ignored, c) {
			return -1
		}
		return blank(c)
	}, cases.Fold().String(norm.NFKD.String(character)))
	return plainLetters.Replace(norm.NFC.String(bare))
}

// blank turns whatever parts words into a space.
func blank(c rune) rune {
	if unicode.IsSpace(c) || unicode.IsControl(c) {
		return ' '
	}
	return c
}

// fold returns a text without its case and accents.
func fold(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, form := range folded(text) {
		out.WriteString(form)
	}
	return out.String()
}

// unfold returns the part of a text that a part of its folded form came from.
func unfold(text string, start, end int) (from, to int) {
	length := 0
	for at, form := range folded(text) {
		if length >= end && form != "" {
			return from, at
		}
		if length <= start {
			from = at
		}
		length += len(form)
	}
	return from, len(text)
}

var ansiCodes = regexp.MustCompile("\x1b(?:\\[[0-9;?]*[ -/]*[@-~]|\\][^\a\x1b\n]*(?:\a|\x1b\\\\))")

// withoutANSI drops a program's colour codes, which would otherwise split the words that they colour.
func withoutANSI(output string) string {
	if !strings.Contains(output, "\x1b") {
		return output
	}
	return ansiCodes.ReplaceAllString(output, "")
}

var jsonEscapes = regexp.MustCompile(`(?:\\u[[:xdigit:]]{4}|\\["\\/bfnrt])+`)

// withoutEscapes spells out JSON's escapes, in which some encoders hide <, & and all that is not ASCII. The JSON may be cut short.
func withoutEscapes(input string) string {
	return jsonEscapes.ReplaceAllStringFunc(input, func(escapes string) (text string) {
		_ = json.Unmarshal([]byte(`"`+escapes+`"`), &text) // the pattern allows only what is valid
		return text
	})
}
