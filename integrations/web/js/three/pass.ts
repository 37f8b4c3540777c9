// Draws in the middle of a pass of three.js. It has no hook for that, so this file alone uses the renderer's private state.

import type { Texture, Vector4, WebGPURenderer } from 'three/webgpu';

import { MotesError } from '../error.js';
import type { Frame } from '../view.js';

interface RenderContext {
  textures: Texture[] | null;
  depthTexture: Texture | null;
  depth: boolean;
  stencil: boolean;
  viewport: boolean;
  viewportValue: Vector4;
  scissor: boolean;
  scissorValue: Vector4;
}

interface PassState {
  encoder: GPUCommandEncoder;
  currentPass: GPURenderPassEncoder | null;
  descriptor: GPURenderPassDescriptor & { colorAttachments: GPURenderPassColorAttachment[] };
}

interface PrivateRenderer {
  _currentRenderContext: RenderContext | null;
  backend: {
    device: GPUDevice;
    get(context: RenderContext): PassState;
    get(texture: Texture): { texture: GPUTexture; msaaTexture?: GPUTexture };
    updateViewport(context: RenderContext): void;
    updateScissor(context: RenderContext): void;
    _continueTimestampQuery(descriptor: GPURenderPassDescriptor): void;
    _resetRenderContextData(state: PassState): void;
  };
}

export type PassTargets = Pick<Frame, 'color' | 'resolved' | 'depth' | 'viewport' | 'scissor'>;

/** The textures of the pass that is being recorded. There are none while three.js only compiles, or draws to a cube or an array. */
export function currentTargets(renderer: WebGPURenderer, device: GPUDevice): PassTargets | undefined {
  const { _currentRenderContext: context, backend } = renderer as unknown as PrivateRenderer;
  if (backend.device !== device)
    throw new MotesError('create the renderer with `new WebGPURenderer({ device: particles.device })`');
  if (!context || !backend.get(context).currentPass) return;
  const color = context.textures?.[0];
  if (!color || !context.depth || !context.depthTexture) {
    throw new MotesError(
      "particles need a depth buffer, and a render target or the renderer's default `outputColorSpace`",
    );
  }
  const { texture, msaaTexture } = backend.get(color);
  if (texture.depthOrArrayLayers > 1) return;
  return {
    color: msaaTexture ?? texture,
    resolved: msaaTexture && texture,
    depth: backend.get(context.depthTexture).texture,
    viewport: context.viewportValue,
    scissor: context.scissor ? context.scissorValue : undefined,
  };
}

/**
 * Begins a pass that resolves a multisampled picture only if it draws more than the `ParticleRenderer`'s own empty triangle. The
 * particles have resolved the picture and then distorted it, and resolving it again undoes that.
 */
function beginPassAfterParticles(
  encoder: GPUCommandEncoder,
  descriptor: PassState['descriptor'],
): GPURenderPassEncoder {
  const { colorAttachments } = descriptor;
  if (colorAttachments.length > 1 || !colorAttachments[0]?.resolveTarget) return encoder.beginRenderPass(descriptor);
  const pass = encoder.beginRenderPass({
    ...descriptor,
    colorAttachments: [{ ...colorAttachments[0], resolveTarget: undefined }],
  });
  let draws = 0;
  for (const name of ['draw', 'drawIndexed', 'drawIndirect', 'drawIndexedIndirect', 'executeBundles'] as const) {
    const draw = pass[name].bind(pass) as (...rest: unknown[]) => undefined;
    pass[name] = (...rest: unknown[]) => (draws++, draw(...rest));
  }
  const end = pass.end.bind(pass);
  pass.end = () => {
    end();
    if (draws > 1) encoder.beginRenderPass({ colorAttachments }).end();
  };
  return pass;
}

/** Submits the pass so far, calls `draw`, and lets three.js go on. */
export function interruptPass(renderer: WebGPURenderer, draw: () => void): void {
  const { _currentRenderContext: context, backend } = renderer as unknown as PrivateRenderer;
  if (!context) return;
  const state = backend.get(context);
  const { descriptor } = state;
  state.currentPass?.end();
  backend.device.queue.submit([state.encoder.finish()]);
  try {
    draw();
  } finally {
    backend._continueTimestampQuery(descriptor);
    const depth = descriptor.depthStencilAttachment;
    state.encoder = backend.device.createCommandEncoder();
    state.currentPass = beginPassAfterParticles(state.encoder, {
      ...descriptor,
      colorAttachments: descriptor.colorAttachments.map((color: GPURenderPassColorAttachment) => ({
        ...color,
        loadOp: 'load' as const,
      })),
      depthStencilAttachment: depth && {
        ...depth,
        depthLoadOp: 'load',
        stencilLoadOp: context.stencil ? 'load' : undefined,
      },
    });
    backend._resetRenderContextData(state);
    if (context.viewport) backend.updateViewport(context);
    if (context.scissor) backend.updateScissor(context);
  }
}
