export { CanvasPlayer } from './canvas.js';
export type { CanvasOptions } from './canvas.js';
export type { Effect } from './effect.js';
export { MotesError } from './error.js';
export type { LoadOptions } from './fetching.js';
export type {
  BurstOptions,
  EmitterRef,
  EmitterSettings,
  Instance,
  InstanceEvents,
  Particle,
  Trigger,
} from './instance.js';
export { Particles } from './particles.js';
export type { HeightMap, ParticlesOptions } from './particles.js';
export type { Setting, Settings } from './ron.js';
export type { Snapshot } from './snapshot.js';
export type { Color, Transform, Vector } from './values.js';
export type { Fog, Frame, Lighting, PointLight, View, ViewOptions } from './view.js';
export type { WorldPart } from './world-part.js';
