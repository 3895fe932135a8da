package desktop

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
)

// A client that finds no display tries the TCP port 6000 above its number. These numbers lead past the ports that Linux hands out.
const firstNumber, lastNumber = 55000, 59535

// seat is an agent's display number and folder. It is there before any display, since a running program's variables cannot be changed.
type seat struct {
	agentID, dir string
	// changing is held through a start or a stop, which may take seconds.
	changing sync.Mutex
	state    // under the Service's lock
}

type state struct {
	number    int
	display   *display
	recording *recording
	// askedFor is the display, once the agent has been told how to reach it.
	askedFor *display
	// ended says why the last display ended, if nobody asked it to.
	ended *api.Error
}

// shared is the only part of a seat that its agent's sandbox can read.
func (p *seat) shared() string    { return filepath.Join(p.dir, "shared") }
func (p *seat) authority() string { return filepath.Join(p.shared(), "Xauthority") }

func (s *Service) seatsDir() string { return filepath.Join(s.opts.Dir, "displays") }

// look returns an agent's seat, if it has one, and its state at this moment.
func (s *Service) look(agentID string) (*seat, state) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if place := s.seats[agentID]; place != nil {
		return place, place.state
	}
	return nil, state{}
}

func (s *Service) stateOf(place *seat) state {
	s.mu.Lock()
	defer s.mu.Unlock()
	return place.state
}

func (s *Service) reserve(agentID string) (*seat, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if place := s.seats[agentID]; place != nil {
		return place, nil
	}
	number, err := s.freeNumber()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.seatsDir(), 0o700); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(s.seatsDir(), agentID+"-") // its last seat may still be being cleared
	if err != nil {
		return nil, err
	}
	place := &seat{agentID: agentID, dir: dir, state: state{number: number}}
	if err := os.Mkdir(place.shared(), 0o700); err != nil {
		return nil, err
	}
	s.seats[agentID] = place
	return place, nil
}

// freeNumber chooses at random, since other daemons on this machine keep numbers too. It needs the lock.
func (s *Service) freeNumber() (int, error) {
	kept := map[int]bool{}
	for _, place := range s.seats {
		kept[place.number] = true
	}
	for range 100 {
		if number := firstNumber + rand.IntN(lastNumber-firstNumber+1); !kept[number] && isFree(number) {
			return number, nil
		}
	}
	return 0, errors.New("no display number is free")
}

// socketOf names an abstract socket, which every sandbox can reach and which leaves no file behind.
func socketOf(number int) string {
	return fmt.Sprint("@/tmp/.X11-unix/X", number)
}

func isFree(number int) bool {
	listener, err := net.Listen("unix", socketOf(number))
	return err == nil && listener.Close() == nil
}

func variables(name, authority string) []string {
	list := []string{"DISPLAY=" + name, "XAUTHORITY=" + authority}
	if os.Getenv("WAYLAND_DISPLAY") != "" { // or toolkits would choose the user's screen
		list = append(list, "WAYLAND_DISPLAY=", "XDG_SESSION_TYPE=x11")
	}
	return list
}

// Variables is a method of agent.Desktops.
func (s *Service) Variables(agentID string) (list []string, readable, version string) {
	if _, lacking := findServers(); lacking != nil {
		return nil, "", ""
	}
	place, err := s.reserve(agentID)
	if err != nil {
		slog.Warn("cannot keep a display for an agent", "agent", agentID, "error", err)
		return nil, "", ""
	}
	now, hasScreen := s.stateOf(place), os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != ""
	if !hasScreen || now.display != nil {
		list = variables(fmt.Sprint(":", now.number), place.authority())
	}
	if hasScreen && (now.display == nil || now.display == now.askedFor) { // a new harness would end the programs that this one has put there
		return list, place.shared(), place.shared()
	}
	return list, place.shared(), fmt.Sprint(list)
}

// noteAsked records that an agent knows the way to the display that it has now.
func (s *Service) noteAsked(agentID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if place := s.seats[agentID]; place != nil {
		place.askedFor = place.display
	}
}

// Release is a method of agent.Desktops.
func (s *Service) Release(agentID string) (end func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	place := s.seats[agentID]
	if place == nil {
		return func() {}
	}
	delete(s.seats, agentID)
	return func() {
		s.stop(place)
		_ = os.RemoveAll(place.dir) // or the next daemon does
	}
}
