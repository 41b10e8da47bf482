package locale

import (
	"fmt"
	"text/template/parse"
)

// A template is a message's text, parsed once. It allows only {{.name}} and {{if .name}} of
// text/template's syntax, so a file can be checked when it is loaded, and runs without reflection.
type template []node

// A node is literal text, an argument to insert, or a choice by an argument.
type node struct {
	text, arg       string
	isChoice        bool
	then, otherwise template
}

func parseTemplate(text, leftDelim, rightDelim string) (template, error) {
	tree, err := parse.New("").Parse(text, leftDelim, rightDelim, map[string]*parse.Tree{})
	if err != nil {
		return nil, err
	}
	return templateOf(tree.Root)
}

func templateOf(list *parse.ListNode) (template, error) {
	if list == nil {
		return nil, nil
	}
	t := make(template, len(list.Nodes))
	for i, parsed := range list.Nodes {
		var err error
		if t[i], err = nodeOf(parsed); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func nodeOf(parsed parse.Node) (n node, err error) {
	switch parsed := parsed.(type) {
	case *parse.TextNode:
		return node{text: string(parsed.Text)}, nil
	case *parse.ActionNode:
		n.arg = argOf(parsed.Pipe)
	case *parse.IfNode:
		n.arg, n.isChoice = argOf(parsed.Pipe), true
		if n.then, err = templateOf(parsed.List); err == nil {
			n.otherwise, err = templateOf(parsed.ElseList)
		}
	}
	if n.arg == "" {
		return n, fmt.Errorf("%s is neither {{.name}} nor {{if .name}}", parsed)
	}
	return n, err
}

// argOf returns the name in a pipeline that is only .name, and otherwise the empty string.
func argOf(pipe *parse.PipeNode) string {
	if len(pipe.Decl) == 0 && len(pipe.Cmds) == 1 && len(pipe.Cmds[0].Args) == 1 {
		if field, ok := pipe.Cmds[0].Args[0].(*parse.FieldNode); ok && len(field.Ident) == 1 {
			return field.Ident[0]
		}
	}
	return ""
}

// constant returns the text of a template that has no arguments.
func (t template) constant() (text string, ok bool) {
	if len(t) == 1 && t[0].arg == "" {
		return t[0].text, true
	}
	return "", false
}

// appendTo executes the template. An argument that was not given stays a placeholder, for tests to find.
func (t template) appendTo(out []byte, l *Language, args []Arg) []byte {
	for i := range t {
		n := &t[i]
		if n.arg == "" {
			out = append(out, n.text...)
			continue
		}
		switch arg := find(args, n.arg); {
		case arg == nil:
			out = append(out, "{{."+n.arg+"}}"...)
		case !n.isChoice:
			out = append(out, arg.In(l)...)
		case arg.isTrue():
			out = n.then.appendTo(out, l, args)
		default:
			out = n.otherwise.appendTo(out, l, args)
		}
	}
	return out
}

func find(args []Arg, name string) *Arg {
	for i := range args {
		if args[i].name == name {
			return &args[i]
		}
	}
	return nil
}

// A signature has the arguments that a template uses. The value is false for one that it only tests.
type signature map[string]bool

func (t template) addTo(s signature) signature {
	for _, n := range t {
		if n.arg != "" {
			s[n.arg] = s[n.arg] || !n.isChoice
			n.otherwise.addTo(n.then.addTo(s))
		}
	}
	return s
}
