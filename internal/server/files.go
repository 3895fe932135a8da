package server

func (s *server) fileRoutes() {}
