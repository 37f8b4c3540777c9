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

export type PassTargets = Pick<Frame, 'color' | 'resolved' | 'depth' | 'viewport'>;

/** The textures of the pass that is being recorded. There are none while three.js only compiles, or records a bundle. */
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
  return {
    color: msaaTexture ?? texture,
    resolved: msaaTexture && texture,
    depth: backend.get(context.depthTexture).texture,
    viewport: context.viewportValue,
  };
}

/**
 * Submits the pass so far, calls `draw`, and lets three.js go on. If `isLast`, three.js does not resolve a multisampled
 * picture again, which would undo any distortion.
 */
export function interruptPass(renderer: WebGPURenderer, isLast: boolean, draw: () => void): void {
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
    state.currentPass = state.encoder.beginRenderPass({
      ...descriptor,
      colorAttachments: descriptor.colorAttachments.map((color: GPURenderPassColorAttachment) => ({
        ...color,
        loadOp: 'load' as const,
        resolveTarget: isLast ? undefined : color.resolveTarget,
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
