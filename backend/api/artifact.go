package api

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"time"
	"unicode"
)

// The limits on artifacts: of one, and of all of an agent's.
const (
	MaxArtifactBytes     = 100 << 20
	MaxArtifacts         = 500
	MaxAllArtifactsBytes = 1 << 30
	MaxCaptionRunes      = 500
)

// MaxAttachedArtifacts bounds one comment.
const MaxAttachedArtifacts = 20

// Artifact is a file that an agent saved to show its work. The agent's attachment route serves it.
type Artifact struct {
	Attachment
	Caption   string    `json:"caption,omitempty"`
	Item      int       `json:"item" doc:"The item that shows it in the conversation."`
	Turn      int       `json:"turn"`
	CreatedAt time.Time `json:"createdAt"`
}

// ArtifactList holds an agent's artifacts, oldest first.
type ArtifactList struct {
	Artifacts []Artifact `json:"artifacts"`
}

// AttachArtifacts puts some of an agent's artifacts in one comment on its pull request.
type AttachArtifacts struct {
	RootRef
	Artifacts []string `json:"artifacts" minItems:"1" maxItems:"20" doc:"Their IDs."`
	Publish   bool     `json:"publish,omitempty" doc:"Commit those that are not quoted under a ref of their own in the repository, and link to them. A forge that takes no uploads needs it."`
}

// AttachWay says how an artifact gets into a comment.
type AttachWay string

// The ways into a comment.
const (
	AttachQuote   AttachWay = "quote" // a short text, whole
	AttachUpload  AttachWay = "upload"
	AttachPublish AttachWay = "publish"
)

// AttachedArtifact is one artifact in a comment.
type AttachedArtifact struct {
	Artifact
	Way AttachWay `json:"way" enum:"quote,upload,publish"`
}

// ArtifactComment is a comment that holds artifacts, or would.
type ArtifactComment struct {
	Root        string             `json:"root"`
	Repository  Repository         `json:"repository"`
	Number      int                `json:"number" doc:"The pull request's."`
	URL         string             `json:"url" doc:"The pull request's."`
	Artifacts   []AttachedArtifact `json:"artifacts"`
	PublishedIn string             `json:"publishedIn,omitempty" doc:"OWNER/NAME of the repository that gets the ref, if any artifact is published."`
	Ref         string             `json:"ref,omitempty"`
	Existed     bool               `json:"existed,omitempty" doc:"The pull request had this comment already, so it gets no other."`
}

// Artifact returns the one that an item shows, if it shows one.
func (i Item) Artifact() (Artifact, bool) {
	if i.Kind != ItemArtifact || len(i.Attachments) != 1 {
		return Artifact{}, false
	}
	return Artifact{Attachment: i.Attachments[0], Caption: i.Text, Item: i.Number, Turn: i.Turn, CreatedAt: i.CreatedAt}, true
}

// RoomForArtifact fails if an agent that has some artifacts may not have one more of this size.
func RoomForArtifact(kept []Artifact, name string, bytes int64) error {
	total := bytes
	for _, artifact := range kept {
		total += int64(artifact.Bytes)
	}
	switch {
	case bytes <= 0:
		return Errorf(CodeInvalid, "%s was not saved, because it is empty.", name)
	case bytes > MaxArtifactBytes:
		return Errorf(CodeTooLarge, "%s was not saved, because it is larger than the limit of 100 MiB. Shorten or compress it.", name)
	case len(kept) >= MaxArtifacts:
		return Errorf(CodeTooLarge, "%s was not saved, because an agent can have at most %d artifacts.", name, MaxArtifacts)
	case total > MaxAllArtifactsBytes:
		return Errorf(CodeTooLarge, "%s was not saved, because an agent's artifacts can take at most 1 GiB in all.", name)
	}
	return nil
}

const (
	maxArtifactNameBytes = 150
	maxExtensionBytes    = 16
)

var deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// ArtifactName makes a name that is one visible file on any system, and reads as what it is.
func ArtifactName(name string) string {
	name = strings.Map(func(c rune) rune {
		switch {
		case unicode.IsSpace(c):
			return ' '
		case !unicode.IsPrint(c), c == unicode.ReplacementChar:
			return -1
		case strings.ContainsRune(`/\:*?"<>|`, c):
			return '-'
		}
		return c
	}, name)
	extension := path.Ext(name)
	if len(name) > maxArtifactNameBytes && len(extension) <= maxExtensionBytes {
		name = Clip(name, maxArtifactNameBytes-len(extension)) + extension
	}
	if name = strings.TrimRight(strings.TrimLeft(Clip(name, maxArtifactNameBytes), ".- "), ". "); deviceName.MatchString(name) {
		name = strings.TrimRight(Clip("_"+name, maxArtifactNameBytes), ". ")
	}
	return cmp.Or(name, "artifact")
}
