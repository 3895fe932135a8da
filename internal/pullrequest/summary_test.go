package pullrequest

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

func TestChecksThatWereAllSkippedHaveNotPassed(t *testing.T) {
	skipped := api.CICheck{State: api.CISkipped}
	assert.Empty(t, CIOf([]api.CICheck{skipped}))
	assert.Equal(t, api.CIPassed, CIOf([]api.CICheck{skipped, {State: api.CIPassed}}))
	assert.Equal(t, api.CIFailed, CIOf([]api.CICheck{{State: api.CIPending}, {State: api.CIFailed}}))
}
