package story

import (
	"bytes"
	"html"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
)

// syntax is text that means something in Markdown or HTML, somewhere in a line.
var syntax = []string{
	"# a", "#", "a #", "- a", "-", "+ a", "* a", "1. a", "12) a", "> a", "---", "===", "***", "___", "```go", "~~~", "    a", "\ta", ": a",
	"*a*", "**a**", "_a_", "`a`", "~~a~~", `\`, `\*`, "a  ", "[a](javascript:alert(1))", "![a](b.png)", "[a]: b", "[a]", "[^1]", "[ ] a", "[x]",
	"<script>alert(1)</script>", "<img src=a onerror=b>", "<!-- a", "<?a", "<https://a.example>", "&amp;", "&#60;", "& ", "&", "{#a}", "{.a}",
	"https://a.example/b", "ftp://a.example", "www.a.example", "WWW.a.example", "a@b.example", "mailto:a@b.example", "a | b", "|-|-|", ":-:", "$a$",
	"\n", "\n\n", "\r", "\r\n", "\u2028", "\x00", "\x1b[2J", "\u00a0", "\u3000", " ", "!", `"`, "a", "ليلى", "雨。",
}

var tag = regexp.MustCompile(`<[^>]*>`)

func TestTypedTextStaysText(t *testing.T) {
	texts, random := slices.Clone(syntax), rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text string
		for range 2 + random.IntN(4) {
			text += syntax[random.IntN(len(syntax))]
		}
		texts = append(texts, text)
	}
	raw := goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe())
	parsers := []goldmark.Markdown{
		goldmark.New(raw),
		goldmark.New(raw, goldmark.WithExtensions(extension.GFM, extension.Footnote, extension.DefinitionList), goldmark.WithParserOptions(parser.WithAttribute())),
	}
	for _, text := range texts {
		if oneLine(text) == "" {
			continue
		}
		var markdown bytes.Buffer
		doc := &document{out: &markdown}
		doc.heading(sceneLevel, text)
		doc.item(text)
		doc.item(text)
		doc.prose(text)
		doc.quote(bold, text+":", text)
		doc.quote(italic, text+":", text)
		doc.label(text)
		const wantTags = "<h2></h2><ul><li></li><li></li></ul><blockquote><strong></strong></blockquote><blockquote><em></em></blockquote><strong></strong>"
		wantWords := strings.Fields(oneLine(strings.Join([]string{text, text, text, text, text + ":", text, text + ":", text, text}, " ")))

		for _, parser := range parsers {
			var page strings.Builder
			if err := parser.Convert(markdown.Bytes(), &page); err != nil {
				t.Fatal(err)
			}
			tags := strings.NewReplacer("<p>", "", "</p>", "", "<br>", "").Replace(strings.Join(tag.FindAllString(page.String(), -1), ""))
			words := strings.Fields(html.UnescapeString(tag.ReplaceAllString(page.String(), "")))
			if tags != wantTags || !slices.Equal(words, wantWords) {
				t.Fatalf("%q became\n%s\nwhich renders as\n%s", text, &markdown, &page)
			}
		}
	}
}

func TestSpeechKeepsItsLinesAndOrdinaryPunctuation(t *testing.T) {
	var markdown strings.Builder
	(&document{out: &markdown}).quote(bold, "Wren:", "\nIt's 3.5 miles (or so) - salt & mud!\r\nCome on.\n \n\n  \"Now?\"\n")
	if want := "> **Wren:** It's 3.5 miles (or so) - salt & mud!  \n> Come on.\n>\n> \"Now?\"\n"; markdown.String() != want {
		t.Errorf("got %q, want %q", &markdown, want)
	}
}
