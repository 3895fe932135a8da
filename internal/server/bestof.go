package server

func (s *server) bestOfRoutes() {}
