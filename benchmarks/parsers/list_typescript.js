// Reads paths from standard input, and prints [path, line, name] for each function with a body that TypeScript's
// compiler finds. For a file that it refuses, it prints [path]. The argument is the folder of the compiler's package.
const fs = require('node:fs');
const ts = require(process.argv[2]);

function nameOf(node) {
  if (ts.isConstructorDeclaration(node)) return 'constructor';
  if (node.name) return node.name.getText();
  const { parent } = node;
  if (ts.isVariableDeclaration(parent) || ts.isPropertyAssignment(parent) || ts.isPropertyDeclaration(parent)) {
    return parent.name.getText();
  }
  if (!ts.isBinaryExpression(parent) || parent.operatorToken.kind !== ts.SyntaxKind.EqualsToken) return '';
  return (ts.isPropertyAccessExpression(parent.left) ? parent.left.name : parent.left).getText();
}

function list(path) {
  const file = ts.createSourceFile(path, fs.readFileSync(path, 'utf8'), ts.ScriptTarget.Latest, true);
  if (file.parseDiagnostics.length > 0) return [[path]];
  const found = [];
  function visit(node, nested) {
    const isFunction = ts.isFunctionLike(node) && Boolean(node.body);
    if (isFunction) {
      // Its own text starts after its decorators.
      const first = node.getChildren().flatMap((part) => (part.kind === ts.SyntaxKind.SyntaxList ? part.getChildren() : part))
        .find((part) => !ts.isDecorator(part) && !ts.isJSDoc(part));
      const isCallback = nested && nameOf(node) === '' && !node.getText().includes('\n');
      if (!isCallback) found.push([path, file.getLineAndCharacterOfPosition(first.getStart()).line + 1, nameOf(node)]);
    }
    ts.forEachChild(node, (child) => visit(child, nested || isFunction));
  }
  visit(file, false);
  return found;
}

for (const path of fs.readFileSync(0, 'utf8').split('\n').filter(Boolean)) {
  for (const row of list(path)) console.log(JSON.stringify(row));
}
