package model

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	_ "image/gif" // for image.Decode
	"image/jpeg"
	"image/png"
	"net/http"
	"slices"
)

const (
	// maxImageBytes is under 5 MB as base64, and maxImageSide is what Anthropic takes in a request with many images.
	maxImageBytes = 3_700_000
	maxImageSide  = 2000
	maxPixels     = 60_000_000
)

// IsImage reports whether data starts like an image that models take.
func IsImage(data []byte) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, http.DetectContentType(data))
}

// FitImage returns an image that every provider takes: as it is, or scaled down.
func FitImage(data []byte) (Image, error) {
	fitted := Image{MediaType: http.DetectContentType(data), Data: data}
	if fitted.MediaType == "image/webp" { // which the standard library cannot decode
		if len(data) > maxImageBytes {
			return fitted, errors.New("it is a WebP image of more than 3.7 MB")
		}
		return fitted, nil
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case err != nil || size.Width == 0 || size.Height == 0:
		return fitted, errors.New("it is not a whole PNG, JPEG, GIF or WebP image")
	case len(data) <= maxImageBytes && max(size.Width, size.Height) <= maxImageSide:
		return fitted, nil
	case size.Width*size.Height > maxPixels:
		return fitted, errors.New("it has more than 60 million pixels")
	}
	whole, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return fitted, errors.New("it is a damaged image")
	}
	small := shrink(whole, (max(size.Width, size.Height)+maxImageSide-1)/maxImageSide)
	var out bytes.Buffer
	if fitted.MediaType != "image/jpeg" && png.Encode(&out, small) == nil && out.Len() <= maxImageBytes {
		return Image{MediaType: "image/png", Data: out.Bytes()}, nil
	}
	out.Reset()
	err = jpeg.Encode(&out, small, &jpeg.Options{Quality: 80})
	return Image{MediaType: "image/jpeg", Data: out.Bytes()}, err
}

// shrink makes one pixel, their mean, of each square of pixels with this side.
func shrink(from image.Image, side int) image.Image {
	bounds := from.Bounds()
	to := image.NewRGBA(image.Rect(0, 0, (bounds.Dx()+side-1)/side, (bounds.Dy()+side-1)/side))
	for y := range to.Rect.Dy() {
		for x := range to.Rect.Dx() {
			square := image.Rect(x*side, y*side, (x+1)*side, (y+1)*side).Add(bounds.Min).Intersect(bounds)
			var red, green, blue, alpha int
			for sy := square.Min.Y; sy < square.Max.Y; sy++ {
				for sx := square.Min.X; sx < square.Max.X; sx++ {
					r, g, b, a := from.At(sx, sy).RGBA()
					red, green, blue, alpha = red+int(r), green+int(g), blue+int(b), alpha+int(a)
				}
			}
			n := square.Dx() * square.Dy() << 8
			to.SetRGBA(x, y, color.RGBA{R: uint8(red / n), G: uint8(green / n), B: uint8(blue / n), A: uint8(alpha / n)})
		}
	}
	return to
}
