package server

func (s *server) subagentRoutes() {}
