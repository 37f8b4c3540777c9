// Writes JavaScript's objects as RON, so that fields and colliders have every option that a file has.

import { MotesError } from './error.js';

/**
 * A value as a `.ron` file has it, with its keys in camel case. An object's `type` names its variant, so `Vortex(speed: 2)` is
 * `{ type: 'Vortex', speed: 2 }`. A variant with no fields is its name, and a vector is an array.
 */
export type Setting = number | boolean | string | Iterable<Setting> | Settings;
export interface Settings {
  [key: string]: Setting | undefined;
}

/** The keys whose strings are text. Any other string names a variant. */
const TEXT_KEYS = new Set(['name', 'expr', 'parameter', 'input', 'vectors']);
/** The keys whose arrays are lists. Any other array is a vector or a key of a curve. */
const LIST_KEYS = new Set(['linear', 'spline', 'keys', 'vectors']);

function identifier(word: string): string {
  if (/^[A-Za-z]\w*$/.test(word)) return word;
  throw new MotesError(`\`${word}\` is not the name of an option`);
}

export function toRon(value: Setting, key = ''): string {
  if (typeof value === 'string') return TEXT_KEYS.has(key) ? `"${value.replace(/["\\]/g, '\\$&')}"` : identifier(value);
  if (typeof value !== 'object') return String(value);
  if (Symbol.iterator in value) {
    const items = Array.from(value, (item) => toRon(item)).join(', ');
    return LIST_KEYS.has(key) ? `[${items}]` : `(${items})`;
  }
  const { type, ...fields } = value;
  const written = Object.entries(fields).flatMap(([name, field]) =>
    field === undefined ? [] : `${identifier(name).replace(/[A-Z]/g, '_$&').toLowerCase()}: ${toRon(field, name)}`,
  );
  return `${typeof type === 'string' ? identifier(type) : ''}(${written.join(', ')})`;
}
