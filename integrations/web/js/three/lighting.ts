// Gives a view the lights and the fog of a three.js scene.

import {
  AmbientLight,
  Color,
  DirectionalLight,
  Fog,
  HemisphereLight,
  Light,
  PointLight,
  SpotLight,
  Vector3,
} from 'three/webgpu';
import type { Camera, Object3D, Scene } from 'three/webgpu';

import type { PointLight as ViewLight, View } from '../view.js';

/** The most point and spot lights that a view takes. */
const MOST_LIGHTS = 32;
/** A light with no `distance` is cut off where it has fallen to this. */
const FAINTEST = 1e-3;

/** A white matte surface shows a light's intensity divided by π. */
function shown(light: Light, color = light.color): Color {
  return color.clone().multiplyScalar(Math.max(light.intensity, 0) / Math.PI);
}

function brightness({ r, g, b }: Color): number {
  return r + g + b;
}

function positionOf(object: Object3D): Vector3 {
  return new Vector3().setFromMatrixPosition(object.matrixWorld);
}

function viewLight(light: PointLight | SpotLight): ViewLight & { position: Vector3; color: Color } {
  const [position, color] = [positionOf(light), shown(light)];
  const point = { position, color, range: light.distance || Math.sqrt(brightness(color) / FAINTEST) };
  if (light instanceof PointLight) return point;
  const outerAngle = 2 * light.angle;
  return {
    ...point,
    spot: {
      direction: positionOf(light.target).sub(position),
      innerAngle: outerAngle * (1 - light.penumbra),
      outerAngle,
    },
  };
}

/** The brightest directional light is the sun, and any others add to the ambient light. */
export function followLighting(view: View, scene: Scene, camera: Camera): void {
  const [ambient, suns, points] = [new Color(0, 0, 0), [] as DirectionalLight[], [] as ReturnType<typeof viewLight>[]];
  scene.traverseVisible((light) => {
    if (!(light instanceof Light) || light.intensity <= 0 || !light.layers.test(camera.layers)) return;
    if (light instanceof AmbientLight) ambient.add(shown(light));
    else if (light instanceof HemisphereLight)
      ambient.add(shown(light, light.color.clone().lerp(light.groundColor, 0.5)));
    else if (light instanceof DirectionalLight) suns.push(light);
    else if (light instanceof PointLight || light instanceof SpotLight) points.push(viewLight(light));
  });
  const sun = suns.sort((a, b) => brightness(shown(a)) - brightness(shown(b))).pop();
  // Half of a light is what a billboard takes on average.
  suns.forEach((other) => ambient.add(shown(other).multiplyScalar(0.5)));
  const direction = sun && positionOf(sun).sub(positionOf(sun.target));
  view.setLighting(
    sun && direction?.lengthSq()
      ? { ambient, direction, color: shown(sun) }
      : { ambient, direction: [0, 1, 0], color: [0, 0, 0] },
  );

  const eye = positionOf(camera);
  const strength = (light: ReturnType<typeof viewLight>): number =>
    brightness(light.color) / (1 + light.position.distanceToSquared(eye));
  const lit = points.filter((light) => light.range > 0);
  view.setLights(lit.sort((a, b) => strength(b) - strength(a)).slice(0, MOST_LIGHTS));

  const { fog } = scene;
  view.setFog(fog ? (fog instanceof Fog ? fog : { color: fog.color, density: fog.density, squared: true }) : null);
}
