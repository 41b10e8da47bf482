package story

import (
	"io"
	"regexp"
	"strings"
	"unicode"
)

// The markers of headings and emphasis.
const (
	titleLevel, sceneLevel = "# ", "## "
	italic, bold           = "*", "**"
)

// A document writes CommonMark. Its methods take plain text, and escape it.
type document struct {
	out             io.Writer
	started, inList bool
	// err is the first error from out, after which nothing is written.
	err error
}

func (d *document) heading(level, text string) { d.block(level + escape(text)) }

// label writes a line in bold.
func (d *document) label(text string) { d.block(bold + escape(text) + bold) }

// prose writes text with its paragraphs and line breaks.
func (d *document) prose(text string) { d.block(paragraphs(text)) }

// quote writes text as a block quote that begins with an emphasised label, which must not be blank.
func (d *document) quote(emphasis, label, text string) {
	quoted := "> " + strings.ReplaceAll(emphasis+escape(label)+emphasis+" "+paragraphs(text), "\n", "\n> ")
	d.block(strings.ReplaceAll(quoted, "\n> \n", "\n>\n"))
}

// item adds a line to a bulleted list.
func (d *document) item(text string) {
	if d.inList {
		d.write("- " + escape(text) + "\n")
	} else {
		d.block("- " + escape(text))
	}
	d.inList = true
}

func (d *document) block(markdown string) {
	if markdown == "" {
		return
	}
	if d.started {
		d.write("\n")
	}
	d.write(markdown + "\n")
	d.started, d.inList = true, false
}

func (d *document) write(text string) {
	if d.err == nil {
		_, d.err = io.WriteString(d.out, text)
	}
}

var lineBreak = regexp.MustCompile(`\r\n|[\n\v\f\r\x{85}\x{2028}\x{2029}]`)

// paragraphs escapes text. A blank line in it starts a paragraph, and any other line break is kept.
func paragraphs(text string) string {
	var markdown strings.Builder
	var separator string
	for _, line := range lineBreak.Split(text, -1) {
		if line = escape(line); line != "" {
			markdown.WriteString(separator + line)
			separator = "  \n"
		} else if separator != "" {
			separator = "\n\n"
		}
	}
	return markdown.String()
}

// oneLine trims text, and turns each run of ASCII spaces, line breaks and control characters into one space.
func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || unicode.IsControl(r) || r == '\u2028' || r == '\u2029' })
	return strings.TrimSpace(strings.Join(words, " "))
}

var (
	// inlineEscaper covers CommonMark, and the tables, strikethrough, maths and bare links that renderers add.
	// HTML's characters become entities, since not every renderer honours a backslash before them.
	inlineEscaper = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", `*`, `\*`, `_`, `\_`, `[`, `\[`, `](`, `\]\(`, `]`, `\]`, `#`, `\#`, `~`, `\~`, `|`, `\|`, `$`, `\$`, `{`, `\{`,
		`<`, `&lt;`, `>`, `&gt;`, `& `, `& `, `&`, `&amp;`, `://`, `\://`, `www.`, `www\.`, `@`, `\@`,
	)
	// blockMarker matches the start of a line up to the character that could begin a list, or underline a heading.
	blockMarker = regexp.MustCompile(`^(?:[-+=:]|\d+[.)])`)
)

// escape returns one line of Markdown that renders as oneLine(text), wherever in a line it is put.
func escape(text string) string {
	text = inlineEscaper.Replace(oneLine(text))
	if marker := blockMarker.FindString(text); marker != "" {
		at := len(marker) - 1
		return text[:at] + `\` + text[at:]
	}
	return text
}
