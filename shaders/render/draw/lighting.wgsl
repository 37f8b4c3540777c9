// The light that falls on a point: ambient light, the sun, and point and spot lights. docs/scene.md has the formulas.

import package::abi::SceneLight;
import package::abi::bindings::{billboard, scene_lights, view_uniform};
import package::generated::{HAS_NORMALS, LIGHT_ROW, LIGHT_VARIES, MESH, SCENE_LIGHTS, SIX_WAY, SOLID};
import package::math::vector::normalise;
import package::render::draw::shaded::{particle_inputs, shaded};
import package::render::draw::shadows::sunlight_at;

// The share of a light from the unit direction `to_light` that the point sends to the camera.
fn light_response(to_light: vec3f) -> f32 {
    if SIX_WAY {
        let along = (to_light * shaded.tangents) * vec3f(1.0, 1.0, -1.0);
        return dot(along * along, select(shaded.six_way[1], shaded.six_way[0], along >= vec3f(0.0)));
    }
    // Light wraps round smoke to its far side.
    let cosine = dot(shaded.normal, to_light);
    return select(cosine * 0.5 + 0.5, max(cosine, 0.0), SOLID);
}

fn light_from(light: SceneLight) -> vec3f {
    let offset = light.position - shaded.position;
    let square = dot(offset, offset);
    let reach = square / max(light.range * light.range, 1e-12);
    let window = saturate(1.0 - reach * reach);
    let to_light = normalise(offset);
    let within_cone = (dot(-to_light, light.direction) - light.outer_cosine) / max(light.inner_cosine - light.outer_cosine, 1e-4);
    let cone = select(pow(clamp(within_cone, 1e-12, 1.0), light.spot_exponent), 1.0, light.inner_cosine <= -1.0);
    let divisor = max(dot(light.attenuation, vec3f(1.0, sqrt(square), square)), 1e-4);
    return light.colour * (window * window * cone * light_response(to_light) / divisor);
}

// The light on a mesh, with no shadows and no point lights. `to_light` is the model's own `light`.
fn model_light(normal: vec3f, to_light: vec3f) -> vec3f {
    let own = max(1.0 - length(to_light) + max(dot(to_light, normal), 0.0), 0.0);
    let host = view_uniform.environment.ambient + view_uniform.environment.sunlight * max(dot(view_uniform.environment.sun, normal), 0.0);
    return select(vec3f(own), host, view_uniform.environment.lit != 0u);
}

// The result is linear.
fn light_on_point() -> vec3f {
    var ambient_share = 1.0;
    if SIX_WAY {
        ambient_share = dot(shaded.six_way[0] + shaded.six_way[1], vec3f(1.0 / 6.0));
    }
    // A surface takes its shadow for each pixel. Smoke has it from its vertices, which blurs it as depth would.
    var sunlight = shaded.sunlight;
    if SCENE_LIGHTS && HAS_NORMALS {
        sunlight *= sunlight_at(shaded.position + shaded.normal * view_uniform.environment.shadow_bias);
    }
    var light = vec3f(ambient_share);
    if view_uniform.environment.lit != 0u {
        light = view_uniform.environment.ambient * ambient_share
            + view_uniform.environment.sunlight * (sunlight * light_response(view_uniform.environment.sun));
    } else if MESH {
        light = model_light(shaded.normal, select(billboard.direction, particle_inputs[LIGHT_ROW].xyz, LIGHT_VARIES));
    }
    if SCENE_LIGHTS {
        for (var nth = 0u; nth < scene_lights.count; nth++) {
            light += light_from(scene_lights.lights[nth]);
        }
    }
    return light;
}
