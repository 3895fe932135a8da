package forge

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

var (
	// Git takes text with a colon before any slash for USER@HOST:PATH. One letter is a Windows drive.
	scpStyle = lexical.Lazy(`^(?:[^/]*@)?(\[[0-9A-Fa-f:.]+\]|[^/:\\@]{2,}):(.*)$`)
	hostName = lexical.Lazy(`^[a-z0-9_:][a-z0-9_.:-]*$`)
	namePart = lexical.Lazy(`^[A-Za-z0-9_.-]{1,100}$`)
	login    = lexical.Lazy(`(?i)\b([a-z][a-z0-9+]*://)[^/\s]*@`)

	topicKinds = map[string]api.OriginKind{"pull": api.OriginPullRequest, "pulls": api.OriginPullRequest, "issues": api.OriginIssue}
)

// address is a remote's, or a link, without its login.
type address struct {
	// scheme is http or https, or empty for git's other protocols, whose ports say nothing of the web pages'.
	scheme string
	// name is the machine's, and port is empty if it is the scheme's usual one.
	name, port string
	path       []string
}

// parseAddress reports false for a path on this machine, and for what is no address at all.
func parseAddress(text string) (a address, ok bool) {
	text = strings.TrimSpace(text)
	var path string
	if strings.Contains(text, "://") {
		parsed, err := url.Parse(Shown(text))
		if err != nil {
			return a, false
		}
		a.name, path = parsed.Hostname(), parsed.Path
		switch parsed.Scheme {
		case "http", "https":
			if a.scheme = parsed.Scheme; parsed.Port() != map[string]string{"http": "80", "https": "443"}[a.scheme] {
				a.port = parsed.Port()
			}
		case "ssh", "git+ssh", "ssh+git", "git":
		default:
			return a, false
		}
	} else if parts := scpStyle().FindStringSubmatch(text); parts != nil && !strings.HasPrefix(parts[2], ":") {
		a.name, path = strings.Trim(parts[1], "[]"), parts[2]
	}
	a.name, a.path = machineName(a.name), strings.FieldsFunc(path, func(c rune) bool { return c == '/' })
	return a, hostName().MatchString(a.name)
}

// machineName gives a machine's name its one spelling.
func machineName(name string) string {
	if name = strings.ToLower(name); name == "www.github.com" || name == "ssh.github.com" {
		return "github.com"
	}
	return name
}

// under returns the repository that the address names on a forge, if it is there.
func (a address) under(forge address, sshHost string) (string, bool) {
	rest, below := a.path, len(a.path) >= len(forge.path) && slices.Equal(a.path[:len(forge.path)], forge.path)
	if a.scheme != "" {
		if !below || a.name != forge.name || a.port != forge.port {
			return "", false
		}
		return repositoryName(rest[len(forge.path):])
	}
	if below && len(rest) > 2 {
		rest = rest[len(forge.path):]
	}
	if len(rest) != 2 || a.name != forge.name && !strings.EqualFold(a.name, sshHost) {
		return "", false
	}
	return repositoryName(rest)
}

// repositoryName reads OWNER/NAME from the start of a path.
func repositoryName(path []string) (string, bool) {
	if len(path) < 2 {
		return "", false
	}
	name := path[0] + "/" + strings.TrimSuffix(path[1], ".git")
	return name, IsRepositoryName(name)
}

// IsRepositoryName reports whether text is OWNER/NAME, and so is safe in a forge's paths.
func IsRepositoryName(text string) bool {
	parts := strings.Split(text, "/")
	return len(parts) == 2 && !slices.ContainsFunc(parts, func(part string) bool { return !namePart().MatchString(part) || part == "." || part == ".." })
}

// topic finds .../OWNER/NAME/pull/NUMBER, or the like, and returns how much of the path ends with NAME.
func (a address) topic() (kind api.OriginKind, number, end int) {
	for end := 2; a.scheme != "" && end+1 < len(a.path); end++ {
		digits := strings.TrimSuffix(strings.TrimSuffix(a.path[end+1], ".diff"), ".patch")
		if number, err := strconv.ParseUint(digits, 10, 31); topicKinds[a.path[end]] != "" && err == nil && number > 0 {
			return topicKinds[a.path[end]], int(number), end
		}
	}
	return "", 0, len(a.path)
}

// site is where the web pages would start if the address were on a forge.
func (a address) site() (string, bool) {
	_, _, end := a.topic()
	if end < 2 || a.scheme == "" && end != 2 {
		return "", false
	}
	site := url.URL{Scheme: a.scheme, Host: a.name, Path: strings.Join(a.path[:end-2], "/")}
	if a.scheme == "" {
		site.Scheme = "https"
	}
	if strings.Contains(a.name, ":") {
		site.Host = "[" + a.name + "]"
	}
	if a.port != "" {
		site.Host += ":" + a.port
	}
	return site.String(), true
}

// ParseLink reads a link to a pull request or an issue. Registry.Locate names its repository.
func ParseLink(link string) (kind api.OriginKind, number int, ok bool) {
	a, _ := parseAddress(link)
	kind, number, _ = a.topic()
	return kind, number, number > 0
}

// Shown takes the logins out of the URLs in a text.
func Shown(text string) string { return login().ReplaceAllString(text, "$1") }
