package fact

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/locale"
)

// A source is one parsed file of the repository.
type source struct {
	dir  string
	file *ast.File
}

func parseRepository(t *testing.T, files *token.FileSet) (sources []source) {
	t.Helper()
	const root = "../.."
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && (entry.Name() == "gen" || entry.Name() == "node_modules" || entry.Name()[0] == '.'):
			return filepath.SkipDir
		case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
			file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
			sources = append(sources, source{filepath.Dir(path), file})
			return err
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return sources
}

// declarations holds each constant and, for each function that takes a Sentence, the index of that
// parameter. The keys are a directory or package, and a name.
type declarations struct {
	constants      map[[2]string]ast.Expr
	sentenceParams map[[2]string]int
}

func declared(sources []source) declarations {
	d := declarations{map[[2]string]ast.Expr{}, map[[2]string]int{}}
	for _, s := range sources {
		for node := range ast.Preorder(s.file) {
			switch node := node.(type) {
			case *ast.ValueSpec:
				for i, value := range node.Values {
					d.constants[[2]string{s.dir, node.Names[i].Name}] = value
				}
			case *ast.FuncDecl:
				index := 0
				for _, parameter := range node.Type.Params.List {
					if types.ExprString(parameter.Type) == "fact.Sentence" {
						d.sentenceParams[[2]string{s.dir, node.Name.Name}] = index
						d.sentenceParams[[2]string{s.file.Name.Name, node.Name.Name}] = index
					}
					index += len(parameter.Names)
				}
			}
		}
	}
	return d
}

// sentenceIndex returns the index of a call's Sentence argument, if it has one.
func (d declarations) sentenceIndex(dir string, call *ast.CallExpr) (index int, ok bool) {
	switch function := call.Fun.(type) {
	case *ast.Ident:
		index, ok = d.sentenceParams[[2]string{dir, function.Name}]
	case *ast.SelectorExpr:
		if index, ok = d.sentenceParams[[2]string{types.ExprString(function.X), function.Sel.Name}]; !ok && !function.Sel.IsExported() {
			index, ok = d.sentenceParams[[2]string{dir, function.Sel.Name}]
		}
	}
	return index, ok && index < len(call.Args)
}

// text evaluates a constant string.
func (d declarations) text(dir string, expr ast.Expr) (string, bool) {
	switch expr := expr.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(expr.Value)
		return text, err == nil
	case *ast.Ident:
		return d.text(dir, d.constants[[2]string{dir, expr.Name}])
	case *ast.BinaryExpr:
		left, leftOK := d.text(dir, expr.X)
		right, rightOK := d.text(dir, expr.Y)
		return left + right, leftOK && rightOK
	default:
		return "", false
	}
}

// forProgrammers matches the reasons whose messages may be in English alone.
var forProgrammers = regexp.MustCompile(`\b(InvalidRequest|LimitExceeded|AlreadyExists|RequestIDReused|Unauthenticated|RateLimited|QuotaExceeded|` +
	`SessionUnreadable|IdentityUnavailable|StoreUnavailable|Overloaded|ShuttingDown|Internal)$`)

// isReadByPlayers reports whether a call makes a refusal that has to be in the catalogue.
func isReadByPlayers(call *ast.CallExpr, sentenceIndex int) bool {
	switch name := types.ExprString(call.Fun); name[strings.LastIndex(name, ".")+1:] {
	case "Denied", "withMessage":
		return true
	case "refuse", "refuseField", "Refuse", "RefuseField", "add":
		return sentenceIndex > 0 && !forProgrammers.MatchString(types.ExprString(call.Args[0]))
	default:
		return false
	}
}

// go vet cannot check these format strings, since the arguments are not a plain ...any.
func TestEverySentenceHasAPlaceForEachOfItsFacts(t *testing.T) {
	files := token.NewFileSet()
	sources := parseRepository(t, files)
	d, checked := declared(sources), 0
	for _, s := range sources {
		for node := range ast.Preorder(s.file) {
			call, ok := node.(*ast.CallExpr)
			if !ok || call.Ellipsis.IsValid() {
				continue
			}
			index, ok := d.sentenceIndex(s.dir, call)
			if !ok {
				continue
			}
			sentence, ok := d.text(s.dir, call.Args[index])
			if !ok {
				continue // Not a constant: it is forwarded from a call that is checked too.
			}
			checked++
			facts := len(call.Args) - index - 1
			if id := locale.ID(sentence); locale.English().Has(id) {
				if args := locale.English().Args(id); facts < len(args) {
					t.Errorf("%s: %s takes %v, and has %d facts", files.Position(call.Pos()), id, args, facts)
				}
				continue
			}
			if isReadByPlayers(call, index) {
				t.Errorf("%s: %q belongs in locale/messages/en.toml", files.Position(call.Pos()), sentence)
			}
			if facts > 0 {
				sentence = strings.ReplaceAll(sentence, "%%", "")
			}
			if strings.Count(sentence, "%s") != facts || facts > 0 && strings.Count(sentence, "%") != facts {
				t.Errorf("%s: %q has %d facts", files.Position(call.Pos()), sentence, facts)
			}
		}
	}
	if checked < 100 {
		t.Errorf("found only %d sentences", checked)
	}
}
