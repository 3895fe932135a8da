package daemon

import "github.com/spinney-app/spinney/internal/forecast"

func (d *daemon) newForecaster() *forecast.Forecaster { return &forecast.Forecaster{} }
