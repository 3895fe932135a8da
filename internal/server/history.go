package server

func (s *server) historyRoutes() {}
