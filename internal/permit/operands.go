package permit

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// operands are the files that a command is known to be given.
type operands struct {
	read, written []word
	// whole says that it acts on all that is below what it writes too.
	whole bool
	// transfer is set for a command such as cp, and its destination is then not among the written.
	transfer *transfer
}

// transfer puts each source at the destination, or inside it if that is a folder.
type transfer struct {
	sources     []word
	destination word
	// replaces says that even a folder may itself be written, and parents that a source keeps its whole path.
	replaces, parents bool
}

// valueOptions match the options of each program that transfers which take the next word as their value.
var valueOptions = map[string]*regexp.Regexp{
	"cp":      regexp.MustCompile(`^(-[^-S]*S|--suffix)$`),
	"mv":      regexp.MustCompile(`^(-[^-S]*S|--suffix)$`),
	"ln":      regexp.MustCompile(`^(-[^-S]*S|--suffix)$`),
	"install": regexp.MustCompile(`^(-[^-Smog]*[Smog]|--suffix|--mode|--owner|--group)$`),
}

var (
	targetOption    = regexp.MustCompile(`^(?:-[^-tSmog]*t|--t[a-z-]*=?)(.*)$`)
	inPlaceOption   = regexp.MustCompile(`^(-[A-Za-z]*i|--in-place)`)
	recursiveOption = regexp.MustCompile(`^(-[A-Za-z]*[rRa]|--rec|--ar)`)
	linkOption      = regexp.MustCompile(`^(-[A-Za-z]*[ls]|--link|--sy)`)
	replaceOption   = regexp.MustCompile(`^(-[A-Za-z]*T|--no-t)`)
	relinkOption    = regexp.MustCompile(`^(-[A-Za-z]*[nh]|--no-d)`)
	folderOption    = regexp.MustCompile(`^(-[A-Za-z]*d|--dir)`)
)

// sortArguments tells a command's options from its other words. The folder that -t names is put last, where a destination goes.
func sortArguments(name string, arguments []word) (options []string, names []word) {
	var target []word
	takesValue := valueOptions[name]
	for i := 0; i < len(arguments); i++ {
		w := arguments[i]
		switch into := targetOption.FindStringSubmatch(w.text); {
		case w.text == "--":
			return options, slices.Concat(names, arguments[i+1:], target)
		case !strings.HasPrefix(w.text, "-"):
			names = append(names, w)
		case takesValue != nil && into != nil && into[1] == "" && i+1 < len(arguments):
			i++
			options, target = append(options, w.text), arguments[i:i+1]
		case takesValue != nil && into != nil:
			options, target = append(options, strings.TrimSuffix(w.text, into[1])), []word{{text: into[1]}}
		default:
			if options = append(options, w.text); takesValue != nil && takesValue.MatchString(w.text) {
				i++
			}
		}
	}
	return options, append(names, target...)
}

// files returns what a reader reads, and what a writer writes.
func files(command []word) operands {
	if !command[0].known() {
		return operands{read: command[:1], written: command[:1]}
	}
	name := baseName(command[0].text)
	options, names := sortArguments(name, command[1:])
	has := func(option *regexp.Regexp) bool { return slices.ContainsFunc(options, option.MatchString) }
	o := operands{whole: slices.Contains([]string{"rm", "mv", "ln"}, name) || (slices.Contains(writers, name) && has(recursiveOption))}
	if name == "ln" && len(names) == 1 {
		names = append(names, word{text: "."})
	}
	switch last := len(names) - 1; {
	case name == "install" && has(folderOption):
		o.written = names
	case valueOptions[name] != nil && last > 0:
		o.read = names[:last]
		o.transfer = &transfer{
			sources: o.read, destination: names[last],
			replaces: has(replaceOption) || (name == "ln" && has(relinkOption)), parents: slices.Contains(options, "--parents"),
		}
		if name == "mv" || name == "ln" || (name == "cp" && has(linkOption)) { // a link is a way to change its source
			o.written = o.read
		}
	case name == "install" && allKnown(names) && !slices.ContainsFunc(names, func(w word) bool { return w.globs }): // as in uv run pip install .
	default:
		if slices.Contains(readers, name) {
			o.read = names
		}
		if slices.Contains(writers, name) || (name == "sed" && has(inPlaceOption)) {
			o.written = names
		}
	}
	return o
}

// locateAll finds where each word leads from each folder.
func (j Judge) locateAll(names []word, folders []string) []target {
	var all []target
	for _, name := range names {
		for _, folder := range folders {
			for _, path := range j.expand(name, folder) {
				all = append(all, j.locate(path, folder))
			}
		}
	}
	return all
}

// writes finds all that a command is known to change.
func (j Judge) writes(o operands, folders []string) []target {
	all := j.locateAll(o.written, folders)
	if o.transfer == nil {
		return all
	}
	for _, folder := range folders {
		var sources []string
		for _, source := range o.transfer.sources {
			sources = append(sources, j.expand(source, folder)...)
		}
		destinations := j.expand(o.transfer.destination, folder)
		if len(destinations) > 2 { // a glob of many files, which are sources too
			sources = append(sources, hole)
		}
		for _, destination := range destinations {
			t := j.locate(destination, folder)
			if o.transfer.replaces || !t.isFolder() {
				all = append(all, t)
			}
			if t.isFile() {
				continue
			}
			for _, source := range sources { // what is not a folder yet may be one by then
				if !o.transfer.parents {
					source = filepath.Base(source)
				}
				all = append(all, j.locate(strings.TrimSuffix(destination, "/")+"/"+source, folder))
			}
		}
	}
	return all
}

func (t target) isFolder() bool {
	info, err := t.stat()
	return err == nil && info.IsDir()
}

func (t target) isFile() bool {
	info, err := t.stat()
	return err == nil && !info.IsDir()
}

func (t target) stat() (os.FileInfo, error) {
	if len(t.readings) == 0 {
		return nil, os.ErrNotExist
	}
	return os.Stat(t.readings[0])
}
