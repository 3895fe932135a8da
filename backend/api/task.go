package api

// TaskStatus says how far a task has come.
type TaskStatus string

// The statuses of a task.
const (
	TaskPending    TaskStatus = "pending"
	TaskInProgress TaskStatus = "in_progress"
	TaskCompleted  TaskStatus = "completed"
)

// Task is an entry in the list that an agent and all its subagents share.
type Task struct {
	ID     int        `json:"id" doc:"From 1, and never used again."`
	Text   string     `json:"text"`
	Status TaskStatus `json:"status" enum:"pending,in_progress,completed"`
	Owner  string     `json:"owner,omitempty" doc:"The agent that took it up or completed it."`
	Note   string     `json:"note,omitempty"`
}

// TaskList is a shared list, oldest first.
type TaskList struct {
	Agent string `json:"agent" doc:"The top agent, which tasks.updated names."`
	Tasks []Task `json:"tasks"`
}

// TaskChange adds a task, or changes the fields that are set.
type TaskChange struct {
	ID     int        `json:"id,omitempty" doc:"Leave out to add a task."`
	Text   string     `json:"text,omitempty"`
	Status TaskStatus `json:"status,omitempty" enum:"pending,in_progress,completed"`
	Note   *string    `json:"note,omitempty" doc:"What others should know about it."`
	Remove bool       `json:"remove,omitempty"`
}

// UpdateTasks makes all of its changes, or none.
type UpdateTasks struct {
	Changes []TaskChange `json:"changes"`
}
