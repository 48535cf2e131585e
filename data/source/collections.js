// Operations on arrays and maps.

function chunk(items, size) {
  const chunks = [];
  for (let start = 0; start < items.length; start += size) {
    chunks.push(items.slice(start, start + size));
  }
  return chunks;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function lowerBound(sorted, wanted) {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    // Everything before `low` is smaller than the wanted value.
    if (sorted[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

function mergeSorted(left, right) {
  const merged = [];
  let i = 0, j = 0;
  while (i < left.length && j < right.length) {
    merged.push(left[i] <= right[j] ? left[i++] : right[j++]);
  }
  return merged.concat(left.slice(i), right.slice(j));
}

const transpose = (rows) => {
  if (rows.length === 0) return [];
  return rows[0].map((_, column) => rows.map((row) => row[column]));
};

function* windows(items, width) {
  for (let end = width; end <= items.length; end++) {
    yield items.slice(end - width, end);
  }
}

function summarize(numbers) {
  const count = numbers.length;
  const mean = numbers.reduce((sum, value) => sum + value, 0) / count;
  const spread = Math.max(...numbers) - Math.min(...numbers);
  return { count, mean, spread };
}

class RecentCache {
  constructor(capacity) {
    this.capacity = capacity;
    this.entries = new Map();
  }

  lookUp(key) {
    if (!this.entries.has(key)) return undefined;
    const value = this.entries.get(key);
    this.entries.delete(key); // inserting it again makes it the newest
    this.entries.set(key, value);
    return value;
  }

  store(key, value) {
    this.entries.delete(key);
    this.entries.set(key, value);
    if (this.entries.size > this.capacity) {
      const [oldest] = this.entries.keys();
      this.entries.delete(oldest);
    }
  }
}

module.exports = { chunk, groupBy, lowerBound, mergeSorted, transpose, windows, summarize, RecentCache };
