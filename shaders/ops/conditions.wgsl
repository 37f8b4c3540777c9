// The conditions of triggers that are made of values. Twin: src/ops/conditions.rs.

import package::abi::Particle;
import package::math::vector::{conjugate, from_euler, rotate};
import package::ops::fields::region_weight;
import package::ops::origin::in_effect_space;

fn is_inside(p: ptr<function, Particle>, region: u32, extent: vec3f, centre: vec3f, angles: vec3f) -> bool {
    return region_weight(region, extent, 0.0, rotate(conjugate(from_euler(angles)), in_effect_space(p.position) - centre)) == 1.0;
}
