package agent

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACommandThatKeepsWritingIsSurveyedEverLessOften(t *testing.T) {
	assert.Equal(t, slowSurveyDelay, delayAfter(0))
	assert.Equal(t, slowSurveyDelay, delayAfter(promptSurveys))
	assert.Equal(t, 4*slowSurveyDelay, delayAfter(promptSurveys+2))
	assert.Equal(t, longestSurveyDelay, delayAfter(1000))
}
