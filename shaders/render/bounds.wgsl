// Each instance's bounding box in world space. It is stored as six integers for `atomicMax`: the maximum corner, and
// then the negated minimum corner. All zeros mean an empty box. src/render/bounds.rs also reads this format.

import package::abi::bindings::bounds;

// Maps floats to integers that sort in the same order.
fn ordered_bits(x: f32) -> u32 {
    let bits = bitcast<u32>(x);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

fn from_ordered_bits(bits: u32) -> f32 {
    return bitcast<f32>(select(~bits, bits & 0x7fffffffu, bits >= 0x80000000u));
}

fn load_bound(instance: u32, side: u32) -> f32 {
    return from_ordered_bits(atomicLoad(&bounds[instance][side]));
}
