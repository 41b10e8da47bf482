package fact

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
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

// declarations holds, by directory and name, each constant, and the place of the
// Sentence among the parameters of each function that takes one.
type declarations struct {
	constants map[[2]string]ast.Expr
	refusers  map[[2]string]int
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
				place := 0
				for _, parameter := range node.Type.Params.List {
					if types.ExprString(parameter.Type) == "fact.Sentence" {
						d.refusers[[2]string{s.dir, node.Name.Name}] = place
						d.refusers[[2]string{s.file.Name.Name, node.Name.Name}] = place
					}
					place += len(parameter.Names)
				}
			}
		}
	}
	return d
}

// sentenceIn returns the place of a call's Sentence, if it has one.
func (d declarations) sentenceIn(dir string, call *ast.CallExpr) (place int, ok bool) {
	switch function := call.Fun.(type) {
	case *ast.Ident:
		place, ok = d.refusers[[2]string{dir, function.Name}]
	case *ast.SelectorExpr:
		if place, ok = d.refusers[[2]string{types.ExprString(function.X), function.Sel.Name}]; !ok && !function.Sel.IsExported() {
			place, ok = d.refusers[[2]string{dir, function.Sel.Name}]
		}
	}
	return place, ok && place < len(call.Args)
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

// go vet cannot count these verbs, since the arguments are not a plain ...any.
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
			place, ok := d.sentenceIn(s.dir, call)
			if !ok {
				continue
			}
			sentence, ok := d.text(s.dir, call.Args[place])
			if !ok {
				continue // It is passed on from a call that is checked itself.
			}
			checked++
			facts := len(call.Args) - place - 1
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
