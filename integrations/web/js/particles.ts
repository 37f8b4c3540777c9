import { Effect } from './effect.js';
import { MotesError } from './error.js';
import type { LoadOptions } from './fetching.js';
import type { Instance, Trigger } from './instance.js';
import type { Settings } from './ron.js';
import { Runtime } from './runtime.js';
import { Snapshot } from './snapshot.js';
import { floats, optionalFloats, rowsOf, whole } from './values.js';
import type { Vector } from './values.js';
import { View } from './view.js';
import type { Frame, ViewOptions } from './view.js';
import { ViewCamera } from './wasm/runtime.js';
import { addWorldPart } from './world-part.js';
import type { WorldPart } from './world-part.js';

export interface ParticlesOptions {
  /** Where `runtime_bg.wasm` is, if your bundler does not copy it. The other `.wasm` files must be beside it. */
  wasmUrl?: string | URL;
}

/** Heights in rows of `columns` along X, over the rectangle between two points of X and Z. */
export interface HeightMap {
  min: Iterable<number>;
  max: Iterable<number>;
  columns: number;
  heights: Iterable<number>;
}

/** The numbers that the engine gives for each event. */
const EVENT_LENGTH = 19;
/** The numbers that the engine gives for each instance's bounds. */
const BOUNDS_LENGTH = 7;

/** The engine, on a WebGPU device of its own. */
export class Particles {
  readonly #instances = new Map<number, Instance>();
  /** Resolves if the device is lost, after which updates throw. Create the particles anew then. */
  readonly lost: Promise<MotesError>;
  /** @internal */
  readonly runtime: Runtime;

  private constructor(runtime: Runtime) {
    this.runtime = runtime;
    this.lost = new Promise((resolve) => {
      void runtime.device.lost.then(({ message }) => {
        if (!runtime.isDisposed) resolve(new MotesError(`the GPU device is lost: ${message}`));
      });
    });
  }

  static async create({ wasmUrl }: ParticlesOptions = {}): Promise<Particles> {
    return new Particles(await Runtime.create(wasmUrl));
  }

  /** Make your own textures with this device, and give it to your renderer. */
  get device(): GPUDevice {
    return this.runtime.device;
  }

  /** Fetches a `.ron`, `.particle` or `.pu` file with its textures and meshes, and builds its pipelines. */
  async load(url: string | URL, options?: LoadOptions): Promise<Effect> {
    const effect = new Effect(this.runtime, this.#instances);
    await effect.replace(url, options);
    return effect;
  }

  /** Builds the pipelines that draw every effect to textures of these formats. */
  createView(options: ViewOptions): Promise<View> {
    return View.create(this.runtime, options);
  }

  /** Advances every instance, submits that, and dispatches the events that have come back. */
  update(seconds: number): void {
    const { engine } = this.runtime;
    engine.update(seconds);
    const events: [Instance | undefined, Event][] = [];
    const rows = rowsOf(engine.take_events(), EVENT_LENGTH);
    for (const [id = 0, templateIndex = 0, triggerIndex = 0, ...numbers] of rows) {
      const instance = this.#instances.get(id);
      const template = instance?.effect.templates[templateIndex];
      const detail: Trigger = {
        template: template?.name ?? '',
        trigger: template?.triggers[triggerIndex] ?? '',
        position: numbers.slice(0, 3),
        velocity: numbers.slice(3, 6),
        normal: numbers.slice(6, 9),
        color: numbers.slice(9, 13),
        size: numbers.slice(13),
      };
      events.push([instance, new CustomEvent('trigger', { detail })]);
    }
    engine.take_finished().forEach((id) => events.push([this.#instances.get(id), new Event('finished')]));
    engine.take_removed().forEach((id) => this.#instances.delete(id));
    // Listeners run last, since one may dispose of the engine.
    events.forEach(([instance, event]) => instance?.dispatchEvent(event));
  }

  /** Adds a field that acts on every effect, such as `{ force: { type: 'Vortex', speed: 2 }, strength: 0.5 }`. */
  addField(field: Settings): Promise<WorldPart> {
    return addWorldPart(this.runtime, 'field', field);
  }

  /** Adds a collider for the templates that have `CollideScene()`, such as `{ shape: { type: 'Sphere', radius: 1 } }`. */
  addCollider(collider: Settings): Promise<WorldPart> {
    return addWorldPart(this.runtime, 'collider', collider);
  }

  /** Sets the ground for `CollideScene(heights: true)`. */
  setHeightMap(map: HeightMap | null): void {
    this.runtime.engine.set_height_map(
      floats(map ? [...map.min, ...map.max] : []),
      whole('the columns', map?.columns ?? 0),
      optionalFloats(map?.heights),
    );
  }

  /** Sets that ground to a depth texture that you draw from above with this camera. Each update reads it as it then is. */
  setHeightTexture({
    depth,
    viewMatrix,
    projectionMatrix,
  }: Pick<Frame, 'viewMatrix' | 'projectionMatrix'> & { depth: GPUTexture }): void {
    const viewport = floats([0, 0, depth.width, depth.height]);
    const camera = new ViewCamera(floats(viewMatrix), floats(projectionMatrix), viewport);
    this.runtime.engine.set_height_texture(depth, camera);
  }

  /** Sets the most `trigger` events that one update reports. By default there is room for all that the effects can have. */
  subscribe(capacity: number): void {
    this.runtime.engine.subscribe(whole('the capacity', capacity));
  }

  /** Gives a texture to the materials that name it, as `host:NAME` or in place of a file. */
  setTexture(name: string, texture: GPUTexture | null): void {
    this.runtime.engine.set_texture(name, texture);
  }

  /** Gives a 3D texture to the effects that name it as a volume. */
  setVolume(name: string, texture: GPUTexture | null): void {
    this.runtime.engine.set_volume(name, texture);
  }

  /** Sets the point that levels of detail and wrapping weather go by. */
  setCamera(position: Vector | null): void {
    this.runtime.engine.set_camera(optionalFloats(position));
  }

  /** Multiplies every rate and burst. */
  setQuality(quality: number): void {
    this.runtime.engine.set_quality(quality);
  }

  /** One number from 0 to 1 for a settings menu. It lowers the resolution of smoke first, and then the particles' count. */
  setDetail(level: number): void {
    this.runtime.engine.set_detail(level);
  }

  /** Sets whether particles are drawn between their steps, as they are by default. */
  setInterpolation(interpolates: boolean): void {
    this.runtime.engine.set_interpolation(interpolates);
  }

  /** Sets the most steps that a seek or a warm-up takes in one update. */
  setCatchUp(steps: number): void {
    this.runtime.engine.set_catch_up(whole('the steps', steps));
  }

  /** Moves everything, for a world whose origin follows the player. */
  shiftWorld(offset: Vector): void {
    this.runtime.engine.shift_world(floats(offset));
  }

  /** Beyond this many bytes of particles, spawning throws. */
  setMemoryBudget(bytes: number | null): void {
    this.runtime.engine.set_memory_budget(bytes);
  }

  /** Frees the storage that no instance uses now. */
  trimMemory(): void {
    this.runtime.engine.trim_memory();
  }

  get usage(): { gpuBytes: number; textureBytes: number; dispatches: number; pipelines: number } {
    const [gpuBytes = 0, textureBytes = 0, dispatches = 0, pipelines = 0] = this.runtime.engine.usage();
    return { gpuBytes, textureBytes, dispatches, pipelines };
  }

  /** Reads back how many particles are alive, and how many births and events there was no room for. */
  async readCounts(): Promise<{ live: number; dropped: number; lostEvents: number }> {
    const [live = 0, dropped = 0, lostEvents = 0] = await this.runtime.engine.read_counts();
    return { live, dropped, lostEvents };
  }

  /** Reads back the box in the world that holds all that each instance draws. Those that draw nothing are left out. */
  async readBounds(): Promise<Map<Instance, { min: number[]; max: number[] }>> {
    const [instances, rows] = [new Map(this.#instances), await this.runtime.engine.read_bounds()];
    return new Map(
      rowsOf(rows, BOUNDS_LENGTH).flatMap(([id = 0, ...corners]) => {
        const instance = instances.get(id);
        return instance ? [[instance, { min: corners.slice(0, 3), max: corners.slice(3) }]] : [];
      }),
    );
  }

  /** Copies all that is playing, to return to it later. */
  snapshot(): Snapshot {
    return new Snapshot(this.runtime, this.#instances);
  }

  /** Frees every effect, view and snapshot, and destroys the device. */
  dispose(): void {
    this.runtime.dispose();
    this.#instances.clear();
  }
}
