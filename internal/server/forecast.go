package server

func (s *server) forecastRoutes() {}
