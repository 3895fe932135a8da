package daemon

import "github.com/spinney-app/spinney/internal/forecast"

func (d *daemon) newForecaster() *forecast.Forecaster {
	forecaster := forecast.New(forecast.Options{
		Store: d.store, Agents: d.agents, Operations: d.operations, Copies: d.copies, Dir: d.path("forecast"),
		Enabled: func() bool {
			lastGood, _ := d.settings.Current()
			return lastGood.ConflictForecast
		},
	})
	d.copies.OnChange(forecaster.CopyChanged)
	return forecaster
}
