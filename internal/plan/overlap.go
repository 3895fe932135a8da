package plan

import (
	"slices"
	"strings"
)

// commonPath returns a path that two globs both match, if there is any.
func commonPath(a, b glob) (string, bool) {
	if a[0].isPlain() && b[0].isPlain() && !slices.Equal(a[0], b[0]) { // as for most pairs in a large plan
		return "", false
	}
	names, found := meet(a, b, func(n name) bool { return n == nil }, name{anyRun}, commonName)
	parts := make([]string, len(names))
	for i, n := range names {
		parts[i] = string(n)
	}
	return strings.Join(parts, "/"), found
}

func commonName(a, b name) (name, bool) {
	runes, found := meet(a, b, func(c rune) bool { return c == anyRun }, anyRune, commonRune)
	if found && len(runes) == 0 { // both are all stars
		return name("x"), true
	}
	return runes, found
}

func commonRune(a, b rune) (rune, bool) {
	switch {
	case a == anyRune && b == anyRune:
		return 'x', true
	case a == anyRune || b == anyRune:
		return max(a, b), true
	}
	return a, a == b
}

// meet finds a sequence that two patterns both match. A star matches any number of what anyOne matches.
// It searches the pairs of places in the two, and visits each at most once.
func meet[T any](a, b []T, isStar func(T) bool, anyOne T, common func(T, T) (T, bool)) ([]T, bool) {
	visited := make([]bool, (len(a)+1)*(len(b)+1))
	var backwards []T
	var from func(i, j int) bool
	take := func(x, y T, i, j int) bool {
		both, ok := common(x, y)
		if ok = ok && from(i, j); ok {
			backwards = append(backwards, both)
		}
		return ok
	}
	from = func(i, j int) bool {
		place := i*(len(b)+1) + j
		if visited[place] {
			return false
		}
		visited[place] = true
		moreA, moreB := i < len(a), j < len(b)
		starA, starB := moreA && isStar(a[i]), moreB && isStar(b[j])
		switch {
		case !moreA && !moreB, starA && from(i+1, j), starB && from(i, j+1):
			return true
		case !moreA || !moreB, starA && starB:
			return false
		case starA:
			return take(anyOne, b[j], i, j+1)
		case starB:
			return take(a[i], anyOne, i+1, j)
		}
		return take(a[i], b[j], i+1, j+1)
	}
	found := from(0, 0)
	slices.Reverse(backwards)
	return backwards, found
}
