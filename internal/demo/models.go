package demo

import (
	"context"
	"errors"
	"slices"
	"strings"

	acp "github.com/coder/acp-go-sdk"
)

// modelOptions offers a model for each script of the Contest, which is all that a model chooses.
func modelOptions(current string) []acp.SessionConfigOption {
	var models acp.SessionConfigSelectOptionsUngrouped
	for _, task := range Contest {
		name := strings.ToUpper(task.Model[:1]) + task.Model[1:]
		models = append(models, acp.SessionConfigSelectOption{Value: acp.SessionConfigValueId(task.Model), Name: name})
	}
	return []acp.SessionConfigOption{{Select: &acp.SessionConfigOptionSelect{
		Id: "model", Name: "Model", Type: "select",
		CurrentValue: acp.SessionConfigValueId(current), Options: acp.SessionConfigSelectOptions{Ungrouped: &models},
	}}}
}

func (a *agent) SetSessionConfigOption(_ context.Context, request acp.SetSessionConfigOptionRequest) (acp.SetSessionConfigOptionResponse, error) {
	chosen := request.ValueId
	if chosen == nil || !slices.ContainsFunc(Contest, func(task Task) bool { return task.Model == string(chosen.Value) }) {
		return acp.SetSessionConfigOptionResponse{}, errors.New("the demo has no such model")
	}
	s, err := a.session(chosen.SessionId)
	if err != nil {
		return acp.SetSessionConfigOptionResponse{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.model = string(chosen.Value)
	return acp.SetSessionConfigOptionResponse{ConfigOptions: modelOptions(s.model)}, nil
}
