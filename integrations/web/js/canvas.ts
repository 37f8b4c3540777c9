import { MotesError } from './error.js';
import { Particles } from './particles.js';
import type { ParticlesOptions } from './particles.js';
import { floats } from './values.js';
import type { Color, Vector } from './values.js';
import type { View, ViewOptions } from './view.js';
import { CanvasPasses } from './wasm/runtime.js';

export interface CanvasOptions extends ParticlesOptions, Pick<ViewOptions, 'resolution'> {
  /** Whether colours beyond 1 glow, as they do by default. */
  bloom?: boolean;
  /** With `false`, nothing is drawn until you call `frame`. */
  autoplay?: boolean;
}

/** A frame that took longer than this many seconds, as after a hidden tab, plays only this much. */
const LONGEST_FRAME = 0.1;

/** Plays particles on a canvas of their own. The picture has the size that the page's style gives the canvas. */
export class CanvasPlayer {
  /** Where the camera is, and what it looks at. Its vertical field of view is 45°. */
  camera: { eye: Vector; target: Vector } = { eye: [0, 1.5, 5], target: [0, 1, 0] };
  /** A linear colour. */
  background: Color = [0, 0, 0];
  /** Is called before each frame of autoplay, with its seconds. */
  onFrame?: (seconds: number) => void;
  /** Is called with the error that ends autoplay, such as a lost device. */
  onError: (error: unknown) => void = (error) => reportError(error);
  #request = 0;
  readonly #passes: CanvasPasses;

  private constructor(
    readonly particles: Particles,
    /** Its lighting and fog can be set. */
    readonly view: View,
    private readonly context: GPUCanvasContext,
    bloom: boolean,
  ) {
    const format = navigator.gpu.getPreferredCanvasFormat();
    context.configure({ device: particles.device, format });
    this.#passes = new CanvasPasses(particles.runtime.engine, format, bloom);
    view.setLighting({ ambient: [0.25, 0.25, 0.25], direction: [-0.62, 0.68, 0.39], color: [0.75, 0.75, 0.75] });
  }

  static async create(canvas: HTMLCanvasElement | OffscreenCanvas, options: CanvasOptions = {}): Promise<CanvasPlayer> {
    const particles = await Particles.create(options);
    try {
      const context = canvas.getContext('webgpu');
      if (!context) throw new MotesError('the canvas has another kind of context already');
      const view = await particles.createView({
        format: 'rgba16float',
        depthFormat: 'depth32float',
        resolution: options.resolution,
      });
      const player = new CanvasPlayer(particles, view, context, options.bloom ?? true);
      if (options.autoplay ?? true) player.play();
      return player;
    } catch (error) {
      particles.dispose();
      throw error;
    }
  }

  /** Plays a frame whenever the browser draws one. */
  play(): void {
    this.pause();
    let last: number | undefined;
    const onAnimationFrame = (now: number): void => {
      const seconds = Math.min((now - (last ?? now)) / 1000, LONGEST_FRAME);
      last = now;
      this.#request = requestAnimationFrame(onAnimationFrame);
      try {
        this.onFrame?.(seconds);
        if (!this.particles.runtime.isDisposed) this.frame(seconds);
      } catch (error) {
        this.pause();
        this.onError(error);
      }
    };
    this.#request = requestAnimationFrame(onAnimationFrame);
  }

  pause(): void {
    cancelAnimationFrame(this.#request);
  }

  /** Advances the particles, and draws them. */
  frame(seconds: number): void {
    const { particles, camera, context } = this;
    particles.setCamera(camera.eye);
    particles.update(seconds);
    if (particles.runtime.isDisposed || !this.#fitCanvas()) return;
    const [eye, target, background] = [floats(camera.eye), floats(camera.target), floats(this.background)];
    this.#passes.draw(particles.runtime.engine, this.view.handle, context.getCurrentTexture(), eye, target, background);
  }

  dispose(): void {
    this.pause();
    if (this.particles.runtime.isDisposed) return;
    this.#passes.free();
    this.context.unconfigure();
    this.particles.dispose();
  }

  /** Gives the canvas one pixel for each of the screen's, and returns whether it has any. */
  #fitCanvas(): boolean {
    const { canvas } = this.context;
    if ('clientWidth' in canvas && canvas.clientWidth > 0) {
      const { clientWidth, clientHeight } = canvas;
      const most = this.particles.device.limits.maxTextureDimension2D;
      const pixels = (side: number): number => Math.min(Math.round(side * devicePixelRatio), most);
      if (canvas.width !== pixels(clientWidth) || canvas.height !== pixels(clientHeight)) {
        [canvas.width, canvas.height] = [pixels(clientWidth), pixels(clientHeight)];
        // A canvas that no style sizes would now be larger, and grow again in every frame.
        if (canvas.clientWidth !== clientWidth) canvas.style.width = `${clientWidth}px`;
        if (canvas.clientHeight !== clientHeight) canvas.style.height = `${clientHeight}px`;
      }
    }
    return canvas.width > 0 && canvas.height > 0;
  }
}
