package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spinney-app/spinney/internal/model"
)

// Refusal is an error as a provider sent it. Status is 0 for one inside a stream.
type Refusal struct {
	Status int
	Header http.Header
	Body   []byte
}

// Error leaves out the body, which may repeat the key.
func (r *Refusal) Error() string {
	return fmt.Sprintf("the provider answered with status %d", r.Status)
}

// complaint is the content of a refusal, whichever of the servers' shapes it had.
type complaint struct {
	status  int
	message string
	// codes holds the types and codes, joined.
	codes         string
	contextTokens int
}

func (r *Refusal) read() complaint {
	c := complaint{status: r.Status}
	var parsed any
	if json.Unmarshal(r.Body, &parsed) == nil {
		c.gather(parsed)
	} else if text := bytes.TrimSpace(r.Body); !bytes.HasPrefix(text, []byte("<")) {
		c.message = string(text)
	}
	return c
}

func (c *complaint) gather(value any) {
	switch value := value.(type) {
	case string:
		c.message = strings.TrimSpace(c.message + " " + value)
	case []any:
		for _, each := range value {
			c.gather(each)
		}
	case map[string]any:
		for _, key := range []string{"type", "code", "error_code", "error_type"} {
			if status, isNumber := value[key].(float64); isNumber && c.status < 400 && status >= 400 && status < 600 {
				c.status = int(status)
			} else if code, isText := value[key].(string); isText {
				c.codes += " " + code
			}
		}
		if size, given := value["n_ctx"].(float64); given { // llama.cpp
			c.contextTokens = int(size)
		}
		// OpenRouter passes on the words of the provider behind it in metadata.raw.
		for _, key := range []string{"message", "error", "detail", "details", "metadata", "raw"} {
			c.gather(value[key])
		}
	}
}

func phrases(list ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join(list, "|"))
}

var (
	overflow = phrases(`context_length_exceeded`, `exceed_context_size`, `request_too_large`, `prompt is too long`, `maximum context length`,
		`exceeds? (the )?(available )?context`, `context (length|size|window) (has been )?exceeded`, `context length of only`,
		`exceeds the maximum number of tokens`, `maximum prompt length`, `request too large`, `reduce the length of the messages`)
	quota = phrases(`insufficient_quota`, `billing_(error|hard_limit)`, `spend_limit`, `usage_limit`, `credit balance`, `insufficient (credits|balance)`,
		`api usage limits`, `per.day`)
	aboutImage = phrases(`\bimages?\b`, `image_(url|parse|dimensions)`, `invalid_image`, `\bvision\b`, `multimodal`)
	// llama.cpp answers these with status 500, though no retry cures them.
	unsupported = phrases(`not supported`, `requires --jinja`, `jinja exception`)
	moderated   = phrases(`moderation`, `flagged`)
	// statusOfCode stands in for the status of an error inside a stream.
	statusOfCode = []struct {
		code   *regexp.Regexp
		status int
	}{
		{phrases(`rate_limit`), http.StatusTooManyRequests},
		{phrases(`authentication`, `permission`, `invalid_api_key`), http.StatusUnauthorized},
		{phrases(`invalid_`, `not_found`, `policy`), http.StatusBadRequest},
	}
)

func (c complaint) fault() model.Fault {
	status, text := c.status, c.codes+" "+c.message
	if status < http.StatusMultipleChoices {
		status = http.StatusBadGateway
		for _, known := range statusOfCode {
			if known.code.MatchString(c.codes) {
				status = known.status
				break
			}
		}
	}
	passing := status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || status == http.StatusConflict
	lasting := !passing || (status == http.StatusInternalServerError && unsupported.MatchString(text))
	switch {
	case c.status > 0 && c.status < http.StatusBadRequest && c.message == "":
		return model.FaultInvalid
	case status == http.StatusPaymentRequired, quota.MatchString(text):
		return model.FaultQuota
	case status == http.StatusUnauthorized, status == http.StatusForbidden && !moderated.MatchString(text):
		return model.FaultAuth
	case status == http.StatusRequestEntityTooLarge, overflow.MatchString(text):
		return model.FaultOverflow
	case status == http.StatusTooManyRequests:
		return model.FaultRateLimit
	case !lasting:
		return model.FaultOutage
	case aboutImage.MatchString(text):
		return model.FaultImage
	default:
		return model.FaultInvalid
	}
}

var namedLimit = regexp.MustCompile(`(?i)(?:maximum (?:context|prompt) length is|context length of only|tokens >|context size \(|\d+ \+ \d+ >) ?(\d+)`)

func (c complaint) limit() int {
	if match := namedLimit.FindStringSubmatch(c.message); match != nil && c.contextTokens == 0 {
		c.contextTokens, _ = strconv.Atoi(match[1]) // 0 is unknown
	}
	return c.contextTokens
}

var namedWait = regexp.MustCompile(`(?i)try again in ((?:[\d.]+(?:ms|s|m|h))+)`)

// wait reads a date against the provider's own clock, if it sent that.
func (r *Refusal) wait(message string) time.Duration {
	var byDate, inWords time.Duration
	if until, err := http.ParseTime(r.Header.Get("Retry-After")); err == nil {
		now, err := http.ParseTime(r.Header.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		byDate = max(until.Sub(now), 0)
	}
	if match := namedWait.FindStringSubmatch(message); match != nil {
		inWords, _ = time.ParseDuration(match[1]) // 0 is unknown
	}
	return cmp.Or(r.duration("Retry-After-Ms", "ms"), r.duration("Retry-After", "s"), byDate, inWords)
}

func (r *Refusal) duration(header, unit string) time.Duration {
	parsed, _ := time.ParseDuration(r.Header.Get(header) + unit) // 0 is unknown
	return max(parsed, 0)
}
