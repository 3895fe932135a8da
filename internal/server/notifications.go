package server

func (s *server) notificationRoutes() {}
