// Builds motes' pipelines in the background.
//
// wgpu creates pipelines only in the way that holds up all of a page's GPU work until they are compiled. So the device's
// methods are replaced by ones that start an asynchronous build and return a stand-in, and passes exchange that for the
// pipeline. Only objects with motes' labels are treated so, and a host that shares the device sees no change.

import { MotesError } from './error.js';

type Pipeline = GPUComputePipeline | GPURenderPipeline;

class DeferredPipeline {
  #built?: Pipeline;
  readonly #buildNow: () => Pipeline;
  readonly ready: Promise<void>;

  constructor(building: Promise<Pipeline>, buildNow: () => Pipeline) {
    this.#buildNow = buildNow;
    this.ready = building.then((pipeline) => void (this.#built ??= pipeline));
  }

  /** A pipeline that is needed before it is ready is built at once. */
  get pipeline(): Pipeline {
    return (this.#built ??= this.#buildNow());
  }

  getBindGroupLayout(index: number): GPUBindGroupLayout {
    return this.pipeline.getBindGroupLayout(index);
  }
}

function isOurs(descriptor?: GPUObjectDescriptorBase): boolean {
  return /^motes( |$)/.test(descriptor?.label ?? '');
}

function exchangingStandIns<P, Pass extends { setPipeline(pipeline: P): undefined }>(pass: Pass): Pass {
  const setPipeline = pass.setPipeline.bind(pass);
  pass.setPipeline = (pipeline: P) =>
    setPipeline(pipeline instanceof DeferredPipeline ? (pipeline.pipeline as P) : pipeline);
  return pass;
}

export class PipelineBuilds {
  readonly #pending = new Set<Promise<void>>();
  #failure?: string;

  constructor(device: GPUDevice) {
    device.createComputePipeline = this.#deferring(
      device.createComputePipeline.bind(device),
      device.createComputePipelineAsync.bind(device),
    );
    device.createRenderPipeline = this.#deferring(
      device.createRenderPipeline.bind(device),
      device.createRenderPipelineAsync.bind(device),
    );
    const createEncoder = device.createCommandEncoder.bind(device);
    device.createCommandEncoder = (descriptor) => {
      const encoder = createEncoder(descriptor);
      if (isOurs(descriptor)) {
        const [compute, render] = [encoder.beginComputePass.bind(encoder), encoder.beginRenderPass.bind(encoder)];
        encoder.beginComputePass = (pass) => exchangingStandIns(compute(pass));
        encoder.beginRenderPass = (pass) => exchangingStandIns(render(pass));
      }
      return encoder;
    };
  }

  /** Waits for the builds so far, and throws if the browser has refused one since the last call. */
  async finish(): Promise<void> {
    await Promise.all(this.#pending);
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure !== undefined) throw new MotesError(`invalid shader: ${failure}`);
  }

  #deferring<D extends GPUObjectDescriptorBase, P extends Pipeline>(
    buildNow: (descriptor: D) => P,
    buildLater: (descriptor: D) => Promise<P>,
  ): (descriptor: D) => P {
    return (descriptor) => {
      if (!isOurs(descriptor)) return buildNow(descriptor);
      const deferred = new DeferredPipeline(buildLater(descriptor), () => buildNow(descriptor));
      const settled: Promise<void> = deferred.ready
        .catch((error: unknown) => void (this.#failure ??= String(error)))
        .finally(() => this.#pending.delete(settled));
      this.#pending.add(settled);
      return deferred as unknown as P;
    };
  }
}
