// Reads an attribute and a particle's own quantities.

fn shade(in: Fragment) -> vec4f {
    return in.tint * vec4f(in.charge, in.life, in.seed, 1.0);
}
