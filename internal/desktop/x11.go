package desktop

import (
	"context"
	"encoding/binary"
	"image"
	"math"
	"net"
	"slices"
	"strconv"
	"time"
)

// This much of the X protocol reads the screen, so that a screenshot needs no other program.
const (
	cookieKind              = "MIT-MAGIC-COOKIE-1"
	familyLocal, familyWild = 256, 65535
	opGetImage, zPixmap     = 73, 2
	xSuccess, xReply        = 1, 1
	xError                  = 0
)

var little = binary.LittleEndian

// authorityFile has an entry for this host's name, and one for any, in case the name changes.
func authorityFile(host string, number int, cookie []byte) (file []byte) {
	for _, family := range []uint16{familyLocal, familyWild} {
		file = binary.BigEndian.AppendUint16(file, family)
		for _, field := range []string{host, strconv.Itoa(number), cookieKind, string(cookie)} {
			file = append(binary.BigEndian.AppendUint16(file, uint16(len(field))), field...)
		}
	}
	return file
}

func padded(length int) int { return (length + 3) &^ 3 }

func words(values ...int) (data []byte) {
	for _, value := range values {
		data = little.AppendUint16(data, uint16(value))
	}
	return data
}

// capture returns what is on the screen, without the pointer.
func (d *display) capture(ctx context.Context) (*image.RGBA, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socketOf(d.number))
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	t := &talk{conn: conn, err: conn.SetDeadline(time.Now().Add(talkPatience))} // a client can hold the server for ever
	root, size := greetX(t, d.cookie)
	t.require(size.X*size.Y <= maxWidth*maxHeight, "its screen has been made too large")
	t.write(slices.Concat([]byte{opGetImage, zPixmap}, words(5), root, words(0, 0, size.X, size.Y, math.MaxUint16, math.MaxUint16))...)
	reply := t.read(32)
	for reply[0] != xReply && reply[0] != xError { // some events go to every client
		reply = t.read(32)
	}
	t.require(reply[0] == xReply && int(little.Uint32(reply[4:])) == size.X*size.Y, "it sent no picture with 32 bits to a pixel")
	if t.err != nil {
		return nil, t.err
	}
	pixels := t.read(4 * size.X * size.Y)
	for pixel := range slices.Chunk(pixels, 4) {
		pixel[0], pixel[2], pixel[3] = pixel[2], pixel[0], math.MaxUint8
	}
	return &image.RGBA{Pix: pixels, Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}, t.err
}

// greetX sets up a connection, and returns the first screen's root window and its size.
func greetX(t *talk, cookie []byte) (root []byte, size image.Point) {
	const vendorLength, formatCount, byteOrder, fixedLength, formatLength, screenLength, width, height = 16, 21, 22, 32, 8, 40, 20, 22
	kind := make([]byte, padded(len(cookieKind)))
	copy(kind, cookieKind)
	t.write(slices.Concat([]byte{'l', 0}, words(11, 0, len(cookieKind), len(cookie), 0), kind, cookie)...)
	head := t.read(8)
	setup := t.read(4 * int(little.Uint16(head[6:])))
	if t.require(head[0] == xSuccess && len(setup) >= fixedLength, "X refused the connection"); t.err != nil {
		return nil, size
	}
	screen := setup[min(len(setup), fixedLength+padded(int(little.Uint16(setup[vendorLength:])))+formatLength*int(setup[formatCount])):]
	if t.require(len(screen) >= screenLength && setup[byteOrder] == 0, "X has no screen that can be read"); t.err != nil {
		return nil, size
	}
	return screen[:4], image.Pt(int(little.Uint16(screen[width:])), int(little.Uint16(screen[height:])))
}
