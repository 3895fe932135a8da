package server

func (s *server) gatherRoutes() {}
