package permit

import (
	"regexp"
	"slices"
	"strings"
)

// What is known of particular programs. Any other is judged by its words alone.
var (
	// readers show or copy the files that they are given, and writers change them.
	readers = strings.Fields(`cat tac nl head tail less more grep egrep fgrep rg ag sed awk cut sort uniq diff cmp jq yq base64 xxd od hexdump
		strings cp mv ln scp rsync tar zip source .`)
	writers = strings.Fields("rm rmdir unlink shred mv cp ln tee touch truncate mkdir chmod chown chgrp install")

	// inspectors change nothing and run nothing, unless given one of their escaping options.
	inspectors = strings.Fields(`ls cat tac nl head tail wc grep egrep fgrep rg find cut tr diff cmp stat du df pwd echo which
		basename dirname realpath readlink sha256sum`)
	gitInspectors = strings.Fields("status diff log show blame grep ls-files ls-tree rev-parse rev-list cat-file describe shortlog merge-base")
	gitWriters    = strings.Fields("clean checkout restore reset rm mv stash")

	// routineScript matches the names of the scripts for which any arguments may be allowed at once, unless shippingScript does too.
	routineScript  = regexp.MustCompile(`^(tests?|build|lint|check|type-?check)([:_-]|$)`)
	shippingScript = regexp.MustCompile(`deploy|publish|release|push`)

	// interpreters run their input, unless they are given a file.
	interpreters = regexp.MustCompile(`^(python[\d.]*|node|deno|bun|ruby|perl|php|lua|osascript|sqlite3|psql|mysql|ed|ex|vim?|at|crontab|patch)$`)
)

// families lists the subcommands for which any arguments may be allowed at once.
var families = map[string][]string{
	"git":    slices.Concat(gitInspectors, []string{"add", "commit"}),
	"go":     {"build", "test", "vet", "fmt", "doc", "list"},
	"cargo":  {"build", "test", "check", "clippy", "fmt", "doc"},
	"dotnet": {"build", "test"},
	"npm":    {"test", "ls", "outdated"},
	"pnpm":   {"test", "ls", "outdated"},
	"yarn":   {"test"},
	"bun":    {"test"},
}

// escapingOptions make a program run another, or write where it otherwise would not.
// Git and npm take the start of a long option for the whole.
var escapingOptions = map[string]*regexp.Regexp{
	"git":    regexp.MustCompile(`^(--(outp|op|ext|exe|upl|rece)|-[A-Za-z]*O)`),
	"go":     regexp.MustCompile(`^--?(exec|toolexec|vettool|ldflags|gccgoflags|overlay|o|outputdir|trace|(cover|cpu|mem|block|mutex)profile)(=|$)`),
	"cargo":  regexp.MustCompile(`^(--config|--target-dir|-Z)`),
	"dotnet": regexp.MustCompile(`^(-o|--output|--artifacts-path|--results-directory)([=:]|$)`),
	"pytest": regexp.MustCompile(`^(--(basetemp|junit-?xml|log-file|debug|override-ini|config-file)(=|$)|-[qvxsl]*[oc]|@)`),
	"tsc":    regexp.MustCompile(`(?i)^--?(out|outDir|outFile|declarationDir|tsBuildInfoFile|generateTrace)$`),
	"npm":    regexp.MustCompile(`^--?(scr|node-o|userc|globalc)`),
	"pnpm":   regexp.MustCompile(`^--(scr|node-o|config)`),
	"rg":     regexp.MustCompile(`^--(pre|hostname-bin)(=|$)`),
	"find":   regexp.MustCompile(`^-(exec|ok|delete|fprint|fls)`),
	"fd":     regexp.MustCompile(`^(--exec|-[A-Za-z]*[xX])`),
}

// escapes looks behind launchers too, as in uv run pytest.
func (p part) escapes() bool { return slices.ContainsFunc(p.candidates(), escapes) }

func escapes(command []word) bool {
	if module := slices.Index(texts(command), "-m") + 1; module > 0 && module < len(command) && strings.HasPrefix(baseName(command[0].text), "python") {
		command = command[module:]
	}
	options := escapingOptions[baseName(command[0].text)]
	return options != nil && slices.ContainsFunc(command[1:], func(w word) bool {
		return options.MatchString(w.text) || (w.globs && strings.IndexAny(w.text, "*?[-") == 0) // a file can be named like an option
	})
}

// runsScript recognises npm run NAME, which runs what the project has under that name.
func runsScript(command []word) bool {
	return len(command) > 2 && slices.Contains([]string{"npm", "pnpm", "yarn"}, command[0].text) && command[1].text == "run" &&
		!strings.HasPrefix(command[2].text, "-") && command[2].text != "env"
}

// withoutGitOptions turns git -C DIR push into git push.
func withoutGitOptions(command []word) []word {
	if baseName(command[0].text) != "git" {
		return command
	}
	rest := command[1:]
	for len(rest) > 1 && strings.HasPrefix(rest[0].text, "-") {
		if slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}, rest[0].text) {
			rest = rest[1:]
		}
		rest = rest[1:]
	}
	return slices.Concat(command[:1], rest)
}

// inspects reports whether a command only looks.
func (p part) inspects() bool {
	if p.doubt != "" || len(p.settings) > 0 || escapes(p.command) {
		return false
	}
	arguments := slices.DeleteFunc(texts(p.command[1:]), func(argument string) bool { return argument == "--no-pager" })
	if p.program() == "git" {
		return len(arguments) > 0 && slices.Contains(gitInspectors, arguments[0])
	}
	return slices.Contains(inspectors, p.program())
}

// shellRule suggests the rule for a command: its subcommand with any arguments where
// those cannot make it run something else, and otherwise just these words.
// Exact words hold for any input and in any folder, so they are not suggested where either decides what happens.
func (p part) shellRule(inFirstCheckout bool) string {
	words := texts(slices.Concat(p.settings, p.command))
	if p.doubt != "" || len(p.command) == 0 || slices.Contains(words, "") || runsInput(p.command) {
		return ""
	}
	fixed := 0
	switch name := p.command[0].text; {
	case p.escapes():
	case runsScript(p.command) && routineScript.MatchString(p.command[2].text) && !shippingScript.MatchString(p.command[2].text):
		fixed = 3
	case len(p.command) > 1 && slices.Contains(families[name], p.command[1].text):
		fixed = 2
	case slices.Contains(inspectors, name) || name == "pytest" || name == "tsc":
		fixed = 1
	}
	if fixed == 0 && (p.fed || (!inFirstCheckout && p.changesFiles())) {
		return ""
	}
	for i, word := range words {
		words[i] = quote(word)
	}
	if fixed > 0 {
		words = append(words[:len(p.settings)+fixed], "*")
	}
	return suggest(toolShell, strings.Join(words, " "))
}

// changesFiles reports whether a part is known to change files that it finds from its folder.
func (p part) changesFiles() bool {
	return p.escapes() || slices.ContainsFunc(p.candidates(), func(command []word) bool {
		o, name, git := files(command), baseName(command[0].text), withoutGitOptions(command)
		return len(o.written) > 0 || o.transfer != nil || name == "rsync" || (name == "git" && len(git) > 1 && slices.Contains(gitWriters, git[1].text))
	})
}

// runsInput reports whether the same words could run anything, by what is piped in or by whose rights they have.
func runsInput(command []word) bool {
	for i, w := range command {
		name, arguments := baseName(w.text), texts(command[i+1:])
		if slices.Contains([]string{"sudo", "doas", "su", "pkexec", "ssh"}, name) {
			return true
		}
		if interpreters.MatchString(name) || slices.Contains(shells, name) {
			named := slices.ContainsFunc(arguments, func(argument string) bool {
				return !strings.HasPrefix(argument, "-") && !strings.HasPrefix(argument, "/dev/")
			})
			if !named || slices.Contains(arguments, "-") || slices.Contains(arguments, "-i") {
				return true
			}
		}
		if !launches(command) {
			break
		}
	}
	return false
}
