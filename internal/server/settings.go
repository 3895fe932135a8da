package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/settings"
)

func (s *server) settingsRoutes() {
	route(s, operation("PATCH /v1/settings", "updateSettings", "Change settings"),
		func(_ context.Context, in *body[api.UpdateSettings]) (api.Settings, error) {
			return s.settingsAfter(s.Settings.Update(in.Body))
		})
	route(s, operation("POST /v1/settings/harnesses", "saveHarness", "Define a harness in the settings, or change one"),
		func(_ context.Context, in *body[api.SaveHarness]) (api.Settings, error) {
			return s.settingsAfter(s.Settings.SetHarness(in.Body))
		})
	route(s, operation("DELETE /v1/settings/harnesses/{name}", "removeHarness", "Remove a harness from the settings"),
		func(_ context.Context, in *harnessRef) (api.Settings, error) {
			err := s.Settings.RemoveHarness(in.Name)
			if err == nil && s.Settings.Public().DefaultHarness == in.Name && s.Harnesses.Preset(in.Name) == "" {
				err = s.Settings.Update(api.UpdateSettings{DefaultHarness: new(settings.Defaults().DefaultHarness)})
			}
			return s.settingsAfter(err)
		})
}

func (s *server) settingsAfter(err error) (api.Settings, error) { return s.Settings.Public(), err }
