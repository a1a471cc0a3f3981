export const range = (length) => Array.from({ length }, (_, i) => i);
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const dot = (a, b) => a.reduce((total, value, i) => total + value * b[i], 0);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const indexOfSmallest = (values) => values.indexOf(Math.min(...values));

export const largestMagnitude = (values) =>
  values.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);

/** Row `index` of a flat matrix. */
export const rowOf = (matrix, index, width) =>
  Array.from(matrix.slice(index * width, (index + 1) * width));
