import { withParts } from './parts.js';
import { toRon } from './ron.js';
import type { Settings } from './ron.js';
import type { Runtime } from './runtime.js';
import { transformFloats } from './values.js';
import type { Transform } from './values.js';

/** A force field or a collider in the world. */
export interface WorldPart {
  /** Replaces its settings. That happens at once, unless they need a part of the runtime that has not been downloaded. */
  set(settings: Settings): Promise<void>;
  /** Places it. A collider that moves pushes particles. The scale is not used. */
  move(transform: Transform): void;
  remove(): void;
}

/** @internal */
export async function addWorldPart(runtime: Runtime, kind: 'field' | 'collider', first: Settings): Promise<WorldPart> {
  const firstText = toRon(first);
  const id = await withParts(() => runtime.engine[`add_${kind}`](firstText));
  // Settings that wait for a download are dropped if a later call has replaced or removed them.
  let changes = 0;
  return {
    async set(settings): Promise<void> {
      const [text, change] = [toRon(settings), ++changes];
      await withParts(() => change === changes && runtime.engine[`set_${kind}`](id, text));
    },
    move: (transform) => runtime.engine[`move_${kind}`](id, transformFloats(transform)),
    remove(): void {
      changes++;
      runtime.engine[`remove_${kind}`](id);
    },
  };
}
