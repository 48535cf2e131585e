// Operations on strings.

function slugify(title) {
  const words = title.toLowerCase().match(/[a-z0-9]+/g) || [];
  return words.join('-');
}

function wrapWords(text, columns) {
  const lines = [''];
  for (const word of text.split(/\s+/)) {
    const last = lines.length - 1;
    if (lines[last] === '') lines[last] = word;
    else if (lines[last].length + word.length < columns) lines[last] += ' ' + word;
    else lines.push(word);
  }
  return lines.join('\n');
}

function formatBytes(bytes) {
  var units = ['B', 'kB', 'MB', 'GB', 'TB'];
  var unit = 0;
  while (bytes >= 1000 && unit < units.length - 1) {
    bytes /= 1000;
    unit += 1;
  }
  return `${bytes.toFixed(unit === 0 ? 0 : 1)} ${units[unit]}`;
}

function parseQuery(query) {
  const fields = {};
  query.replace(/^\?/, '').split('&').forEach(function (part) {
    const [name, value = ''] = part.split('=');
    if (name) fields[decodeURIComponent(name)] = decodeURIComponent(value);
  });
  return fields;
}

function isBalanced(source) {
  const closers = { '(': ')', '[': ']', '{': '}' };
  const expected = [];
  for (const character of source) {
    if (character in closers) expected.push(closers[character]);
    else if (')]}'.includes(character) && expected.pop() !== character) return false;
  }
  return expected.length === 0;
}

function runLengths(text) {
  let encoded = '';
  for (let start = 0, end = 0; start < text.length; start = end) {
    while (text[end] === text[start]) end++;
    encoded += (end - start) + text[start];
  }
  return encoded;
}

function commonPrefix(words) {
  let prefix = words[0] ?? '';
  for (const word of words) {
    /* Shorten it until this word fits too. */
    while (!word.startsWith(prefix)) prefix = prefix.slice(0, -1);
  }
  return prefix;
}

const initials = ({ given, family }, separator = '.') =>
  [given, family].map((name) => name?.[0] ?? '').join(separator).toUpperCase();

module.exports = { slugify, wrapWords, formatBytes, parseQuery, isBalanced, runLengths, commonPrefix, initials };
