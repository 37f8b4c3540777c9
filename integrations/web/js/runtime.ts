import { MotesError } from './error.js';
import { fetchPartsBeside } from './parts.js';
import { PipelineBuilds } from './pipelines.js';
import { baseUrl, checkWebGpu } from './support.js';
import init, { Device, Engine } from './wasm/runtime.js';

let initialising: Promise<unknown> | undefined;

async function initialise(url: string | URL): Promise<void> {
  try {
    await (initialising ??= init({ module_or_path: url }));
  } catch (cause) {
    initialising = undefined;
    throw new MotesError(`cannot load ${String(url)}: ${String(cause)}`, { cause });
  }
}

/** The device and the WebAssembly engine, which the package's classes share. */
export class Runtime {
  #engine?: Engine;
  #builds: Promise<unknown> = Promise.resolve();
  /** What holds memory in the WebAssembly module, apart from the engine. */
  readonly owned = new Set<{ dispose(): void }>();

  private constructor(
    readonly device: GPUDevice,
    private readonly pipelines: PipelineBuilds,
    engine: Engine,
  ) {
    this.#engine = engine;
  }

  static async create(wasmUrl?: string | URL): Promise<Runtime> {
    await checkWebGpu();
    await initialise(wasmUrl ?? new URL('./wasm/runtime_bg.wasm', import.meta.url));
    if (wasmUrl) fetchPartsBeside(new URL(wasmUrl, baseUrl()));
    const opened = await Device.open();
    const device = opened.handle();
    return new Runtime(device, new PipelineBuilds(device), new Engine(opened));
  }

  get isDisposed(): boolean {
    return !this.#engine;
  }

  get engine(): Engine {
    if (!this.#engine) throw new MotesError('the particles have been disposed of');
    return this.#engine;
  }

  /**
   * Runs `start`, waits for the pipelines that it asked for, and then runs `finish`. Builds take turns, so that an effect is
   * built for every view that exists when it is installed.
   */
  build<B extends { free(): void }, T>(start: () => B | Promise<B>, finish: (built: B) => T): Promise<T> {
    const result = this.#builds.then(async () => {
      const built = await start();
      try {
        await this.pipelines.finish();
        void this.engine;
      } catch (error) {
        built.free();
        throw error;
      }
      return finish(built);
    });
    this.#builds = result.catch(() => undefined);
    return result;
  }

  dispose(): void {
    this.owned.forEach((owned) => owned.dispose());
    this.#engine?.free();
    this.#engine = undefined;
    this.device.destroy();
  }
}
