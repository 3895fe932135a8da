package daemon

import "github.com/spinney-app/spinney/internal/forecast"

func (d *daemon) newForecaster() *forecast.Forecaster {
	return forecast.New(forecast.Options{
		Store: d.store, Agents: d.agents, Operations: d.operations, Dir: d.path("forecast"),
		Enabled: func() bool {
			lastGood, _ := d.settings.Current()
			return lastGood.ConflictForecast
		},
	})
}
