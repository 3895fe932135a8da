package server

func (s *server) hostRoutes() {} // UNWRITTEN
