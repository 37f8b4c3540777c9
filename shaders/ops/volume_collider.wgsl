// Where a path meets the surface of a distance field. Twin: src/ops/volume_collider.rs.

import package::math::exact::{mad, mad3, no_fma, no_fma3, reciprocal};
import package::math::vector::{conjugate, rotate};
import package::ops::colliders::{Collider, Contact, ContactSearch, Hit, MISS, start_within};
import package::ops::volume::{Volume, greatest_component, load_volume, volume_distance, volume_half_size, volume_normal};

// Each march is at least half a cell long, so this many cross the largest grid.
const MOST_MARCHES = 1024u;

// A path in a volume's own space.
struct VolumePath {
    volume: Volume,
    start: vec3f,
    travel: vec3f,
    // −1 if the solid is outside the surface.
    side: f32,
    radius: f32,
}

fn height_along(path: VolumePath, t: f32) -> f32 {
    return mad(volume_distance(path.volume, mad3(path.travel, t, path.start)), path.side, -path.radius);
}

// The shares of the path at which it enters and leaves the volume's box.
fn clip_to_box(path: VolumePath) -> vec2f {
    let way = select(vec3f(1.0), vec3f(-1.0), path.travel < vec3f(0.0));
    let speed = max(abs(path.travel), vec3f(1e-20));
    let half = volume_half_size(path.volume);
    let offset = (path.start - path.volume.low - half) * way;
    let reach = half + path.radius + path.volume.cell_size;
    return vec2f(max(greatest_component((-reach - offset) / speed), 0.0), min(-greatest_component((offset - reach) / speed), 1.0));
}

// The first share of the path within `span` at which its height falls to `level`, or 2. `height` is that at the start.
fn march(path: VolumePath, span: vec2f, height: f32, level: f32) -> f32 {
    let path_length = max(length(path.travel), 1e-20);
    // Each is a share of the path, with the height there.
    var near = vec2f(span.x, height);
    var far = near;
    for (var nth = 0u; nth < MOST_MARCHES; nth++) {
        near = far;
        // Outside the box a distance can be too long by √2.
        far.x = min(near.x + max(0.7 * near.y, 0.5 * path.volume.cell_size) / path_length, span.y);
        far.y = height_along(path, far.x);
        if far.y < level || far.x >= span.y {
            break;
        }
    }
    if far.y >= level {
        return 2.0;
    }
    for (var nth = 0u; nth < 8u; nth++) {
        let t = (near.x + far.x) * 0.5;
        let middle = vec2f(t, height_along(path, t));
        far = select(far, middle, middle.y < level);
        near = select(middle, near, middle.y < level);
    }
    return near.x + (far.x - near.x) * (near.y - level) / (near.y - far.y);
}

// The collider's size is the volume's scale along each axis.
fn hit_volume(c: Collider, q: vec3f, travel: vec3f) -> Hit {
    let inverse = vec3f(reciprocal(c.size.x), reciprocal(c.size.y), reciprocal(c.size.z));
    let greatest = greatest_component(abs(inverse));
    let side = select(1.0, -1.0, c.hollow);
    let path = VolumePath(load_volume(c.volume), no_fma3(q * inverse), no_fma3(travel * inverse), side, no_fma(c.radius * greatest));
    let span = select(clip_to_box(path), vec2f(0.0, 1.0), c.hollow);
    if span.x > span.y {
        return MISS;
    }
    var height = height_along(path, span.x);
    // A particle that is well within the solid, having been born there, is let out.
    if !c.hollow && height < -path.volume.cell_size - c.leeway * greatest {
        return MISS;
    }
    // A particle that starts on the surface hits at once if it heads into it. If it slides, it hits when it has sunk a little.
    let level = min(no_fma(height - no_fma(0.02 * path.volume.cell_size)), 0.0);
    var t = span.x;
    var slides = true;
    if level != 0.0 {
        let sinking = dot(path.travel, volume_normal(path.volume, mad3(path.travel, t, path.start))) * side;
        slides = sinking >= -0.02 * max(length(path.travel), 1e-20);
    }
    if slides {
        t = march(path, span, height, level);
        height = level;
    }
    if t > 1.0 {
        return MISS;
    }
    let normal = volume_normal(path.volume, mad3(path.travel, t, path.start)) * inverse * side;
    let stretch = max(length(normal), 1e-20);
    return Hit(t, max(-height, 0.0) / max(stretch, -0.25 * greatest_component(-abs(inverse))), normal / stretch);
}

// As `consider`, for a volume.
fn consider_volume(search: ptr<function, ContactSearch>, c: Collider, start: vec3f, travel: vec3f, seconds: f32) {
    let surface_travel = no_fma3(c.velocity * (seconds * c.swept_steps));
    let hit = hit_volume(c, start_within(c, start, surface_travel), rotate(conjugate(c.rotation), travel - surface_travel));
    if hit.t < search.next.hit.t {
        search.next = Contact(Hit(hit.t, hit.depth, rotate(c.rotation, hit.normal)), c);
    }
}
