package locale

import "strconv"

// An Arg is one named argument of a message. Its text is inserted as it is, and never parsed.
type Arg struct {
	name     string
	kind     argKind
	text     string
	number   int
	messages []Message
}

type argKind uint8

const (
	textArg argKind = iota
	numberArg
	flagArg
	messagesArg
)

// Text is an argument that {{if}} takes as true unless it is empty.
func Text(name, text string) Arg { return Arg{name: name, text: text} }

// Number is an argument that {{if}} takes as true unless it is 0.
func Number[N ~int | ~int32 | ~int64](name string, n N) Arg {
	return Arg{name: name, kind: numberArg, number: int(n)}
}

// Flag is an argument for {{if}} alone.
func Flag(name string, on bool) Arg {
	if on {
		return Arg{name: name, kind: flagArg, number: 1}
	}
	return Arg{name: name, kind: flagArg}
}

// Messages is an argument that is worded in the language of the message that it fills. Several
// make a list.
func Messages(name string, messages ...Message) Arg {
	return Arg{name: name, kind: messagesArg, messages: messages}
}

func (a *Arg) isTrue() bool { return a.text != "" || a.number != 0 || len(a.messages) > 0 }

// In returns the argument's text in a language.
func (a *Arg) In(l *Language) string {
	switch a.kind {
	case numberArg:
		return strconv.Itoa(a.number)
	case messagesArg:
		items := make([]string, len(a.messages))
		for i, m := range a.messages {
			items[i] = m.In(l)
		}
		return l.List(items)
	default:
		return a.text
	}
}

// A Message is text whose language is chosen later.
type Message struct {
	ID   ID
	Args []Arg
	// Verbatim is the text in every language, if there is no ID.
	Verbatim string
}

// New returns the message with an id and these arguments.
func New(id ID, args ...Arg) Message { return Message{ID: id, Args: args} }

// In words the message in a language.
func (m Message) In(l *Language) string {
	if m.ID == "" {
		return m.Verbatim
	}
	return l.Format(m.ID, m.Args...)
}

// String words the message in English.
func (m Message) String() string { return m.In(English()) }
