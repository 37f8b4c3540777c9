import { Object3D, Quaternion, Vector3 } from 'three/webgpu';

import type { BurstOptions, Instance } from '../instance.js';

const placement = { position: new Vector3(), quaternion: new Quaternion(), scale: new Vector3() };

/**
 * One instance of an effect, which follows this object's place in the world, its `visible` and its `layers`. It plays on while
 * it is hidden or out of the scene. `ParticleRenderer.spawn` makes it.
 */
export class ParticleEffect extends Object3D {
  #isPlaced = false;

  /** @internal */
  constructor(
    /** Has the other controls. Call its `retire` to let the particles finish, after which this object leaves its parent. */
    readonly instance: Instance,
    private readonly spawnAnother: () => ParticleEffect,
  ) {
    super();
    this.name = instance.effect.name;
  }

  /** Makes the next move a jump, which leaves no particles along the way. */
  teleport(): void {
    this.#isPlaced = false;
  }

  /** Emits `count` particles from where the object is now. `instance.burst` uses its place at the last update. */
  burst(count: number, options?: BurstOptions): void {
    this.#place();
    this.instance.burst(count, options);
  }

  /** The copy is a new instance, which starts from the beginning. */
  override clone(recursive?: boolean): this {
    return this.spawnAnother().copy(this, recursive) as this;
  }

  /** Removes the particles at once, and the object from its parent. */
  override dispose(): void {
    if (this.instance.isPlaying) this.instance.kill();
    this.removeFromParent();
    super.dispose();
  }

  #place(): void {
    this.updateWorldMatrix(true, false);
    this.matrixWorld.decompose(placement.position, placement.quaternion, placement.scale);
    // `decompose` gives a scale of 1 to an object that is scaled to nothing.
    if (this.matrixWorld.determinant() === 0) placement.scale.setFromMatrixScale(this.matrixWorld);
    if (this.#isPlaced) this.instance.setTransform(placement);
    else this.instance.teleport(placement);
    this.#isPlaced = true;
  }

  /** @internal */
  follow(root: Object3D): void {
    this.#place();
    let [isShown, top]: [boolean, Object3D] = [this.visible, this];
    this.traverseAncestors((ancestor) => {
      [isShown, top] = [isShown && ancestor.visible, ancestor];
    });
    const mask = isShown && top === root ? this.layers.mask : 0;
    this.instance.setViewMask(mask);
    this.instance.setInSight(mask !== 0);
  }
}
