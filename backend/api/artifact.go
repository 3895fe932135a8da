package api

import "time"

// MaxArtifactBytes bounds one artifact.
const MaxArtifactBytes = 100 << 20

// Artifact is a file that an agent saved to show its work.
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
