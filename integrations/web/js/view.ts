import { MotesError } from './error.js';
import type { Runtime } from './runtime.js';
import { floats, optionalFloats, rowsOf } from './values.js';
import type { Color, Vector } from './values.js';
import { View as WasmView, ViewCamera } from './wasm/runtime.js';

/** The textures that a view draws to. */
export interface ViewOptions {
  format: GPUTextureFormat;
  depthFormat: GPUTextureFormat;
  samples?: number;
  /** Whether depth is 1 at the near plane. */
  reversedDepth?: boolean;
  /** The resolution of large soft particles, such as smoke. With any of these, `setDetail` can lower it. */
  resolution?: 'full' | 'half' | 'quarter';
}

/** One frame of a view. The scene's opaque objects must have been submitted already. */
export interface Frame {
  color: GPUTexture;
  /** Where a multisampled `color` is resolved to. */
  resolved?: GPUTexture;
  /** The scene's depth, with the usage `COPY_SRC`. */
  depth: GPUTexture;
  /** From the world to the camera's space, column by column. */
  viewMatrix: Iterable<number>;
  /** From the camera's space to WebGPU's clip space. */
  projectionMatrix: Iterable<number>;
  /** The left, the top, the width and the height, in pixels. By default it is the whole texture. */
  viewport?: Iterable<number>;
  /** The rectangle outside which nothing is drawn, likewise. */
  scissor?: Iterable<number>;
  /** Whether particles with `CollideScene(depth: true)` strike this depth in later updates. */
  collides?: boolean;
}

/** The light on materials that are `lit`. A white particle shows these linear colours. */
export interface Lighting {
  ambient: Color;
  /** Towards the sun. */
  direction: Vector;
  color: Color;
}

export interface PointLight {
  position: Vector;
  /** The light at a distance of 1. */
  color: Color;
  range: number;
  /** The angles are those of the whole cone, in radians. */
  spot?: { direction: Vector; innerAngle: number; outerAngle: number };
}

export type Fog = { color: Color; near: number; far: number } | { color: Color; density: number; squared?: boolean };

/** The numbers that the engine takes or gives for each light. */
const LIGHT_LENGTH = 12;

const REDUCTIONS = { full: 1, half: 2, quarter: 4 };

/** Draws the particles for one camera, into a scene of your own. `Particles.createView` makes it. */
export class View {
  #view?: WasmView;

  private constructor(
    private readonly runtime: Runtime,
    view: WasmView,
  ) {
    this.#view = view;
    runtime.owned.add(this);
  }

  /** @internal */
  static create(
    runtime: Runtime,
    { format, depthFormat, samples = 1, reversedDepth = false, resolution }: ViewOptions,
  ): Promise<View> {
    const reduction = resolution && REDUCTIONS[resolution];
    const start = (): WasmView => new WasmView(runtime.engine, format, depthFormat, samples, reversedDepth, reduction);
    return runtime.build(start, (view) => new View(runtime, view));
  }

  /** @internal */
  get handle(): WasmView {
    if (!this.#view) throw new MotesError('the view has been disposed of');
    return this.#view;
  }

  /** The view shows the instances whose masks share a bit with this. */
  setMask(mask: number): void {
    this.handle.set_mask(mask);
  }

  setLighting({ ambient, direction, color }: Lighting): void {
    this.handle.set_lighting(floats(ambient), floats(direction), floats(color));
  }

  /** Sets up to 32 point and spot lights. */
  setLights(lights: PointLight[]): void {
    const row = ({ position, color, range, spot }: PointLight): number[] => [
      ...[...position, ...color, range],
      ...(spot ? [...spot.direction, spot.innerAngle, spot.outerAngle] : [0, 0, 0, 0, 0]),
    ];
    this.handle.set_lights(floats(lights.flatMap(row)));
  }

  /** Reads back the lights of the particles that were last drawn, with which you can light your own scene. */
  async readLights(): Promise<PointLight[]> {
    return rowsOf(await this.runtime.engine.read_lights(this.handle), LIGHT_LENGTH).map((row) => {
      const [range = 0, innerAngle = 0, outerAngle = 0] = [row[6], row[10], row[11]];
      const light = { position: row.slice(0, 3), color: row.slice(3, 6), range };
      return outerAngle > 0 ? { ...light, spot: { direction: row.slice(7, 10), innerAngle, outerAngle } } : light;
    });
  }

  setFog(fog: Fog | null): void {
    if (!fog) this.handle.set_fog(floats([]), floats([]), false);
    else if ('density' in fog) this.handle.set_fog(floats(fog.color), floats([fog.density]), fog.squared ?? false);
    else this.handle.set_fog(floats(fog.color), floats([fog.near, fog.far]), false);
  }

  /** Draws the particles of the last update, and submits that. */
  draw({ color, resolved, depth, viewMatrix, projectionMatrix, viewport, scissor, collides = false }: Frame): void {
    const { handle } = this;
    const camera = new ViewCamera(
      floats(viewMatrix),
      floats(projectionMatrix),
      floats(viewport ?? [0, 0, color.width, color.height]),
      optionalFloats(scissor),
    );
    handle.draw(this.runtime.engine, color, resolved, depth, camera, collides);
  }

  dispose(): void {
    this.#view?.dispose(this.runtime.engine);
    this.#view = undefined;
    this.runtime.owned.delete(this);
  }
}
