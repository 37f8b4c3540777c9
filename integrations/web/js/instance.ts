import type { Effect } from './effect.js';
import { MotesError } from './error.js';
import type { Runtime } from './runtime.js';
import { floats, optionalFloats, rowsOf, transformFloats, whole } from './values.js';
import type { Color, Transform, Vector } from './values.js';
import { BurstRequest } from './wasm/runtime.js';

/** An emitter's name, or its index in the effect. */
export type EmitterRef = string | number;

/** Vectors are in the world. */
export interface BurstOptions {
  /** By default it is the effect's first. */
  emitter?: EmitterRef;
  /** Where the particles start from, in place of the instance's position. */
  position?: Vector;
  /** The direction that the effect's +Y is turned to. */
  direction?: Vector;
  /** The velocity that the emitter's `inherit_velocity` takes a share of. */
  velocity?: Vector;
  tint?: Color;
}

/** Changes to one emitter of one instance. The numbers and the tint multiply the emitter's own. */
export interface EmitterSettings {
  rate?: number;
  speed?: number;
  life?: number;
  size?: number;
  tint?: Color;
  offset?: Vector;
  quaternion?: Iterable<number>;
}

/** A trigger with the action `Notify` or `Stop` has fired. Vectors are in the world. */
export interface Trigger {
  template: string;
  trigger: string;
  position: number[];
  velocity: number[];
  /** For a collision, the unit normal of what was struck. Otherwise zeros. */
  normal: number[];
  color: number[];
  size: number[];
}

/** One particle after its last step. Vectors are in the world, or the instance's for a template in `Local` space. */
export interface Particle {
  template: string;
  /** In seconds, as is `lifetime`. */
  age: number;
  lifetime: number;
  /** In radians. */
  spin: number;
  position: number[];
  velocity: number[];
  color: number[];
  size: number[];
  /** The numbers of each attribute that its template declares. */
  attributes: Record<string, number[]>;
}

/** The numbers that the engine gives for each particle. */
const PARTICLE_LENGTH = 48;

export interface InstanceEvents {
  /** No particles are left, and no more will come. An instance that was fired or retired is removed instead. */
  finished: Event;
  trigger: CustomEvent<Trigger>;
}

function emitterArguments(emitter: EmitterRef): [name: string | undefined, index: number] {
  return typeof emitter === 'string' ? [emitter, 0] : [undefined, whole("an emitter's index", emitter)];
}

/** One playing copy of an effect. Its events come from the GPU, a few frames late, during `Particles.update`. */
export class Instance extends EventTarget {
  readonly #runtime: Runtime;
  readonly #id: number;

  /** @internal */
  constructor(
    readonly effect: Effect,
    runtime: Runtime,
    id: number,
  ) {
    super();
    this.#runtime = runtime;
    this.#id = id;
  }

  /** Listens for an event, and returns a function that stops listening. */
  on<K extends keyof InstanceEvents>(type: K, listener: (event: InstanceEvents[K]) => void): () => void {
    this.addEventListener(type, listener as EventListener);
    return () => this.removeEventListener(type, listener as EventListener);
  }

  /** Whether the instance still exists. If not, every method throws. */
  get isPlaying(): boolean {
    return !this.#runtime.isDisposed && this.#runtime.engine.is_playing(this.#id);
  }

  get isFinished(): boolean {
    return this.#runtime.engine.is_finished(this.#id);
  }

  /** Whether a seek or a warm-up has steps left for later updates. */
  get isCatchingUp(): boolean {
    return this.#runtime.engine.is_catching_up(this.#id);
  }

  /** The seconds that it has played. */
  get time(): number {
    return this.#runtime.engine.time(this.#id);
  }

  /** Moves the instance. Particles are born along the way. */
  setTransform(transform: Transform): void {
    this.#runtime.engine.set_transform(this.#id, transformFloats(transform));
  }

  /** Moves the instance in a jump, which leaves no particles along the way. */
  teleport(transform: Transform): void {
    this.#runtime.engine.teleport(this.#id, transformFloats(transform));
  }

  /** Sets the velocity that particles inherit. With `null`, it comes from the instance's moves. */
  setVelocity(velocity: Vector | null): void {
    this.#runtime.engine.set_velocity(this.#id, optionalFloats(velocity));
  }

  /** Ends emission, and lets the living particles finish. */
  stop(): void {
    this.#runtime.engine.stop(this.#id);
  }

  /** Stops the instance, and removes it once it has finished. */
  retire(): void {
    this.#runtime.engine.retire(this.#id);
  }

  /** Removes the instance and its particles at once. */
  kill(): void {
    this.#runtime.engine.kill(this.#id);
  }

  /** Removes the particles, and starts from the beginning. */
  restart(): void {
    this.#runtime.engine.restart(this.#id);
  }

  /** Starts from the beginning, and keeps the living particles. */
  replay(): void {
    this.#runtime.engine.replay(this.#id);
  }

  /** Plays to this many seconds after the beginning. */
  seek(seconds: number): void {
    this.#runtime.engine.seek(this.#id, seconds);
  }

  setPaused(paused: boolean): void {
    this.#runtime.engine.set_paused(this.#id, paused);
  }

  /** Multiplies the time that passes. */
  setTimeScale(scale: number): void {
    this.#runtime.engine.set_time_scale(this.#id, scale);
  }

  /** Multiplies the colours of all its particles. */
  setTint(tint: Color): void {
    this.#runtime.engine.set_tint(this.#id, floats(tint));
  }

  /** Multiplies the sizes of its particles. */
  setSize(size: number): void {
    this.#runtime.engine.set_size(this.#id, size);
  }

  /** Multiplies the rates and bursts of its emitters. */
  setRate(rate: number): void {
    this.#runtime.engine.set_rate(this.#id, rate);
  }

  /** The instance shows in the views whose masks share a bit with this. */
  setViewMask(mask: number): void {
    this.#runtime.engine.set_view_mask(this.#id, mask);
  }

  /** Tells an effect with `sleeps_after` whether it can be seen. */
  setInSight(inSight: boolean): void {
    this.#runtime.engine.set_in_sight(this.#id, inSight);
  }

  /** Sets the most particles that one template, given by its name or its index, can have. */
  setCapacity(template: string | number, capacity: number): void {
    const index =
      typeof template === 'string' ? this.effect.templates.findIndex(({ name }) => name === template) : template;
    if (index < 0) throw new MotesError(`no template is named \`${template}\``);
    this.#runtime.engine.set_capacity(this.#id, index, whole('a capacity', capacity));
  }

  /** Gives a position in the world to the affector with this name, or with `null` takes that back. */
  attach(affector: string, position: Vector | null): void {
    this.#runtime.engine.attach(this.#id, affector, optionalFloats(position));
  }

  /** Poses the surfaces that have `pose: Host`. Each joint is a matrix of 16 numbers, column by column. */
  setPose(joints: Iterable<number>): void {
    this.#runtime.engine.set_pose(this.#id, floats(joints));
  }

  /**
   * Sets the points of the emitters whose shape is `Supplied`, in the instance's space. Each is 3 numbers, and with `normals` 3
   * more. They are copied.
   */
  setPoints(numbers: Iterable<number>, { normals = false }: { normals?: boolean } = {}): void {
    this.#runtime.engine.set_points(this.#id, floats(numbers), normals);
  }

  setParameter(name: string, value: number): void {
    this.#runtime.engine.set_parameter(this.#id, name, value);
  }

  setVectorParameter(name: string, value: Vector): void {
    this.#runtime.engine.set_vector_parameter(this.#id, name, floats(value));
  }

  setColorParameter(name: string, value: Color): void {
    this.#runtime.engine.set_colour_parameter(this.#id, name, floats(value));
  }

  setTransformParameter(name: string, value: Transform): void {
    this.#runtime.engine.set_transform_parameter(this.#id, name, transformFloats(value));
  }

  /** Emits particles in the next update, whatever the emitter's own rate. */
  burst(
    count: number,
    { emitter = 0, position, direction, velocity = [0, 0, 0], tint = [1, 1, 1] }: BurstOptions = {},
  ): void {
    const { engine } = this.#runtime;
    const [name, index] = emitterArguments(emitter);
    const request = new BurstRequest(
      whole("a burst's count", count),
      optionalFloats(position),
      optionalFloats(direction),
      floats(velocity),
      floats(tint),
    );
    engine.burst(this.#id, name, index, request);
  }

  /** Reads the particles back. This is for tools and tests, since the first call for an effect waits for a pipeline. */
  async readParticles(): Promise<Particle[]> {
    const templates = this.effect.templates.map(({ name }, nth) => ({ name, places: this.effect.attributesOf(nth) }));
    const rows = rowsOf(await this.#runtime.engine.read_particles(this.#id), PARTICLE_LENGTH);
    return rows.map(([template = 0, age = 0, lifetime = 0, spin = 0, ...numbers]) => {
      const [{ name = '', places = [] } = {}, attributes] = [templates[template], numbers.slice(12)];
      return {
        template: name,
        age,
        lifetime,
        spin,
        position: numbers.slice(0, 3),
        velocity: numbers.slice(3, 6),
        color: numbers.slice(6, 10),
        size: numbers.slice(10, 12),
        attributes: Object.fromEntries(places.map(([key, start, end]) => [key, attributes.slice(start, end)])),
      };
    });
  }

  /** Switches an emitter off, or on and to its beginning. */
  switchEmitter(emitter: EmitterRef, on: boolean): void {
    this.#runtime.engine.switch_emitter(this.#id, ...emitterArguments(emitter), on);
  }

  setEmitter(
    emitter: EmitterRef,
    { rate = 1, speed = 1, life = 1, size = 1, tint = [1, 1, 1], offset, quaternion }: EmitterSettings,
  ): void {
    const placement = transformFloats({ position: offset, quaternion });
    this.#runtime.engine.set_emitter(
      this.#id,
      ...emitterArguments(emitter),
      floats([rate, speed, life, size]),
      floats(tint),
      placement,
    );
  }
}
