package model

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnImageThatIsTooWideIsScaledDown(t *testing.T) {
	wide, teal := image.NewRGBA(image.Rect(0, 0, 4001, 10)), color.RGBA{G: 128, B: 255, A: 255}
	draw.Draw(wide, wide.Rect, image.NewUniform(teal), image.Point{}, draw.Src)
	var data bytes.Buffer
	require.NoError(t, png.Encode(&data, wide))

	fitted, err := FitImage(data.Bytes())
	require.NoError(t, err)
	small, err := png.Decode(bytes.NewReader(fitted.Data))
	require.NoError(t, err)
	assert.Equal(t, image.Rect(0, 0, 1334, 4), small.Bounds())
	assert.Equal(t, teal, small.At(1333, 3))

	_, err = FitImage(data.Bytes()[:60])
	assert.ErrorContains(t, err, "damaged")
}
