import { MotesError } from './error.js';

/** Three numbers. An array serves, and so does three.js's `Vector3`. */
export type Vector = Iterable<number>;

/** Red, green, blue and perhaps alpha, in the effect's colour space. That is linear for a `.ron` effect. */
export type Color = Iterable<number>;

/** A place in the world. Whatever is left out has no effect. three.js's `Object3D` serves. */
export interface Transform {
  position?: Vector;
  /** x, y, z and w. */
  quaternion?: Iterable<number>;
  scale?: Vector | number;
}

export function floats(numbers: Iterable<number>): Float32Array {
  return Float32Array.from(numbers);
}

export function optionalFloats(numbers?: Iterable<number> | null): Float32Array | undefined {
  return numbers ? floats(numbers) : undefined;
}

/** Cuts the engine's numbers into rows of this length. */
export function rowsOf(numbers: Float64Array, length: number): number[][] {
  return Array.from({ length: numbers.length / length }, (_, nth) => [
    ...numbers.subarray(nth * length, (nth + 1) * length),
  ]);
}

export function transformFloats({
  position = [0, 0, 0],
  quaternion = [0, 0, 0, 1],
  scale = 1,
}: Transform): Float32Array {
  const numbers = floats([...position, ...quaternion, ...(typeof scale === 'number' ? [scale, scale, scale] : scale)]);
  if (numbers.length !== 10) throw new MotesError('a position and a scale have 3 numbers each, and a quaternion has 4');
  return numbers;
}

/** WebAssembly would wrap a negative number round to billions. */
export function whole(what: string, value: number): number {
  if (value >= 0 && value < 2 ** 32) return Math.round(value);
  throw new MotesError(`${what} must be from 0 to ${2 ** 32 - 1}, but it is ${value}`);
}
