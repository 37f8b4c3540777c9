export type { ParticleEffect } from './three/object.js';
export { ParticleRenderer } from './three/renderer.js';
export type { ParticleRendererOptions } from './three/renderer.js';
