package acp

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ACP has no codes for a provider's limit or outage, so programs pass on its words.
var (
	usageLimit = regexp.MustCompile(`(?i)usage.?limit|rate.?limit|quota|too many requests|resource.?exhausted|exhausted your|` +
		`(hit|reached) your .{0,30}limit|(hour|daily|weekly|monthly|session|spend) limit|credit balance|out of (extra )?usage|` + status(`429`))
	outage = regexp.MustCompile(`(?i)overloaded|high demand|service.?unavailable|bad gateway|gateway time-?out|internal server error|` +
		`internal error encountered|(unable to|cannot) connect|connection (error|refused|reset)|ECONN(REFUSED|RESET)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|` +
		`fetch failed|error sending request|stream disconnected|` + status(`5(0[0234]|29)`))
)

func status(codes string) string { return `(^|error|status|code|HTTP|rejected)\W{0,4}` + codes + `\b` }

func isUsageLimit(code int, reason string) bool {
	return code == http.StatusTooManyRequests || usageLimit.MatchString(reason)
}

// isOutage does not trust the code 500, which Gemini CLI gives for any fault.
func isOutage(code int, reason string) bool {
	return (code > http.StatusNotImplemented && code < 600) || outage.MatchString(reason)
}

const liftsWords = `(?i)(?:again|retry|resets?)\s+`

var (
	liftsAtStamp = regexp.MustCompile(liftsWords + `(?:at |on |after )?(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))`)
	liftsAtEpoch = regexp.MustCompile(`(?:limit reached\||"resets_at":\s*)(\d{10})\b`)
	liftsIn      = regexp.MustCompile(liftsWords + `(?:in|after) ((?:\d[\d.]* ?[a-z]+(?:,? | and )?)+)`)
	lengthPart   = regexp.MustCompile(`(?i)(\d[\d.]*) ?(ms|milli|[dhms])`)
	liftsAtClock = regexp.MustCompile(liftsWords + `(?:at |on )?(?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,? (?:\d{4},? )?(?:at )?)?` +
		`(\d{1,2})(?::(\d\d))? ?([ap]m)(?: \(([\w/+-]+)\))?`)
	lengthUnits = map[string]time.Duration{
		"ms": time.Millisecond, "milli": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
)

// retryAt finds when a message says that a limit lifts, or returns nil.
func retryAt(reason string, now time.Time) *time.Time {
	if match := liftsAtStamp.FindStringSubmatch(reason); match != nil {
		if at, err := time.Parse(time.RFC3339, match[1]); err == nil {
			return &at
		}
	}
	if match := liftsAtEpoch.FindStringSubmatch(reason); match != nil {
		return new(time.Unix(int64(number(match[1])), 0))
	}
	if match := liftsIn.FindStringSubmatch(reason); match != nil {
		var length time.Duration
		for _, part := range lengthPart.FindAllStringSubmatch(match[1], -1) {
			length += time.Duration(number(part[1]) * float64(lengthUnits[strings.ToLower(part[2])]))
		}
		if length > 0 {
			return new(now.Add(length))
		}
	}
	if match := liftsAtClock.FindStringSubmatch(reason); match != nil {
		return nextOnClock(match, now)
	}
	return nil
}

// nextOnClock finds the next such time, in the zone that is named or else in this machine's, which the program shares.
func nextOnClock(match []string, now time.Time) *time.Time {
	month, day, hour, minute, half, zone := match[1], match[2], int(number(match[3]))%12, int(number(match[4])), match[5], match[6]
	if zone != "" {
		place, err := time.LoadLocation(zone)
		if err != nil {
			return nil
		}
		now = now.In(place)
	}
	if strings.EqualFold(half, "pm") {
		hour += 12
	}
	at, years, days := time.Date(now.Year(), now.Month(), now.Day(), hour, minute, 0, 0, now.Location()), 0, 1
	if month != "" {
		date, err := time.Parse("Jan 2", month+" "+day)
		if err != nil {
			return nil
		}
		at, years, days = time.Date(now.Year(), date.Month(), date.Day(), hour, minute, 0, 0, now.Location()), 1, 0
	}
	if at.Before(now.Add(-time.Minute)) { // its seconds were left off
		at = at.AddDate(years, 0, days)
	}
	return &at
}

func number(digits string) float64 {
	value, _ := strconv.ParseFloat(digits, 64) // absent is 0
	return value
}
