// A campfire in a three.js scene, whose lights fall on its smoke and whose objects hide it.

import { Particles } from 'motes';
import { ParticleRenderer } from 'motes/three';
import * as THREE from 'three/webgpu';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

import campfireUrl from '../../../../effects/campfire.ron?url';
import sparksUrl from '../../../../effects/sparks.ron?url';
import { canvas, showError } from './page.js';

const particles = await Particles.create();
void particles.lost.then(showError);
const renderer = new THREE.WebGPURenderer({ canvas, device: particles.device, antialias: true });
renderer.toneMapping = THREE.ACESFilmicToneMapping;
await renderer.init();

const scene = new THREE.Scene();
scene.background = new THREE.Color(0x0c1220);
scene.fog = new THREE.Fog(scene.background, 6, 16);
const moon = new THREE.DirectionalLight(0x9db8ff, 1.2);
moon.position.set(-3, 5, 2);
const glow = new THREE.PointLight(0xff8a3c, 6);
glow.position.set(0, 0.6, 0);
scene.add(moon, glow, new THREE.AmbientLight(0x8090c0, 0.4));

const stone = new THREE.MeshStandardMaterial({ color: 0x8a8580, flatShading: true });
scene.add(
  new THREE.Mesh(
    new THREE.CircleGeometry(20).rotateX(-Math.PI / 2),
    new THREE.MeshStandardMaterial({ color: 0x3d4a35 }),
  ),
);
for (let nth = 0; nth < 9; nth++) {
  const rock = new THREE.Mesh(new THREE.IcosahedronGeometry(0.17 + 0.03 * (nth % 3)), stone);
  rock.position.setFromCylindricalCoords(0.65, (nth * 2 * Math.PI) / 9, 0.08);
  scene.add(rock);
}
const post = new THREE.Mesh(new THREE.BoxGeometry(0.1, 1.5, 0.1), stone);
post.position.set(0.3, 0.75, 1.1);
scene.add(post);

const camera = new THREE.PerspectiveCamera(45, 1, 0.1, 100);
camera.position.set(0.8, 1.5, 4.2);
const controls = new OrbitControls(camera, canvas);
controls.target.set(0, 0.9, 0);

function resize(): void {
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(innerWidth, innerHeight, false);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
resize();
addEventListener('resize', resize);

const effects = await ParticleRenderer.create(particles, renderer);
const sparks = effects.spawn(await particles.load(sparksUrl));
sparks.scale.setScalar(0.4);
scene.add(effects, effects.spawn(await particles.load(campfireUrl)), sparks);

const timer = new THREE.Timer();
await renderer.setAnimationLoop(() => {
  timer.update();
  sparks.position.setFromCylindricalCoords(1.7, 1.6 + timer.getElapsed() / 4, 0.9);
  controls.update();
  effects.update(Math.min(timer.getDelta(), 0.1));
  renderer.render(scene, camera);
});
