package forge

import (
	"bytes"
	"errors"
	"io"
	"net/url"
	"strings"
	"unicode"
)

// Tail reads a log to its end and returns the whole lines in its last MaxLogBytes, as valid UTF-8.
func Tail(log io.Reader) (string, error) {
	var kept bytes.Buffer
	cut := false
	for {
		_, err := io.CopyN(&kept, log, MaxLogBytes)
		if extra := kept.Len() - MaxLogBytes; extra > 0 {
			cut = kept.Next(extra)[extra-1] != '\n'
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return "", err
		}
	}
	text := kept.String()
	if _, rest, _ := strings.Cut(text, "\n"); cut && rest != "" {
		text = rest
	}
	return strings.ToValidUTF8(text, "?"), nil
}

// Quote makes what a forge said fit in a message: one short line, with nothing that a terminal would act on.
func Quote(text string) string {
	const most = 300
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > most {
		return string(line[:most]) + "…"
	}
	return string(line)
}

// WebLink returns a link that a forge gave if it is to a web page, and otherwise nothing.
func WebLink(link string) string {
	if u, err := url.Parse(link); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return ""
	}
	return link
}
