package artifact

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// These keep logs, which the folder gives again at each turn's end, from taking the room of an agent's other artifacts.
const (
	maxWholeLogBytes = 32 << 20 // of all the versions of one
	logEndBytes      = 1 << 20
)

var errNoMoreVersions = errors.New("the agent has used half of its room for artifacts, and the rest is kept for new files, images and videos. " +
	"It can still save this version with save_artifact")

func textVersions(kept []api.Artifact, name string) []api.Artifact {
	return slices.DeleteFunc(slices.Clone(kept), func(a api.Artifact) bool { return a.Name != name || a.MediaType != plainText })
}

func bytesOf(artifacts []api.Artifact) (total int64) {
	for _, a := range artifacts {
		total += int64(a.Bytes)
	}
	return total
}

// isLongLog reports whether a file is an earlier version with more added, and is too much to copy whole again.
func isLongLog(kept []api.Artifact, name string, file io.ReaderAt, size int64) bool {
	versions := textVersions(kept, name)
	if size <= logEndBytes || bytesOf(versions)+size <= maxWholeLogBytes {
		return false
	}
	slices.SortFunc(versions, func(a, b api.Artifact) int { return cmp.Compare(a.Bytes, b.Bytes) })
	hash, content, read, grown := sha256.New(), io.NewSectionReader(file, 0, size), 0, false
	for _, version := range versions {
		if _, err := io.CopyN(hash, content, int64(version.Bytes-read)); err != nil {
			break // the file is shorter, or its copy will fail too
		}
		if read = version.Bytes; hex.EncodeToString(hash.Sum(nil)) == version.SHA256 {
			grown = int64(read) < size
		}
	}
	return grown
}

// crowdsOut reports whether a file is one more version of a text, for an agent that has used half its room.
func crowdsOut(kept []api.Artifact, file api.Attachment) bool {
	halfFull := len(kept) >= api.MaxArtifacts/2 || bytesOf(kept)+int64(file.Bytes) > api.MaxAllArtifactsBytes/2
	return halfFull && file.MediaType == plainText && len(textVersions(kept, file.Name)) > 0
}
