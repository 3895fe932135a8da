package review

import (
	"context"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/worktree"
)

// pick is a changed file that a request chose.
type pick struct {
	api.FileChange
	span  *span
	hunks []api.Hunk // none for the whole file
	named bool       // by itself, and not through a folder
}

// pickFrom finds a request's files in its ranges or, without any, in a scope as it is now.
func pickFrom(ctx context.Context, a api.Agent, checkouts []worktree.Opened, files []api.FileChoice, ranges []api.Range, scope api.Scope) ([]pick, error) {
	if len(ranges) == 0 && slices.ContainsFunc(files, func(file api.FileChoice) bool { return len(file.Hunks) > 0 }) {
		return nil, api.Errorf(api.CodeInvalid, "Hunks need the ranges that they were seen in. Take those from the agent's changes.")
	}
	spans, err := openSpans(ctx, a, checkouts, ranges, scope)
	if err != nil {
		return nil, err
	}
	return pickAll(a, spans, files)
}

func bySpan(picks []pick) map[*span][]pick {
	grouped := map[*span][]pick{}
	for _, p := range picks {
		grouped[p.span] = append(grouped[p.span], p)
	}
	return grouped
}

// pickAll returns each chosen file once. A choice that matches nothing is an error.
func pickAll(a api.Agent, spans []*span, choices []api.FileChoice) (picks []pick, err error) {
	places := map[api.FileRef]int{}
	for _, choice := range choices {
		found, err := pickOne(a, spans, choice)
		if err != nil {
			return nil, err
		}
		for _, p := range found {
			ref := api.FileRef{Root: p.Root, Path: p.Path}
			i, again := places[ref]
			if !again {
				places[ref], picks = len(picks), append(picks, p)
				continue
			}
			if picks[i].named = picks[i].named || p.named; len(p.hunks) == 0 || len(picks[i].hunks) == 0 {
				picks[i].hunks = nil
			} else {
				picks[i].hunks = slices.Concat(picks[i].hunks, p.hunks)
			}
		}
	}
	return picks, nil
}

func pickOne(a api.Agent, spans []*span, choice api.FileChoice) (picks []pick, err error) {
	meanings, err := readings(a, spans, choice.Root, choice.Path)
	if err != nil {
		return nil, err
	}
	var matched *reading
	for _, r := range meanings {
		found := r.picks(choice.Hunks)
		if len(found) == 0 {
			continue
		}
		if matched != nil {
			if err := matched.rival(r); err != nil {
				return nil, err
			}
		}
		matched, picks = &r, append(picks, found...)
	}
	switch {
	case len(picks) == 0:
		return nil, about(api.CodeInvalid, []string{choice.Path}, "These changes have no file %s. Give paths from the top of the repository, as the changes list them.")
	case len(choice.Hunks) > 0 && !picks[0].named:
		return nil, about(api.CodeInvalid, []string{choice.Path}, "%s is a folder, and hunks belong to one file. Name that file.")
	case len(picks) > 1 && picks[0].named:
		return nil, errSameName(choice.Path)
	}
	return picks, nil
}

// picks prefers a file of that name to the files of a folder that took its place, and to one that was renamed from it.
func (r reading) picks(hunks []api.Hunk) []pick {
	var exact, others []pick
	for _, file := range r.files {
		if sentAs(file.Path, r.name) {
			exact = append(exact, pick{FileChange: file, span: r.span, hunks: hunks, named: true})
		}
	}
	if len(exact) > 0 {
		return exact
	}
	for _, file := range r.files {
		if Covers(r.name, file.Path) || file.OldPath != "" && sentAs(file.OldPath, r.name) {
			others = append(others, pick{FileChange: file, span: r.span, hunks: hunks, named: sentAs(file.OldPath, r.name)})
		}
	}
	return others
}

// sentAs spares most names the conversion, which adds up over thousands of files.
func sentAs(file, name string) bool {
	return file == name || len(file) < len(name) && strings.Contains(name, "\uFFFD") && AsSent(file) == name
}
