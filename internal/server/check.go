package server

func (s *server) checkRoutes() {}
