fn shade(in: Fragment) -> vec4f {
    let rippled = texel(in.uv + sin(in.position.xy + in.seconds) * in.numbers[0]);
    if in.uv.x > 0.5 {
        return in.tint * texel(in.uv.yx) * layer_texel(0u, in.uv).a;
    }
    return in.tint * rippled;
}
