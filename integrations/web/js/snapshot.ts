import { MotesError } from './error.js';
import type { Instance } from './instance.js';
import type { Runtime } from './runtime.js';
import type { Snapshot as WasmSnapshot } from './wasm/runtime.js';

/** A copy of all that was playing, which stays on the GPU. `Particles.snapshot` makes it. */
export class Snapshot {
  readonly #runtime: Runtime;
  readonly #playing: Map<number, Instance>;
  readonly #saved: Map<number, Instance>;
  #snapshot?: WasmSnapshot;

  /** @internal */
  constructor(runtime: Runtime, instances: Map<number, Instance>) {
    this.#runtime = runtime;
    this.#playing = instances;
    this.#saved = new Map(instances);
    this.#snapshot = runtime.engine.snapshot();
    runtime.owned.add(this);
  }

  /** Returns to the copy. Its instances play again, and later ones are removed. Its effects must still be loaded. */
  restore(): void {
    if (!this.#snapshot) throw new MotesError('the snapshot has been disposed of');
    this.#runtime.engine.restore(this.#snapshot);
    this.#saved.forEach((instance, id) => this.#playing.set(id, instance));
  }

  /** Frees the copy. */
  dispose(): void {
    this.#snapshot?.free();
    this.#snapshot = undefined;
    this.#runtime.owned.delete(this);
  }
}
