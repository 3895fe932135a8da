package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/testkit/scriptedagent"
)

func TestOnlyAChoiceThatIsSureToFailIsRefusedBeforehand(t *testing.T) {
	f := newFixture(t)
	f.custom["plain"] = settings.Harness{Command: scriptedagent.Command()}
	f.custom["broken"] = settings.Harness{Command: append(scriptedagent.Command(), "-exit")}
	for _, c := range []struct {
		name    string
		choices harness.Choices
		refusal string
	}{
		{"plain", harness.Choices{Model: "large", Mode: api.ModeAsk}, ""},
		{"plain", harness.Choices{Model: "lage"}, "Choose one of: small, large"},
		{"plain", harness.Choices{Mode: api.ModePlan}, `has no mode "plan"`},
		{"broken", harness.Choices{Model: "lage"}, ""},
		{api.HarnessTerminal, harness.Choices{Mode: api.ModeAsk}, "has no models or modes"},
	} {
		if err := f.CheckChoices(t.Context(), c.name, c.choices); c.refusal == "" {
			assert.NoError(t, err, c)
		} else {
			assert.ErrorContains(t, err, c.refusal, c)
		}
	}
}
