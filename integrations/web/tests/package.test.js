import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertNear, complaints, expectMemoryToLevelOff, packagePage, pictureOf, pngOf, square } from './support.js';

const SCRIPT = `particle_system Green
{
  material Paint
  particle_width 1
  particle_height 1
  quota 1
  emitter Point
  {
    velocity 0
    time_to_live 999
    emission_rate 99
  }
}`;
const MATERIAL =
  'material Paint\n{\ntechnique\n{\npass\n{\nlighting off\ntexture_unit\n{\ntexture green.png\n}\n}\n}\n}';

test('effects load by URL with their textures, in the background, and show on a canvas', async () => {
  const page = await packagePage({
    '/my effects/red.ron': square(1, 'texture: "../art/red #1.png"'),
    '/art/red #1.png': pngOf([255, 0, 0]),
    '/green.particle': SCRIPT,
    '/media/all.material': MATERIAL,
    '/media/green.png': pngOf([0, 255, 0]),
  });
  const builtAtOnce = await page.evaluate(async () => {
    let count = 0;
    for (const name of ['createComputePipeline', 'createRenderPipeline']) {
      const create = GPUDevice.prototype[name];
      GPUDevice.prototype[name] = function (descriptor) {
        count++;
        return create.call(this, descriptor);
      };
    }
    const { CanvasPlayer } = await import('motes');
    window.player = await CanvasPlayer.create(document.querySelector('canvas'), { autoplay: false, bloom: false });
    // One unit is 16 pixels.
    player.camera = { eye: [0, 0, 2 / Math.tan(Math.PI / 8)], target: [0, 0, 0] };
    player.background = [0, 0, 0.25];
    count = 0;
    window.red = await player.particles.load('my effects/red.ron');
    red.spawn({ position: [-1, 1, 0] }).setTint([0.5, 1, 1, 0.5]);
    (await player.particles.load('green.particle', { resources: ['media/all.material'] })).spawn({
      position: [1, 0, 0],
    });
    player.frame(0.1);
    return count;
  });
  assert.equal(builtAtOnce, 0);
  const picture = await pictureOf(page);
  picture.expect(16, 16, [0.25, 0, 0.125]);
  picture.expect(48, 32, [0, 1, 0]);
  picture.expect(16, 48, [0, 0, 0.25]);
  assert.equal(
    picture.count(([red]) => red > 0),
    16 * 16,
  );

  await page.evaluate(
    async (text) => {
      await red.replace('my effects/red.ron', { text });
      player.frame(0.1);
    },
    square(0.5, 'texture: "../art/red #1.png"'),
  );
  assert.equal(
    (await pictureOf(page)).count(([red]) => red > 0),
    8 * 8,
  );
});

test('bursts, parameters, fields and colliders act, and triggers and finishing are events', async () => {
  const page = await packagePage({
    '/probe.ron': `(version: 2, parameters: [(name: "paint", default: Colour(1, 1, 1, 1))],
      emitters: [(name: "gun", emission: Rate(0))],
      templates: [(name: "shot", life: 0.5, speed: 10, affectors: [CollideScene(), Set(attribute: "colour", to: (parameter: "paint"))],
        triggers: [(name: "end", when: Death, actions: [Notify]), (name: "strike", when: Collision, actions: [Notify])])])`,
  });
  const { pulled, struck, finishes, live, isRemoved } = await page.evaluate(async () => {
    const particles = await (await import('motes')).Particles.create();
    const instance = (await particles.load('probe.ron')).spawn();
    const play = async (frames) => {
      for (let nth = 0; nth < frames; nth++) {
        particles.update(1 / 60);
        await particles.readCounts();
      }
    };
    await play(5);
    const triggers = [];
    let finishes = 0;
    instance.on('trigger', ({ detail }) => triggers.push(detail));
    instance.on('finished', () => finishes++);
    instance.setColorParameter('paint', [1, 0.5, 0]);
    const grid = { points: [1, 1, 1], vectors: [[0, 1, 0]] };
    (await particles.addField({ force: { type: 'Vectors', size: [4, 4, 4], grid } })).remove();
    const field = await particles.addField({ force: { type: 'Gravity', acceleration: [0, 0, -4] }, strength: 0.5 });
    instance.burst(3, { emitter: 'gun', direction: [1, 0, 0] });
    await play(1);
    const { live } = await particles.readCounts();
    await play(40);
    const pulled = triggers.splice(0);

    field.remove();
    (await particles.addCollider({ shape: { type: 'Sphere', radius: 1 }, restitution: 1 })).move({
      position: [0, 4, 0],
    });
    await play(2);
    instance.burst(1);
    instance.retire();
    await play(40);
    return { pulled, struck: triggers[0], finishes, live, isRemoved: !instance.isPlaying };
  });
  assert.deepEqual([live, pulled.length, finishes, isRemoved], [3, 3, 1, true]);
  assert.deepEqual([pulled[0].template, pulled[0].trigger, pulled[0].color], ['shot', 'end', [1, 0.5, 0, 1]]);
  // A life may end up to one step sooner or later.
  assertNear(pulled[0].velocity, [10, 0, -1], 0.04);
  assert.equal(struck.trigger, 'strike');
  assertNear([...struck.position, ...struck.normal], [0, 3, 0, 0, -1, 0], 1e-3);
});

test('particles are born at supplied points, are read back, and return with a snapshot', async () => {
  const page = await packagePage({
    '/dots.ron': `(version: 2, emitters: [(emission: Burst(20), shape: Supplied, aim: Normal)],
      templates: [(name: "dot", life: 9, speed: 2, size: 0.5, attributes: [(name: "a", start: 7), (name: "b", start: (1, 2))])])`,
  });
  const { saved, restored, bounds, states } = await page.evaluate(async () => {
    const particles = await (await import('motes')).Particles.create();
    const effect = await particles.load('dots.ron');
    const instance = effect.spawn({ position: [10, 0, 0] });
    instance.setPoints([1, 2, 3, 0, 0, 1], { normals: true });
    particles.update(0.05);
    const [saved, snapshot] = [await instance.readParticles(), particles.snapshot()];
    const bounds = (await particles.readBounds()).get(instance);
    instance.kill();
    const later = effect.spawn();
    particles.update(0.05);
    snapshot.restore();
    const [restored, states] = [await instance.readParticles(), [instance.isPlaying, later.isPlaying]];
    particles.dispose();
    return { saved, restored, bounds, states };
  });
  assert.deepEqual([restored, states, saved.length], [saved, [true, false], 20]);
  const [{ template, age, lifetime, position, size, attributes }] = saved;
  assert.deepEqual([template, lifetime, size, attributes], ['dot', 9, [0.5, 0.5], { a: [7], b: [1, 2] }]);
  assertNear(position, [11, 2, 3 + 2 * age], 1e-4);
  assert.ok(position.every((value, axis) => bounds.min[axis] < value && value < bounds.max[axis]));
  assertNear([...bounds.min, ...bounds.max], [...position, ...position], 1);
});

test('a depth texture is ground, and parameters, counts and lights are read', async () => {
  const page = await packagePage({
    '/lamps.ron': `(version: 2, emitters: [(emission: Burst(2), position: (0, 1, 0), rotation: (180, 0, 0))],
      templates: [(life: 9, speed: (parameter: "pace", default: 4, max: 9), colour: (1, 0, 0),
        affectors: [CollideScene(heights: true)], renderers: [Light(range: 7)],
        triggers: [(when: Collision, actions: [Notify])])])`,
  });
  const { strikes, parameters, counts, lights, positions } = await page.evaluate(async () => {
    const particles = await (await import('motes')).Particles.create();
    const { device } = particles;
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_SRC;
    const [color, depth] = ['rgba16float', 'depth32float'].map((format) =>
      device.createTexture({ size: [8, 8], format, usage }),
    );
    const encoder = device.createCommandEncoder();
    const cleared = { view: depth.createView(), depthClearValue: 0.5, depthLoadOp: 'clear', depthStoreOp: 'store' };
    encoder.beginRenderPass({ colorAttachments: [], depthStencilAttachment: cleared }).end();
    device.queue.submit([encoder.finish()]);
    // The camera looks down from a height of 2, and sees 3 units deep. A depth of 0.5 is therefore at a height of 0.5.
    const viewMatrix = [1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, -2, 1];
    const projectionMatrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1 / 3, 0, 0, 0, 0, 1];
    particles.setHeightTexture({ depth, viewMatrix, projectionMatrix });
    particles.subscribe(1);
    const view = await particles.createView({ format: color.format, depthFormat: depth.format });
    const effect = await particles.load('lamps.ron');
    const [instance, strikes] = [effect.spawn(), []];
    instance.on('trigger', ({ detail }) => strikes.push(detail.position));
    particles.setInterpolation(false);
    for (let nth = 0; nth < 14; nth++) {
      particles.update(1 / 60);
      await particles.readCounts();
    }
    view.draw({ color, depth, viewMatrix, projectionMatrix });
    const positions = (await instance.readParticles()).map(({ position }) => position);
    const [counts, lights] = [await effect.readCounts(), await view.readLights()];
    return { strikes, parameters: [...effect.parameters], counts, lights, positions };
  });
  // Both particles strike in one update, which has room for one event.
  assert.deepEqual([strikes.length, parameters, counts, lights.length], [1, [['pace', 4]], [2], 2]);
  assertNear(strikes[0], [0, 0.5, 0], 1e-3);
  const [{ position, color, range, spot }] = lights;
  assertNear(position, positions[0], 1e-3);
  assert.deepEqual([color[0] > 0, color.slice(1), range, spot], [true, [0, 0], 7, undefined]);
});

test('each failure is an exception that names its cause', async () => {
  const page = await packagePage({
    '/bad.ron': '(\n    version: 2,\n    emiters: [],\n)',
    '/broken.ron': 500,
    '/bare.ron': square(1, 'texture: "gone.png"'),
  });
  const messages = await page.evaluate(async () => {
    const { MotesError, Particles } = await import('motes');
    const failure = (call) =>
      Promise.resolve()
        .then(call)
        .then(
          () => 'nothing',
          (error) => (error instanceof MotesError ? error.message : `other: ${error}`),
        );
    const particles = await Particles.create();
    const effect = await particles.load('bare.ron');
    const instance = effect.spawn();
    const messages = [effect.warnings.join()];
    for (const call of [
      () => particles.load('missing.ron'),
      () => particles.load('broken.ron'),
      () => particles.load('bad.ron'),
      () => instance.setParameter('heat', 1),
      () => instance.burst(-1),
      () => particles.addField({ forse: 1 }),
      () => [instance.kill(), instance.stop()],
      async () => {
        particles.device.destroy();
        throw await particles.lost;
      },
      () => particles.update(0.1),
      () => [particles.dispose(), effect.spawn()],
      () => [delete Navigator.prototype.gpu, Particles.create()][1],
    ]) {
      messages.push(await failure(call));
    }
    return messages;
  });
  [
    /gone\.png[^]*bare\.ron:2/,
    /^cannot fetch http:.*\/missing\.ron: the server has no such file/,
    /^cannot fetch http:.*\/broken\.ron: the server answered 500/,
    /^error: .*emiters[^]*bad\.ron:3:5/,
    /^no parameter is named `heat`/,
    /^a burst's count must be from 0/,
    /`forse`/,
    /^the handle is stale/,
    /^the GPU device is lost/,
    /^the GPU device is lost/,
    /^the particles have been disposed of/,
    /^motes needs WebGPU, which this browser lacks/,
  ].forEach((pattern, nth) => assert.match(messages[nth], pattern));
  assert.match(complaints.shift(), /gone\.png/);
});

test('memory levels off over thousands of instances, and dispose frees the device', () => expectMemoryToLevelOff(15));
