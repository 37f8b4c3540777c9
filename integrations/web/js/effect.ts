import { fetchEffect } from './fetching.js';
import type { LoadOptions } from './fetching.js';
import { Instance } from './instance.js';
import type { Runtime } from './runtime.js';
import { transformFloats } from './values.js';
import type { Transform } from './values.js';
import type { Built } from './wasm/runtime.js';

/** An effect that is ready to spawn. `Particles.load` makes it. */
export class Effect {
  name = '';
  /** Each template's name, and the names of its triggers. */
  templates: { name: string; triggers: string[] }[] = [];
  /** What the loader found amiss, such as a missing texture. These also go to the console. */
  warnings: string[] = [];
  readonly #runtime: Runtime;
  readonly #instances: Map<number, Instance>;
  #id?: number;

  /** @internal */
  constructor(runtime: Runtime, instances: Map<number, Instance>) {
    this.#runtime = runtime;
    this.#instances = instances;
  }

  /** Replaces the effect, in its running instances too. If that fails, the old one plays on. */
  async replace(url: string | URL, options: LoadOptions = {}): Promise<void> {
    const runtime = this.#runtime;
    const files = await fetchEffect(url, options);
    const templates = files.templates().map(([name = '', ...triggers]) => ({ name, triggers }));
    const description = { name: files.name(), templates, warnings: files.warnings() };
    const install = (built: Built): void => {
      if (this.#id === undefined) this.#id = runtime.engine.install(built);
      else runtime.engine.install_replacing(this.#id, built);
    };
    await runtime.build(() => runtime.engine.builder().build(files), install);
    Object.assign(this, description);
    this.warnings.forEach((warning) => console.warn(warning));
  }

  /** Starts an instance, which stays until it is killed or retired. Without a `seed`, each has other random numbers. */
  spawn(transform: Transform = {}, seed?: number): Instance {
    return this.#track(this.#runtime.engine.spawn(this.#id ?? 0, transformFloats(transform), seed));
  }

  /** Starts an instance that is removed once it has finished. An effect that never ends needs the `seconds` to stop after. */
  fire(transform: Transform = {}, seconds?: number): Instance {
    return this.#track(this.#runtime.engine.fire(this.#id ?? 0, transformFloats(transform), seconds));
  }

  /** The default of each parameter that is a number, by its name. */
  get parameters(): Map<string, number> {
    return new Map(this.#runtime.engine.parameters(this.#id ?? 0));
  }

  /** Reads back how many particles each of the `templates` has, over all instances. */
  async readCounts(): Promise<number[]> {
    return [...(await this.#runtime.engine.read_template_counts(this.#id ?? 0))];
  }

  /** Removes the effect with all its instances, and frees its buffers and textures. */
  dispose(): void {
    // No handle has the number 0, so later calls throw as they do for any stale one.
    if (this.#id && !this.#runtime.isDisposed) this.#runtime.engine.remove(this.#id);
    this.#id = 0;
  }

  /** @internal */
  attributesOf(template: number): [name: string, start: number, end: number][] {
    return this.#runtime.engine.attributes(this.#id ?? 0, template);
  }

  #track(id: number): Instance {
    const instance = new Instance(this, this.#runtime, id);
    this.#instances.set(id, instance);
    return instance;
  }
}
