// Adds the lights of one renderer's particles to those of the view. Once the list is full, a light replaces the weakest.
// One thread does it all, so that the result does not depend on timing.

import package::abi::{SceneLight, VIEW_LIGHTS};
import package::abi::bindings::{batch, billboard, records, scene_lights, view_uniform};
import package::render::quad::srgb_to_linear;

// Further lights of one renderer fall only on the host's scene.
const MOST_GATHERED = 4096u;

// Reads a record that records/light.wgsl has written.
fn load_light(index: u32) -> SceneLight {
    var rows: array<vec4f, 5>;
    for (var nth = 0u; nth < 5u; nth++) {
        rows[nth] = bitcast<vec4f>(records[1u + index * 5u + nth]);
    }
    // The record has the particle's colour in the target's space, times the power, which `billboard.direction` holds.
    let power = max(billboard.direction.x, 1e-20);
    let colour = select(srgb_to_linear(max(rows[2].rgb, vec3f(0.0)) / power) * power, rows[2].rgb, view_uniform.linear != 0u);
    return SceneLight(rows[0].xyz - view_uniform.origin, rows[0].w, rows[1].xyz, rows[1].w, colour, rows[2].w, rows[4].xyz, rows[3].w);
}

// A light's brightness, times roughly the share of the view that it reaches.
fn light_importance(light: SceneLight) -> f32 {
    let offset = light.position - view_uniform.eye;
    let reach = light.range * light.range;
    return dot(light.colour, vec3f(1.0)) * reach / max(dot(offset, offset) + reach, 1e-20);
}

fn weakest_light() -> u32 {
    var weakest = scene_lights.host_count;
    for (var nth = weakest + 1u; nth < VIEW_LIGHTS; nth++) {
        weakest = select(weakest, nth, light_importance(scene_lights.lights[nth]) < light_importance(scene_lights.lights[weakest]));
    }
    return weakest;
}

@compute @workgroup_size(1)
fn gather_lights() {
    var weakest = weakest_light();
    for (var index = 0u; index < min(batch.count, MOST_GATHERED); index++) {
        let light = load_light(index);
        let is_full = scene_lights.count == VIEW_LIGHTS;
        if light_importance(light) > select(1e-12, light_importance(scene_lights.lights[weakest]), is_full) {
            scene_lights.lights[select(scene_lights.count, weakest, is_full)] = light;
            scene_lights.count += u32(!is_full);
            if scene_lights.count == VIEW_LIGHTS {
                weakest = weakest_light();
            }
        }
    }
}
