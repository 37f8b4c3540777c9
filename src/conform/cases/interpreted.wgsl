// Uses each kind of statement, type and built-in function. Branches depend only on random numbers, which are exact, and
// functions whose precision WGSL leaves loose count for little. Nothing is divided by zero, and a packed word has a
// name before it is used, because wgpu's GL back end gets both wrong.

struct Body {
    frame: mat3x3f,
    weights: array<vec2f, 3>,
}

const PRIMES = array(2u, 3u, 5u, 7u);

fn shuffle(state: ptr<function, u32>) -> f32 {
    *state = insertBits(reverseBits(*state) * 747796405u, *state >> 7u, 3u, 9u) ^ countOneBits(*state);
    return f32(extractBits(*state, 4u, 10u)) / 1024.0;
}

fn integers(word: u32) -> f32 {
    let signed = bitcast<i32>(word);
    let bytes = unpack4xI8(word) / vec4i(3, -5, 7, (signed & 7) + 1);
    let bits = firstLeadingBit(signed) + i32(firstTrailingBit(word) + countLeadingZeros(word) + countTrailingZeros(word));
    let clamped = pack4xU8Clamp(vec4u(abs(bytes)) * 9u);
    let packed = clamped % 97u + dot4U8Packed(word, 0x01020304u);
    return f32(dot(bytes, vec4i(1)) + bits + (signed >> 28u) + extractBits(signed, 3u, 5u) + i32(packed)) / 2048.0;
}

fn curves(x: vec4f) -> vec4f {
    let loose = sin(x) + cos(x) + tan(x) + asin(x * 0.9) + acos(x * 0.9) + atan2(x, x.yzwx + 0.5) + sinh(x) + cosh(x)
        + tanh(x) + asinh(x) + acosh(x + 1.5) + atanh(x * 0.9) + atan(x);
    let powers = exp(x) + exp2(x) + log(x + 2.0) + log2(x + 2.0) + pow(x + 1.0, x) + sqrt(x) + inverseSqrt(x + 1.0);
    let steps = floor(x * 4.0) + ceil(x * 4.0) + round(x * 8.0) + trunc(x * -4.0) + fract(x * -4.0) + step(x, x.wzyx);
    let parts = modf(x * 8.0).fract + frexp(x + 1.0).fract + ldexp(x, vec4i(-1, 0, 1, 2)) + sign(x - 0.5);
    let blends = mix(x, x.wzyx, 0.25) + smoothstep(vec4f(0.2), vec4f(0.8), x) + fma(x, x, radians(degrees(x)));
    return loose * 0.001 + (powers + steps + parts + blends + saturate(x * 2.0 - 0.5)) * 0.02;
}

fn affect(p: ptr<function, Particle>, step: Step) {
    var state = u32(step.traits.x * 65536.0);
    var body = Body(mat3x3f(step.traits.xyz, step.random.yzw, vec3f(0.0, 1.0, 0.5)), array<vec2f, 3>());
    for (var nth = 0; nth < 9; nth++) {
        switch state % PRIMES[nth % 4] {
            case 0u, 3u: { continue; }
            case 1u: { body.weights[nth % 3] += vec2f(shuffle(&state), 0.25); }
            default: { body.frame[nth % 3].y -= shuffle(&state); }
        }
        if state % 11u == 0u || (nth > 6 && shuffle(&state) > 0.5) {
            break;
        }
    }
    body.frame[state % 3u][state / 3u % 3u] += 0.5;
    let normal = normalize(step.traits.yzw + 0.1);
    let bent = reflect(step.random.xyz, normal) + refract(-normal, normal, 0.5) + faceForward(normal, normal, vec3f(1.0));
    let turned = (body.frame * transpose(body.frame) - body.frame * 0.5) * bent + cross(normal * body.frame, bent);
    p.velocity += turned * (0.1 * step.dt);
    p.colour = curves(step.random) + unpack4x8unorm(state);
    p.size = vec3f(body.weights[state % 3u], distance(bent, normal)) + 1.0;
    p.spin = integers(state) + determinant(body.frame) * 0.1 + select(0.0, 4.0, any(step.random > vec4f(0.9))) + 8.0;
}
