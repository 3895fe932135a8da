package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASnoozeEndsAtTheTimeGiven(t *testing.T) {
	now := time.Date(2030, 1, 31, 16, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"90m": "2030-01-31 17:30:00", "2d": "2030-02-02 16:00:00", "15:30": "2030-02-01 15:30:00",
		"tomorrow": "2030-02-01 09:00:00", "2030-03-01": "2030-03-01 09:00:00", "2030-02-01T10:00:00Z": "2030-02-01 11:00:00",
	} {
		at, err := parseWakeTime(text, now)
		require.NoError(t, err, text)
		assert.Equal(t, want, at.In(now.Location()).Format(time.DateTime), text)
	}
	for text, want := range map[string]string{
		"": "not a time", "soon": "not a time", "reset": "not a time", "1.5d": "not a time", "99999999999d": "not a time",
		"0m": "has passed", "-1d": "has passed", "2030-01-31": "has passed",
	} {
		_, err := parseWakeTime(text, now)
		assert.ErrorContains(t, err, want, text)
	}
}
