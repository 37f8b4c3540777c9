import { BufferGeometry, Float32BufferAttribute, Mesh, MeshBasicNodeMaterial, Vector3 } from 'three/webgpu';
import type { Camera, Object3D, Scene, WebGPURenderer } from 'three/webgpu';

import type { Effect } from '../effect.js';
import type { Particles } from '../particles.js';
import type { ViewOptions } from '../view.js';
import { followLighting } from './lighting.js';
import { ParticleEffect } from './object.js';
import { currentTargets, interruptPass } from './pass.js';
import { Views } from './views.js';

export interface ParticleRendererOptions extends Pick<ViewOptions, 'resolution'> {
  /** Whether particles with `CollideScene(depth: true)` strike what the main camera sees. That takes a copy of the depth. */
  depthCollisions?: boolean;
}

/**
 * Draws all of an engine's effects in a three.js scene. Add it to the scene once. It is drawn after every transparent object,
 * unless you lower its `renderOrder`.
 */
export class ParticleRenderer extends Mesh<BufferGeometry, MeshBasicNodeMaterial> {
  /** The camera that levels of detail, wrapping weather and depth collisions go by. By default it is the first to draw. */
  mainCamera?: Camera;
  readonly #effects = new Set<ParticleEffect>();
  readonly #views: Views;

  private constructor(
    readonly particles: Particles,
    private readonly options: ParticleRendererOptions,
  ) {
    // three.js calls `onBeforeRender` only for a mesh, so this is a triangle with no area.
    super(
      new BufferGeometry().setAttribute('position', new Float32BufferAttribute(9, 3)),
      new MeshBasicNodeMaterial({ transparent: true }),
    );

    this.#views = new Views(particles);
    this.frustumCulled = false;
    this.renderOrder = Number.MAX_SAFE_INTEGER;
    this.layers.enableAll();
    this.onBeforeRender = (renderer, scene, camera) => this.#draw(renderer as unknown as WebGPURenderer, scene, camera);
  }

  /** `renderer` must have been created with `{ device: particles.device }`. */
  static async create(
    particles: Particles,
    renderer: WebGPURenderer,
    options: ParticleRendererOptions = {},
  ): Promise<ParticleRenderer> {
    const created = new ParticleRenderer(particles, options);
    // With the usual target's view made first, an effect can be drawn as soon as it has loaded.
    const depth = renderer.reversedDepthBuffer ? 'depth32float' : 'depth24plus';
    const depthFormat = renderer.stencil ? (`${depth}-stencil8` as const) : depth;
    await created.#views.makeAhead({
      format: 'rgba16float',
      depthFormat,
      samples: renderer.samples > 1 ? 4 : 1,
      reversedDepth: renderer.reversedDepthBuffer,
      resolution: options.resolution,
    });
    return created;
  }

  /** Starts an instance. Add the object that is returned to the scene. */
  spawn(effect: Effect, seed?: number): ParticleEffect {
    return this.#track(new ParticleEffect(effect.spawn({}, seed), () => this.spawn(effect, seed)));
  }

  /** As `spawn`, but the object leaves the scene once it has finished. An effect that never ends needs the `seconds` to stop after. */
  fire(effect: Effect, seconds?: number): ParticleEffect {
    return this.#track(new ParticleEffect(effect.fire({}, seconds), () => this.fire(effect, seconds)));
  }

  /** Advances the particles. Call it once in each frame, after moving your objects and before rendering. */
  update(seconds: number): void {
    let root: Object3D | undefined;
    this.traverseAncestors((ancestor) => (root = ancestor));
    for (const effect of this.#effects) {
      if (effect.instance.isPlaying) effect.follow(root ?? this);
      else this.#effects.delete(effect.removeFromParent());
    }
    this.#views.freeIdle();
    this.particles.setCamera(this.mainCamera?.getWorldPosition(new Vector3()) ?? null);
    this.particles.update(seconds);
  }

  /** Frees its instances and views. The engine and its device stay. */
  override dispose(): void {
    this.#effects.forEach((effect) => effect.dispose());
    this.#views.dispose();
    this.#effects.clear();
    this.geometry.dispose();
    this.material.dispose();
    this.removeFromParent();
    super.dispose();
  }

  override raycast(): void {
    // Particles cannot be picked.
  }

  #track(effect: ParticleEffect): ParticleEffect {
    this.#effects.add(effect);
    return effect;
  }

  #draw(renderer: WebGPURenderer, scene: Scene, camera: Camera): void {
    const targets = scene.overrideMaterial ? undefined : currentTargets(renderer, this.particles.device);
    if (!targets) return;
    const { color, depth } = targets;
    const options = {
      format: color.format,
      depthFormat: depth.format,
      samples: color.sampleCount,
      reversedDepth: renderer.reversedDepthBuffer,
      resolution: this.options.resolution,
    };
    const view = this.#views.get(camera.id, options);
    if (!view) return;

    this.mainCamera ??= camera;
    view.setMask(camera.layers.mask);
    followLighting(view, scene, camera);
    const collides = this.options.depthCollisions && camera === this.mainCamera;
    const [viewMatrix, projectionMatrix] = [camera.matrixWorldInverse.elements, camera.projectionMatrix.elements];
    interruptPass(renderer, () => view.draw({ ...targets, viewMatrix, projectionMatrix, collides }));
  }
}
