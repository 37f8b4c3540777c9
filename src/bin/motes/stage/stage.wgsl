// The preview scene: a floor with a step, a figure 1.8 units tall, and a sky. Each pixel's ray is tested against them.

struct StageLight {
    position_range: vec4f,
    direction_inner: vec4f,
    colour_outer: vec4f,
    specular_exponent: vec4f,
    attenuation: vec4f,
}

// The start of one of `View::lights`.
struct LightList {
    count: u32,
    lights: array<StageLight, 16>,
}

struct Stage {
    to_clip: mat4x4f,
    from_clip: mat4x4f,
    to_shadow: mat4x4f,
    // The point of the floor below the effect. `w` is the size of the stage's unit.
    origin: vec4f,
    // The direction to the sun. `w` is the shadow's bias.
    sun: vec4f,
    // `w` is how far the step and the figure stand from the origin, in the stage's units.
    sunlight: vec4f,
    // `w` is the distance at which the floor has faded into the sky.
    ambient: vec4f,
    zenith: vec4f,
    horizon: vec4f,
    lights: array<LightList, 4>,
}

@group(0) @binding(0) var<uniform> stage: Stage;
@group(0) @binding(1) var shadow_map: texture_2d<f32>;

const MISS = 1e30;

// A ray in the stage's units, measured from its origin.
struct Ray {
    start: vec3f,
    direction: vec3f,
}

struct Hit {
    distance: f32,
    normal: vec3f,
    albedo: vec3f,
}

fn ray_at(uv: vec2f) -> Ray {
    let near = stage.from_clip * vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0);
    let far = near + stage.from_clip[2] * 0.99;
    return Ray((near.xyz / near.w - stage.origin.xyz) / stage.origin.w, normalize(far.xyz / far.w - near.xyz / near.w));
}

fn nearer(a: Hit, b: Hit) -> Hit {
    if b.distance > 0.0 && b.distance < a.distance {
        return b;
    }
    return a;
}

fn hit_box(ray: Ray, low: vec3f, high: vec3f) -> Hit {
    let inverse = 1.0 / select(ray.direction, vec3f(1e-9), abs(ray.direction) < vec3f(1e-9));
    let enters = min((low - ray.start) * inverse, (high - ray.start) * inverse);
    let leaves = max((low - ray.start) * inverse, (high - ray.start) * inverse);
    let entry = max(max(enters.x, enters.y), enters.z);
    let normal = -sign(inverse) * step(vec3f(entry), enters);
    return Hit(select(MISS, entry, entry <= min(min(leaves.x, leaves.y), leaves.z)), normalize(normal), vec3f(0.14, 0.135, 0.13));
}

fn hit_ball(ray: Ray, centre: vec3f, radius: f32) -> Hit {
    let along = dot(centre - ray.start, ray.direction);
    let aside = ray.start + ray.direction * along - centre;
    let inside = radius * radius - dot(aside, aside);
    let depth = sqrt(max(inside, 0.0));
    return Hit(select(MISS, along - depth, inside > 0.0), (aside - ray.direction * depth) / radius, vec3f(0.3, 0.29, 0.27));
}

// The ray enters a capsule where it enters the ball about the nearest point of the capsule's axis.
fn hit_capsule(ray: Ray, start: vec3f, end: vec3f, radius: f32) -> Hit {
    let axis = normalize(end - start);
    let across = ray.direction - axis * dot(ray.direction, axis);
    let offset = ray.start - start - axis * dot(ray.start - start, axis);
    let square = max(dot(across, across), 1e-9);
    let closest = -dot(offset, across) / square;
    let aside = offset + across * closest;
    let entry = closest - sqrt(max(radius * radius - dot(aside, aside), 0.0) / square);
    let height = clamp(dot(ray.start + ray.direction * entry - start, axis), 0.0, distance(start, end));
    return hit_ball(ray, start + axis * height, radius);
}

fn hit_figure(ray: Ray) -> Hit {
    var hit = hit_ball(ray, vec3f(0.0, 1.68, 0.0), 0.12);
    hit = nearer(hit, hit_capsule(ray, vec3f(0.0, 1.0, 0.0), vec3f(0.0, 1.38, 0.0), 0.16));
    for (var side = -1.0; side < 2.0; side += 2.0) {
        hit = nearer(hit, hit_capsule(ray, vec3f(side * 0.13, 0.07, 0.0), vec3f(side * 0.085, 0.92, 0.0), 0.075));
        hit = nearer(hit, hit_capsule(ray, vec3f(side * 0.29, 0.86, 0.03), vec3f(side * 0.2, 1.44, 0.0), 0.055));
    }
    return hit;
}

fn hit_stage(ray: Ray) -> Hit {
    let spread = stage.sunlight.w;
    var hit = Hit(MISS, vec3f(0.0), vec3f(0.0));
    if ray.direction.y < 0.0 {
        let along = -ray.start.y / ray.direction.y;
        // The floor has tiles one unit wide, which blend into one grey in the distance.
        let tile = floor(ray.start.xz + ray.direction.xz * along);
        let contrast = 0.009 * saturate(1.0 - along / (60.0 + spread * 10.0));
        hit = nearer(hit, Hit(along, vec3f(0.0, 1.0, 0.0), vec3f(0.1 + contrast * (fract((tile.x + tile.y) * 0.5) * 4.0 - 1.0))));
    }
    hit = nearer(hit, hit_box(ray, vec3f(spread * 0.7, -1.0, -spread * 2.0), vec3f(spread * 1.7 + 2.0, 0.3, -spread * 0.75)));
    let to_figure = Ray(ray.start - vec3f(-spread * 1.1, 0.0, -spread * 0.5), ray.direction);
    if hit_ball(to_figure, vec3f(0.0, 0.9, 0.0), 1.0).distance < MISS {
        hit = nearer(hit, hit_figure(to_figure));
    }
    return hit;
}

fn position_of(ray: Ray, hit: Hit) -> vec3f {
    return stage.origin.xyz + (ray.start + ray.direction * min(hit.distance, 1e9)) * stage.origin.w;
}

fn depth_of(ray: Ray, hit: Hit) -> f32 {
    let clip = stage.to_clip * vec4f(position_of(ray, hit), 1.0);
    return select(saturate(clip.z / clip.w), 1.0, hit.distance == MISS);
}

// Averages four texels each way, which hides the dither of particles' shadows.
fn sun_visibility(position: vec3f) -> f32 {
    let clip = stage.to_shadow * vec4f(position, 1.0);
    let size = vec2f(textureDimensions(shadow_map));
    let start = (clip.xy * vec2f(0.5, -0.5) + 0.5) * size - 2.0;
    if any(start < vec2f(0.0)) || any(start + 5.0 > size) || clip.z >= 1.0 {
        return 1.0;
    }
    var lit = 0.0;
    for (var nth = 0u; nth < 25u; nth++) {
        let offset = vec2u(nth % 5u, nth / 5u);
        let weights = select(select(vec2f(1.0), 1.0 - fract(start), offset == vec2u(0u)), fract(start), offset == vec2u(4u));
        lit += weights.x * weights.y * step(clip.z, textureLoad(shadow_map, vec2u(start) + offset, 0).x);
    }
    return lit / 16.0;
}

fn particle_light(light: StageLight, position: vec3f, normal: vec3f) -> vec3f {
    let offset = light.position_range.xyz - position;
    let d = max(length(offset), 1e-6);
    let reach = d / max(light.position_range.w, 1e-6);
    let fade = saturate(1.0 - reach * reach * reach * reach);
    let inner = light.direction_inner.w;
    let within = (dot(-offset / d, light.direction_inner.xyz) - light.colour_outer.w) / max(inner - light.colour_outer.w, 1e-4);
    let cone = select(pow(clamp(within, 1e-9, 1.0), light.specular_exponent.w), 1.0, inner <= -1.0);
    let divisor = max(dot(light.attenuation.xyz, vec3f(1.0, d, d * d)), 1e-4);
    return light.colour_outer.rgb * (fade * fade * cone * max(dot(normal, offset / d), 0.0) / divisor);
}

struct StageFragment {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn draw_stage(in: FullscreenVertex) -> StageFragment {
    let ray = ray_at(in.uv);
    let hit = hit_stage(ray);
    let sky = mix(stage.horizon.rgb, stage.zenith.rgb, sqrt(saturate(ray.direction.y * 1.6)));
    if hit.distance == MISS {
        return StageFragment(vec4f(sky, 1.0), 1.0);
    }
    let position = position_of(ray, hit);
    let sun = max(dot(hit.normal, stage.sun.xyz), 0.0) * sun_visibility(position + (hit.normal + stage.sun.xyz) * stage.sun.w);
    var light = stage.ambient.rgb * (0.8 + 0.2 * hit.normal.y) + stage.sunlight.rgb * sun;
    for (var list = 0u; list < 4u; list++) {
        for (var nth = 0u; nth < min(stage.lights[list].count, 16u); nth++) {
            light += particle_light(stage.lights[list].lights[nth], position, hit.normal);
        }
    }
    let haze = distance(position, stage.origin.xyz) / stage.ambient.w;
    return StageFragment(vec4f(mix(sky, hit.albedo * light, exp(-haze * haze)), 1.0), depth_of(ray, hit));
}

@fragment
fn draw_stage_shadow(in: FullscreenVertex) -> @builtin(frag_depth) f32 {
    let ray = ray_at(in.uv);
    return depth_of(ray, hit_stage(ray));
}
