package demo

import (
	"os"
	"strings"
)

// asksForCommitMessage recognises Spinney's side question, which comes after the record of the conversation.
func asksForCommitMessage(prompt string) bool {
	return strings.Contains(prompt, "\n\nWrite a commit message for the changes below")
}

// commitMessage names the task that the files show the most of.
func commitMessage(root *os.Root) string {
	subject, most := "Update the sample", 0
	for _, task := range everyTask {
		if made, _ := task.progress(root); made > most {
			subject, most = task.Title, made
		}
	}
	return subject
}
