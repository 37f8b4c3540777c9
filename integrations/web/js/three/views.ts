import type { Particles } from '../particles.js';
import type { View, ViewOptions } from '../view.js';

/** A camera's view is freed after this many updates in which it has not drawn. */
const IDLE_UPDATES = 600;

/** Keeps a view for each camera and kind of render target, since a view has textures of its picture's size. */
export class Views {
  /** An entry has no view while that is being built. */
  readonly #entries = new Map<string, { view?: View; idle: number }>();
  /** The view that was made ahead, and its options as JSON. The first camera that it suits takes it. */
  #spare?: { view: View; kind: string };

  constructor(private readonly particles: Particles) {}

  async makeAhead(options: ViewOptions): Promise<void> {
    this.#spare = { view: await this.particles.createView(options), kind: JSON.stringify(options) };
  }

  /** Returns nothing until the view has been built. */
  get(camera: number, options: ViewOptions): View | undefined {
    const kind = JSON.stringify(options);
    const key = `${camera} ${kind}`;
    const entry = this.#entries.get(key) ?? { idle: 0 };
    if (!this.#entries.has(key)) {
      this.#entries.set(key, entry);
      if (this.#spare?.kind === kind) {
        [entry.view, this.#spare] = [this.#spare.view, undefined];
      } else {
        const keep = (view: View): unknown => (this.#entries.get(key) === entry ? (entry.view = view) : view.dispose());
        this.particles.createView(options).then(keep, reportError);
      }
    }
    entry.idle = 0;
    return entry.view;
  }

  /** Call this in each update. */
  freeIdle(): void {
    for (const [key, entry] of this.#entries) {
      if (entry.view && ++entry.idle > IDLE_UPDATES) {
        entry.view.dispose();
        this.#entries.delete(key);
      }
    }
  }

  dispose(): void {
    [...this.#entries.values(), this.#spare].forEach((entry) => entry?.view?.dispose());
    this.#entries.clear();
  }
}
