package server

func (s *server) evidenceRoutes() {}
