package artifact

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFileThatIsOpenForWritingIsNotWholeHoweverLongItRests(t *testing.T) {
	f := newFixture(t)
	begin := func(name, content string) *os.File {
		f.put(name, content)
		file, err := os.OpenFile(f.at(name), os.O_WRONLY|os.O_APPEND, 0)
		require.NoError(t, err)
		return file
	}
	image, log := begin("shot.png", png), begin("server.log", "listening")
	defer func() { _ = log.Close() }()
	f.look(5)
	assert.Empty(t, f.saved())
	require.ErrorContains(t, f.call(saveInput{Path: "shot.png"}), "still being written")

	f.endTurn()
	assert.Equal(t, []string{"server.log=listening"}, f.saved(), "a server's log has no end to wait for")
	assert.Equal(t, "shot.png was not saved: it is still being written.\n", f.warnings())

	_, err := image.WriteString("rest")
	require.NoError(t, err)
	require.NoError(t, image.Close())
	f.endTurn()
	assert.Contains(t, f.saved(), "shot.png="+png+"rest")
}
