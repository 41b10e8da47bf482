package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var (
	ruleHeading = regexp.MustCompile(`(?m)^#+ (([A-Z]\d*)\.? .*)$`)
	notInAnchor = regexp.MustCompile(`[^a-z0-9 -]`)
	citations   = regexp.MustCompile(`\((rule )?[A-Z]\d*(, [A-Z]\d*)*\)`)
	ruleNumber  = regexp.MustCompile(`[A-Z]\d*`)
	snakeCase   = regexp.MustCompile(`\b[a-z]+(_[a-z]+)+\b`)
	schemaRef   = regexp.MustCompile(`#/components/schemas/([\w.]+)`)
)

// anchorsIn finds the rules' headings, such as "B11 Calling for a roll".
func anchorsIn(page string) map[string]string {
	anchors := map[string]string{}
	for _, heading := range ruleHeading.FindAllStringSubmatch(page, -1) {
		anchors[heading[2]] = strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
	}
	return anchors
}

func typesNamedIn(document string) (names []protoreflect.FullName) {
	for _, match := range schemaRef.FindAllStringSubmatch(document, -1) {
		names = append(names, protoreflect.FullName(match[1]))
	}
	return names
}

// prose turns a comment into Markdown, with a link for each rule that it cites. The links are
// relative: both the server and the kit have rules.md beside the OpenAPI document.
func (g *generator) prose(comment protogen.Comments) string {
	return citations.ReplaceAllStringFunc(plain(comment), func(cited string) string {
		return ruleNumber.ReplaceAllStringFunc(strings.Replace(cited, "rule ", "", 1), func(rule string) string {
			if g.anchors[rule] == "" {
				g.fail(fmt.Errorf("%q cites rule %s, which docs/rules.md does not have", oneLine(string(comment)), rule))
			}
			return fmt.Sprintf("[rule %s](rules.md#%s)", rule, g.anchors[rule])
		})
	})
}

// plain unwraps a comment's lines, and spells the fields that it names as JSON does.
func plain(comment protogen.Comments) string {
	parts := strings.Split(string(comment), "\n\n")
	for i, part := range parts {
		parts[i] = snakeCase.ReplaceAllStringFunc(oneLine(part), camelCase)
	}
	return paragraphs(parts...)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}
