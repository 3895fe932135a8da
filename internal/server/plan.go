package server

func (s *server) planRoutes() {}
