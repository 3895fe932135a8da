package real_test

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness/builtin"
	"github.com/spinney-app/spinney/internal/model/openai"
	"github.com/spinney-app/spinney/internal/model/provider"
	"github.com/spinney-app/spinney/internal/model/wire"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
)

const builtinSettings = `{"providers": {"lab": {"api": "openai-chat", "baseUrl": "%s/v1", "models": {"m1": %[2]s, "m2": %[2]s}}}}`

// builtin makes the built-in harness as the daemon does, with one of its three formats. The daemon's tests have the others.
func (f *fixture) builtin(tracker *proc.Tracker) *builtin.Harness {
	f.user.WriteFile(f, ".spinney/settings.json", fmt.Sprintf(builtinSettings, f.model.URL, `{"images": true, "prices": {"input": 3, "output": 15}}`))
	models := provider.New(provider.Options{
		Settings: settings.Open(filepath.Join(f.spinneyHome(), "settings.json"), func(api.Settings) {}),
		Keys:     secret.Open(f.spinneyHome()),
		APIs:     map[api.ProviderAPI]func(wire.Endpoint) wire.API{api.APIOpenAIChat: openai.NewChat},
	})
	f.Cleanup(models.Close)
	return builtin.New(builtin.Options{Dir: filepath.Join(f.spinneyHome(), "sessions"), Models: models, Tracker: tracker, FirstRetry: time.Millisecond})
}

func (f *fixture) spinneyHome() string { return filepath.Join(f.user.Home, ".spinney") }
