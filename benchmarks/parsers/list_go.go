// Reads paths from standard input, and prints [path, line, name] for each function that go/parser finds.
// For a file that it refuses, it prints [path].
package main

import (
	"bufio"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
)

func main() {
	output := json.NewEncoder(os.Stdout)
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, paths.Text(), nil, parser.SkipObjectResolution)
		if err != nil {
			output.Encode([]any{paths.Text()})
			continue
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				output.Encode([]any{paths.Text(), files.PositionFor(function.Pos(), false).Line, function.Name.Name})
			}
		}
	}
}
