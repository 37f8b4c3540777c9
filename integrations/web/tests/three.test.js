import assert from 'node:assert/strict';
import { test } from 'node:test';

import { eventually, newPage, packagePage, pictureOf, site, square } from './support.js';

for (const options of [{}, { antialias: true, reversedDepthBuffer: true }]) {
  test(`an effect is an Object3D that the scene hides, softens and lights, with ${JSON.stringify(options)}`, async () => {
    const page = await packagePage({
      '/gun.ron': '(version: 2, emitters: [(emission: Rate(0), speed: 0)])',
      '/smoke.ron': square(
        48,
        'texture: "motes:white", soft: (distance: 4), lit: true',
        'colour: (0, 1, 0), space: Local',
      ),
    });
    await page.evaluate(async (options) => {
      const [{ Particles }, { ParticleRenderer }, THREE] = await Promise.all([
        import('motes'),
        import('motes/three'),
        import('three/webgpu'),
      ]);
      window.particles = await Particles.create();
      const renderer = new THREE.WebGPURenderer({
        canvas: document.querySelector('canvas'),
        device: particles.device,
        ...options,
      });
      renderer.setSize(64, 64);
      await renderer.init();
      // One unit is one pixel. The left half has a red wall at a Z of 0.
      window.camera = new THREE.OrthographicCamera(-32, 32, 32, -32, 1, 100).translateZ(50);
      window.scene = Object.assign(new THREE.Scene(), { background: new THREE.Color(0) });
      window.light = new THREE.AmbientLight(0xffffff, Math.PI);
      window.group = new THREE.Group();
      window.effects = await ParticleRenderer.create(particles, renderer);
      window.smoke = effects.spawn(await particles.load('smoke.ron'));
      const wall = new THREE.Mesh(
        new THREE.PlaneGeometry(32, 64),
        new THREE.MeshBasicMaterial({ color: 0xff0000 }),
      ).translateX(-16);
      const blue = new THREE.MeshBasicMaterial({ color: 0x0000ff, transparent: true, depthTest: false });
      window.overlay = Object.assign(new THREE.Mesh(new THREE.PlaneGeometry(8, 8).translate(16, 16, 0), blue), {
        renderOrder: Infinity,
      });
      scene.add(effects, light, wall, group.add(smoke));
      window.frame = () => {
        effects.update(0.1);
        renderer.render(scene, camera);
      };
    }, options);
    const after = async (change, argument) => {
      await page.evaluate(change, argument);
      await page.evaluate(() => frame());
      return pictureOf(page);
    };
    for (const [z, share] of [
      [1, 0.25],
      [-9, 0],
      [9, 1],
    ]) {
      const picture = await after((z) => void (group.position.z = z), z);
      picture.expect(16, 32, [1 - share, share, 0]);
      picture.expect(48, 32, [0, 1, 0]);
      picture.expect(60, 32, [0, 0, 0]);
    }
    (await after(() => void (light.intensity /= 2))).expect(48, 32, [0, 0.5, 0]);
    (await after(() => void (group.visible = false))).expect(48, 32, [0, 0, 0]);
    (await after(() => void [(group.visible = true), smoke.layers.set(31)])).expect(48, 32, [0, 0, 0]);
    (await after(() => camera.layers.enable(31))).expect(48, 32, [0, 0.5, 0]);
    // What three.js draws after the particles shows too.
    const withOverlay = await after(() => void scene.add(overlay));
    withOverlay.expect(48, 16, [0, 0, 1]);
    withOverlay.expect(48, 32, [0, 0.5, 0]);
    (await after(() => void group.scale.setScalar(0))).expect(48, 32, [0, 0, 0]);
    (
      await after(() => void [group.scale.setScalar(1), group.add((window.copy = smoke.clone())), smoke.dispose()])
    ).expect(48, 32, [0, 0.5, 0]);
    (await after(() => copy.dispose())).expect(48, 32, [0, 0, 0]);
    const burst = await page.evaluate(async () => {
      const gun = effects.spawn(await particles.load('gun.ron'));
      gun.position.set(5, 0, 0);
      gun.burst(1);
      frame();
      return gun.instance.readParticles();
    });
    assert.deepEqual(
      burst.map(({ position }) => position),
      [[5, 0, 0]],
    );
  });
}

test("the three.js example's fire burns behind its post", async () => {
  const page = await newPage({ width: 240, height: 150 });
  await page.goto(`${site.url}examples/three.html`);
  await eventually(async () => {
    const picture = await pictureOf(page);
    assert.ok(picture.count(([red, green, blue]) => red > 0.8 && green > 0.3 && blue < green) > 30);
    assert.ok(picture.at(124, 100)[0] < 0.1);
  });
});
