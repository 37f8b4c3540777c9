// A box about all that each instance draws. It is kept as six integers that only rise from 0, which
// is empty: its greatest corner, and its least one negated. src/render/bounds.rs reads them too.

import package::abi::bindings::bounds;

// Integers that ascend as the floats do.
fn ascending(x: f32) -> u32 {
    let bits = bitcast<u32>(x);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

fn bound_of(instance: u32, side: u32) -> f32 {
    let bits = atomicLoad(&bounds[instance][side]);
    return bitcast<f32>(select(~bits, bits & 0x7fffffffu, bits >= 0x80000000u));
}
