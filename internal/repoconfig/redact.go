package repoconfig

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	hidden = "[hidden]"
	// secretWord has no character that a shell acts on, so hiding one cannot hide a command.
	secretWord = `[\w.+/=~%@:-]`
	secretName = `(?:key|token|secret|passw(?:or)?d|passphrase|pwd|credentials?|authorization|cookie|signature|dsn|_pat|_pass)`
)

var (
	namesSecret = regexp.MustCompile(`(?i)` + secretName + `(?:$|[_.-])|^headers\.|\.headers\.|http_headers\.`)
	// Each expression keeps its first group, and hides the rest of its match.
	secrets = []*regexp.Regexp{
		regexp.MustCompile(`(?i)(\b(?:bearer|basic) +)` + secretWord + `{8,}`),
		regexp.MustCompile(`(?i)(` + secretName + `\\?["']?(?:=|: *| = )\\?["']?)\w` + secretWord + `{5,}`),
		regexp.MustCompile(`(?i)(\s--?[\w-]*` + secretName + `"?[ ,]+["']?)\w` + secretWord + `*`),
		regexp.MustCompile(`()\b(?:sk-|sk_live_|sk_test_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w.-]{12,}`),
	}
	urlPassword = regexp.MustCompile(`(://[\w.%-]*:)[\w.+=~%!*-]+@`)
	// Webhooks and hosted servers put their secret in the address.
	urlPart   = regexp.MustCompile(`https?://[^\s/"'` + "`" + `]+[/?][\w.+/=~%@:?&-]*`)
	longToken = regexp.MustCompile(`[A-Za-z0-9_-]{24,}`)
	// onlyVariables is a value that holds no secret itself.
	onlyVariables = regexp.MustCompile(`^(?:[A-Za-z]{1,10} )?(?:\$\{[\w:]+\}|\$\w+|\{env:\w+\})*$`)
)

// redact hides what looks like a secret in a text that is shown and stored.
func redact(text string) string {
	for _, secret := range secrets {
		text = secret.ReplaceAllStringFunc(text, func(found string) string {
			kept := secret.FindStringSubmatch(found)[1]
			if rest := strings.ToLower(found[len(kept):]); rest == "bearer" || strings.HasPrefix(rest, "process.env") || strings.HasPrefix(rest, "os.") {
				return found
			}
			return kept + hidden
		})
	}
	text = urlPassword.ReplaceAllString(text, "${1}"+hidden+"@")
	return urlPart.ReplaceAllStringFunc(text, func(address string) string {
		start := strings.Index(address, "//") + 2
		start += strings.IndexAny(address[start:], "/?") // the host always shows
		return address[:start] + longToken.ReplaceAllStringFunc(address[start:], func(token string) string {
			if strings.ContainsAny(token, "0123456789") {
				return hidden
			}
			return token
		})
	})
}

// flatten lays out a value of a JSON or TOML file with one line for each thing that it sets.
func flatten(key string, value any) (lines []string) {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			lines = append(lines, flatten(strings.TrimPrefix(key+"."+name, "."), value[name])...)
		}
		return lines
	case []any:
		if slices.ContainsFunc(value, func(item any) bool { _, is := item.(map[string]any); return is }) {
			for _, item := range value {
				lines = append(lines, flatten(key, item)...)
			}
			return lines
		}
	}
	return []string{key + " = " + show(key, value)}
}

// show gives one value. That of a header, or of a variable that is named like a secret, shows only the variables that it uses.
func show(key string, value any) string {
	text, isText := value.(string)
	if !isText {
		text = compact(value)
	}
	// A server's own name may be any word, so only the last part of the key counts, unless it is under headers.
	last := key[strings.LastIndex(key, ".")+1:]
	if _, isFlag := value.(bool); isFlag || onlyVariables.MatchString(text) || !namesSecret.MatchString(last) && !strings.Contains(strings.ToLower(key), "headers.") {
		return redact(text)
	}
	shown := hidden
	for _, match := range variable.FindAllStringSubmatch(text, -1) {
		shown += " ${" + match[1] + "}"
	}
	return shown
}

func compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil { // it holds TOML's inf or nan, and the rest must still be seen
		return fmt.Sprintf("%#v", value)
	}
	return strings.TrimSpace(text.String())
}

// Conceal hides, in a server's error or log, the secrets that it was given.
func (s MCPServer) Conceal(text string) string {
	values := slices.Collect(maps.Values(s.Headers))
	for name, value := range s.Env {
		if namesSecret.MatchString(name) {
			values = append(values, value)
		}
	}
	values = append(values, s.filledIn...)
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	for _, value := range values {
		if value = strings.TrimPrefix(value, "Bearer "); len(value) >= 6 {
			text = strings.ReplaceAll(text, value, hidden)
		}
	}
	return redact(text)
}
