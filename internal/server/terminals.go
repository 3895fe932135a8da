package server

func (s *server) terminalRoutes() {}
