package api

// MaxEditedBytes bounds a file that is opened in the editor or searched.
const MaxEditedBytes = 5 << 20

// FileRoot says where the files of one of an agent's roots are.
type FileRoot struct {
	Name   string `json:"name"`
	Root   string `json:"root" doc:"What its files are named by. Of several roots in one repository, the first stands for all."`
	Folder string `json:"folder" doc:"Its path from the top of its repository. Empty if it is the top, or is in no repository."`
	Top    string `json:"top" doc:"The absolute folder that its files' paths count from, where the agent works."`
}

// FileRoots lists an agent's roots in order.
type FileRoots struct {
	Roots []FileRoot `json:"roots"`
}

// FolderEntry is one thing in a folder. A link has the kind of what it leads to.
type FolderEntry struct {
	Name    string `json:"name"`
	Kind    string `json:"kind" enum:"file,folder,other" doc:"other is a pipe, a device, or a link that leads to nothing in the roots."`
	Link    bool   `json:"link,omitempty"`
	Ignored bool   `json:"ignored,omitempty" doc:"Git ignores it."`
}

// Folder lists what a folder holds, folders first.
type Folder struct {
	Entries []FolderEntry `json:"entries"`
	Omitted int           `json:"omitted,omitempty" doc:"How many more there are, past the limit of 20,000."`
}

// TextRange is a part of a text, counted in UTF-16 code units. Its end is not in it.
type TextRange struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// FileName is a file or folder that was found by its name.
type FileName struct {
	Root    string      `json:"root"`
	Path    string      `json:"path" doc:"Relative to the top of the root's repository."`
	Folder  bool        `json:"folder,omitempty"`
	Label   string      `json:"label" doc:"For showing: the path from its root, after the root's name unless that is the first."`
	Ranges  []TextRange `json:"ranges" doc:"What matched in the label."`
	Mention string      `json:"mention" doc:"For a prompt: it leads there from the folder in which an agent starts, in any checkout."`
}

// FileNames lists the best matches first.
type FileNames struct {
	Files []FileName `json:"files"`
}

// FileSearch asks for text in the files that git does not ignore.
type FileSearch struct {
	Text      string `query:"text" required:"true" minLength:"1" maxLength:"1000" doc:"Taken literally, unless regex is set. It matches within one line."`
	MatchCase bool   `query:"matchCase"`
	WholeWord bool   `query:"wholeWord"`
	Regex     bool   `query:"regex" doc:"The text is a regular expression in RE2's syntax."`
	Include   string `query:"include" maxLength:"1000" doc:"Globs with commas between them, such as *.go, src/**. One that starts with ! leaves files out."`
}

// LineMatch is a line that holds the text.
type LineMatch struct {
	Line   int         `json:"line"`
	Match  TextRange   `json:"match" doc:"The first match, in the whole line."`
	Text   string      `json:"text" doc:"The line without its indent, cut round that match if it is long."`
	Ranges []TextRange `json:"ranges" doc:"The matches in text."`
}

// FileMatch is a file that holds the text.
type FileMatch struct {
	Root  string      `json:"root"`
	Path  string      `json:"path"`
	Label string      `json:"label"`
	Lines []LineMatch `json:"lines"`
}

// FileMatches is the answer to a FileSearch.
type FileMatches struct {
	Files    []FileMatch `json:"files"`
	Stopped  string      `json:"stopped,omitempty" enum:"matches,time" doc:"Set if the search ended early: at 2,000 lines, or after 20 seconds."`
	TooLarge int         `json:"tooLarge,omitempty" doc:"How many files were passed over for being larger than 5 MiB."`
}

// FileKind says what can be done with a file's content.
type FileKind string

// The kinds of file.
const (
	FileIsText     FileKind = "text"
	FileIsImage    FileKind = "image"
	FileIsBinary   FileKind = "binary"
	FileIsTooLarge FileKind = "too_large"
)

// Spelling is how a text file's bytes stand for its text.
type Spelling struct {
	Encoding    string `json:"encoding,omitempty" enum:"utf-8,utf-16le,utf-16be,windows-1252,iso-8859-1" doc:"The last two stand for any other encoding, whose bytes they keep."`
	BOM         bool   `json:"bom,omitempty"`
	LineEndings string `json:"lineEndings,omitempty" enum:"lf,crlf,cr,mixed"`
	StrayBytes  bool   `json:"strayBytes,omitempty" doc:"It is UTF-8 but for some bytes."`
	CRLFLines   []int  `json:"crlfLines,omitempty" doc:"Where the endings are mixed, the lines that end in CRLF, in order and from 1."`
}

// SpeltText says all that a text file's bytes do.
type SpeltText struct {
	Text string `json:"text" doc:"With no byte order mark, and LF for each line ending. In UTF-8, a stray byte B is the character U+10FF00 + B."`
	Spelling
}

// FormerFile is what was last read of a file that has been deleted.
type FormerFile struct {
	SpeltText
	Executable bool `json:"executable,omitempty"`
}

// File is a file as it is now.
type File struct {
	Kind    FileKind `json:"kind" enum:"text,image,binary,too_large"`
	Size    int64    `json:"size"`
	Version string   `json:"version" doc:"Stands for its bytes. Empty if it is too large."`
	SpeltText
	ReadOnly   bool `json:"readOnly,omitempty"`
	Executable bool `json:"executable,omitempty"`
}

// SaveFile gives a file new text, spelt as the file is, or makes a file.
type SaveFile struct {
	Root    string      `json:"root,omitempty" doc:"By default, the first."`
	Path    string      `json:"path" doc:"Relative to the top of the root's repository."`
	Text    string      `json:"text"`
	Version string      `json:"version" doc:"The version that was read, or empty for a new file. Any other state of the file is changed_meanwhile."`
	Was     *FormerFile `json:"was,omitempty" doc:"To bring back a deleted file as it was. Any other new file is UTF-8, and not executable."`
}

// SavedFile is a file after a save.
type SavedFile struct {
	Version string `json:"version"`
	Size    int64  `json:"size"`
	Spelling
	Executable bool `json:"executable,omitempty"`
}

// The operations that a person does in the tree.
const (
	OperationRename OperationKind = "rename"
	OperationDelete OperationKind = "delete"
)

// DeleteFile removes a file, a link, or a folder with all that it holds.
type DeleteFile struct {
	Root string `json:"root,omitempty" doc:"By default, the first."`
	Path string `json:"path" doc:"Relative to the top of the root's repository."`
}

// RenameFile moves a file, a link or a folder within its repository.
type RenameFile struct {
	Root string `json:"root,omitempty" doc:"By default, the first."`
	Path string `json:"path" doc:"Relative to the top of the root's repository."`
	To   string `json:"to" doc:"Its new path, at which there must be nothing. Missing folders are made."`
}

// IDE is one that Spinney knows how to open.
type IDE struct {
	Name    string `json:"name" doc:"For the setting ide."`
	Label   string `json:"label"`
	Program string `json:"program,omitempty" doc:"Absent if it was not found."`
}

// IDEList is in the order that the setting auto chooses in.
type IDEList struct {
	IDEs []IDE `json:"ides"`
}

// OpenInIDE opens one of an agent's checkouts, and a file in it if one is named.
type OpenInIDE struct {
	Root string `json:"root,omitempty" doc:"By default, the first."`
	Path string `json:"path,omitempty" doc:"Relative to the top of the root's repository."`
	Line int    `json:"line,omitempty" minimum:"0"`
	IDE  string `json:"ide,omitempty" doc:"In place of the setting ide."`
}

// OpenedInIDE says what was started.
type OpenedInIDE struct {
	Label   string   `json:"label"`
	Command []string `json:"command"`
}
