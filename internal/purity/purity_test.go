package purity

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// concurrency returns where a file starts a goroutine or uses a channel. With a
// nil source it reads the file.
func concurrency(t *testing.T, path string, source any) (places []token.Position) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		switch node.(type) {
		case *ast.GoStmt, *ast.SelectStmt, *ast.ChanType:
			places = append(places, files.Position(node.Pos()))
		}
	}
	return places
}

func TestActorsAndProtoAreSequential(t *testing.T) {
	for _, root := range []string{"../../actors", "../../proto"} {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				for _, place := range concurrency(t, path, nil) {
					t.Errorf("%s: a goroutine or channel here would keep a seed from repeating", place)
				}
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestConcurrencyIsFound(t *testing.T) {
	if got := concurrency(t, "sample.go", "package p; func f(chan int) { go f(nil); select {} }"); len(got) != 3 {
		t.Errorf("found %v, want three places", got)
	}
}
