package server

func (s *server) runRoutes() {}
