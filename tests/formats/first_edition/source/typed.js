// @flow
function firstOr(list: Array<?number>, fallback: number): {| value: number |} {
  return { value: list[0] ?? fallback };
}
