// All that a custom fragment function of format version 1 can use. This file must load for ever, unchanged.
fn shade(in: Fragment) -> vec4f {
    return in.colour * in.tint * texel(in.uv + in.pixel) * vec4f(in.position, in.seconds * in.numbers[7]);
}
