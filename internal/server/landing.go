package server

func (s *server) landingRoutes() {}
