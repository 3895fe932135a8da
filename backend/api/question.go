package api

// QuestionState says whether and how a question was answered.
type QuestionState string

// The states of a question.
const (
	QuestionOpen      QuestionState = "open"
	QuestionAnswered  QuestionState = "answered"
	QuestionSkipped   QuestionState = "skipped"
	QuestionAccepted  QuestionState = "accepted" // a plan; the agent then leaves plan mode
	QuestionRejected  QuestionState = "rejected"
	QuestionCancelled QuestionState = "cancelled" // its turn ended first
)

// Question is what an agent waits for the user to say: answers, or a verdict on its plan.
type Question struct {
	State    QuestionState `json:"state" enum:"open,answered,skipped,accepted,rejected,cancelled"`
	Title    string        `json:"title,omitempty"`
	Asks     []Ask         `json:"asks,omitempty"`
	Plan     string        `json:"plan,omitempty" doc:"Markdown, in place of asks."`
	Answers  []Answer      `json:"answers,omitempty"`
	Feedback string        `json:"feedback,omitempty"`
}

// Ask is one part of a question.
type Ask struct {
	ID       string   `json:"id"`
	Text     string   `json:"text"`
	Options  []Option `json:"options,omitempty"`
	Multiple bool     `json:"multiple,omitempty" doc:"Several options may be chosen."`
	FreeText bool     `json:"freeText,omitempty" doc:"It takes the user's own words."`
}

// Option is one of the answers that an ask offers.
type Option struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// Answer answers one ask.
type Answer struct {
	Ask     string   `json:"ask"`
	Options []string `json:"options,omitempty"`
	Text    string   `json:"text,omitempty"`
}

// AnswerQuestion answers or skips asks, or accepts or rejects a plan. The first answer wins.
type AnswerQuestion struct {
	State    QuestionState `json:"state" enum:"answered,skipped,accepted,rejected"`
	Answers  []Answer      `json:"answers,omitempty"`
	Feedback string        `json:"feedback,omitempty" doc:"Why a plan is rejected."`
}
