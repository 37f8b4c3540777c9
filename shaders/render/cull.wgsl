// Frustum culling: makes the scan count only the particles of instances whose bounds are in the view.

import package::abi::NONE;
import package::abi::bindings::{bounds, pages, populations, view_uniform};
import package::abi::pages::{alive_mask, count_bits};
import package::render::bounds::load_bound;

// A cache of the last instance that this thread tested, and of the result.
var<private> last_instance: u32 = NONE;
var<private> last_in_view: bool;

fn is_in_view(instance: u32) -> bool {
    let high = vec3f(load_bound(instance, 0u), load_bound(instance, 1u), load_bound(instance, 2u));
    let low = -vec3f(load_bound(instance, 3u), load_bound(instance, 4u), load_bound(instance, 5u));
    var inside = atomicLoad(&bounds[instance][0]) != 0u;
    for (var side = 0u; side < 6u; side++) {
        let plane = view_uniform.planes[side];
        inside &= dot(plane.xyz, select(low, high, plane.xyz > vec3f(0.0)) - view_uniform.origin) + plane.w >= 0.0;
    }
    return inside;
}

fn visible_count(page: u32) -> u32 {
    let live = count_bits(alive_mask(page));
    let instance = populations[pages[page].population].instance;
    if live != 0u && instance != last_instance {
        last_instance = instance;
        last_in_view = is_in_view(instance);
    }
    return select(0u, live, last_in_view);
}
