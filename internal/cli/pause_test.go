package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATimeOfDayIsTheNextOne(t *testing.T) {
	now := time.Date(2030, 1, 1, 16, 0, 0, 0, time.UTC)
	for text, wait := range map[string]time.Duration{"17:30": 90 * time.Minute, "9:00": 17 * time.Hour, "90m": 90 * time.Minute, "2030-01-01T18:00:00+01:00": time.Hour} {
		at, err := parseWhen(text, now)
		require.NoError(t, err)
		assert.Equal(t, wait, at.Sub(now), text)
	}
}
