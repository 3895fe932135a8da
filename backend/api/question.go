package api

import (
	"fmt"
	"slices"
	"strings"
)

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

// Text lays the question out with its numbered options, and the answers if it has any.
func (q Question) Text() string {
	lines := []string{q.Title, q.Plan}
	for _, ask := range q.Asks {
		var answer Answer
		if i := slices.IndexFunc(q.Answers, func(a Answer) bool { return a.Ask == ask.ID }); i >= 0 {
			answer = q.Answers[i]
		}
		lines = append(lines, ask.Text)
		for i, option := range ask.Options {
			line := strings.TrimSuffix(fmt.Sprintf("  %d. %s: %s", i+1, option.Label, option.Description), ": ")
			if slices.Contains(answer.Options, option.ID) {
				line += " (chosen)"
			}
			lines = append(lines, line)
		}
		if answer.Text != "" {
			lines = append(lines, "  Answer: "+answer.Text)
		}
	}
	if q.State != QuestionOpen && q.State != QuestionAnswered {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("It was %s. %s", q.State, q.Feedback)))
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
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
