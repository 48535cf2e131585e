// Reads rows of variants from standard input, and prints for each variant what it gives: with `run`, its result when
// called; with `compile`, whether it is valid as an expression or a method.
const fs = require('node:fs');
const vm = require('node:vm');

function run(code) {
  try {
    return JSON.stringify(new Function(`var a = 'A', b = 'B', c = 'C', d = 'D'; return (${code}\n)(2, 3);`)());
  } catch (error) {
    return `throws ${error.name}`;
  }
}

function compile(code) {
  return [`(${code}\n)`, `({${code}\n})`, `(class {${code}\n})`].some((wrapped) => {
    try {
      return Boolean(new vm.Script(wrapped));
    } catch {
      return false;
    }
  });
}

const outcome = { run, compile }[process.argv[2]];
console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, 'utf8')).map((row) => row.map(outcome))));
