package fact

import (
	"go/ast"
	"go/token"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/marks"
	"github.com/boonbane/boonbane/locale"
)

// idsInSource returns the string literals that begin as some message's id does, such as "event.rolled".
func idsInSource(t *testing.T) map[locale.ID]bool {
	t.Helper()
	var groups []string
	for _, id := range locale.English().IDs() {
		group, _, _ := strings.Cut(string(id), ".")
		groups = append(groups, group)
	}
	isID, ids := regexp.MustCompile(`^(`+strings.Join(groups, "|")+`)\.\w+$`), map[locale.ID]bool{}
	for _, s := range parseRepository(t, token.NewFileSet()) {
		for node := range ast.Preorder(s.file) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				if text, _ := strconv.Unquote(literal.Value); isID.MatchString(text) {
					ids[locale.ID(text)] = true
				}
			}
		}
	}
	return ids
}

// eachGameField visits every field of the game's messages that are declared at the top of a file.
func eachGameField(visit func(protoreflect.FieldDescriptor)) {
	protoregistry.GlobalFiles.RangeFilesByPackage("boonbane.game.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Messages().Len() {
			for j, fields := 0, file.Messages().Get(i).Fields(); j < fields.Len(); j++ {
				visit(fields.Get(j))
			}
		}
		return true
	})
}

// idsFromProtos returns the ids that the code can build from the name of a field or of an enum's value.
func idsFromProtos() map[locale.ID]bool {
	groupsOf := map[protoreflect.Name][]string{
		"Character": {"field", "stat", "item"}, "SkillSet": {"item"}, "Scene": {"field"}, "Counter": {"field", "stat"}, "Settings": {"field"},
		"HouseRules": {"rule"}, "Event": {"undoOf", "undoAt"},
	}
	ids := map[locale.ID]bool{"term.true": true, "term.false": true, "undoAt.batch": true}
	eachGameField(func(field protoreflect.FieldDescriptor) {
		for _, group := range groupsOf[field.Parent().Name()] {
			ids[locale.ID(group+"."+field.JSONName())] = true
		}
		if marks.Of(field).DirectorOnly != nil {
			ids[locale.ID("reserved."+field.JSONName())] = true
		}
		for i := 0; field.Enum() != nil && i < field.Enum().Values().Len(); i++ {
			ids[locale.ID("term."+field.Enum().Values().Get(i).Name())] = true
		}
	})
	for outcome := range gamev1.Outcome_value {
		for effect := range gamev1.Effect_value {
			ids[locale.ID("term."+outcome+"."+effect)] = true
		}
	}
	return ids
}

func TestEveryMessageIsUsedAndEveryIDHasAMessage(t *testing.T) {
	inSource, fromProtos := idsInSource(t), idsFromProtos()
	for _, id := range locale.English().IDs() {
		if !inSource[id] && !fromProtos[id] {
			t.Errorf("nothing uses the message %s", id)
		}
	}
	for id := range inSource {
		if !locale.English().Has(id) {
			t.Errorf("locale/messages/en.toml lacks %s", id)
		}
	}
}

func TestWhatOnlyTheDirectorCanDoIsInTheCatalogue(t *testing.T) {
	checked := 0
	eachGameField(func(field protoreflect.FieldDescriptor) {
		if only := marks.Of(field).DirectorOnly; only != nil {
			checked++
			if id := locale.ID("reserved." + field.JSONName()); locale.English().Format(id) != only.GetTo() {
				t.Errorf("%s is %q, and the mark on %s says %q", id, locale.English().Format(id), field.FullName(), only.GetTo())
			}
		}
	})
	if checked < 40 {
		t.Errorf("found only %d marks", checked)
	}
}
