/**
 * Remembers a function's last result for each first argument, for as long as that object lives and
 * the other arguments are the same. It lets pure drawing code skip its heavy geometry.
 * @template {object} Subject @template {unknown[]} Rest @template Result
 * @param {(subject: Subject, ...rest: Rest) => Result} compute
 * @returns {(subject: Subject, ...rest: Rest) => Result}
 */
export function remembering(compute) {
  /** @type {WeakMap<Subject, { rest: Rest, result: Result }>} */
  const memory = new WeakMap();
  return (subject, ...rest) => {
    let entry = memory.get(subject);
    if (!entry || rest.some((value, k) => value !== entry?.rest[k])) {
      entry = { rest, result: compute(subject, ...rest) };
      memory.set(subject, entry);
    }
    return entry.result;
  };
}
