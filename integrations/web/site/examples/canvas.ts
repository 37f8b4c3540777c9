// A portal on a canvas of its own. A click adds an explosion.

import { CanvasPlayer } from 'motes';

import explosionUrl from '../../../../effects/explosion.ron?url';
import portalUrl from '../../../../effects/portal.ron?url';
import { canvas } from './page.js';

const player = await CanvasPlayer.create(canvas);
player.camera = { eye: [1.5, 0.5, 6], target: [0, 0, 0] };
(await player.particles.load(portalUrl)).spawn();

const explosion = await player.particles.load(explosionUrl);
canvas.onclick = () => explosion.fire({ position: [4 * Math.random() - 2, 0, -2], scale: 0.5 });
