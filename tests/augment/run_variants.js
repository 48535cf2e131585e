// Reads a list of functions from standard input, and prints what each gives when called. With the argument
// `typescript`, their types are stripped first.
const fs = require('node:fs');
const { stripTypeScriptTypes } = require('node:module');

function run(code) {
  try {
    let call = `result = (${code}\n)(2, 3);`;
    if (process.argv[2] === 'typescript') call = stripTypeScriptTypes(call, { mode: 'transform' });
    return JSON.stringify(new Function(`var result, a = 'A', b = 'B', c = 'C', d = 'D'; ${call}\nreturn result;`)());
  } catch (error) {
    return `throws ${error.name}`;
  }
}

console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, 'utf8')).map(run)));
