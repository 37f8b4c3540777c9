fn shade(in: Fragment) -> vec4f {
    return in.tint * texel(in.uv + sin(in.position.xy + in.seconds) * in.numbers[0]);
}
