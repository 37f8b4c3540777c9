// src/gpu/perturbation.rs adds a copy of this for each float type, with the capitalised words replaced.

// Moves `x` to one of its neighbours, chosen by a hash of its bits, unless it is `exact`. Zeros and infinities stay.
fn perturb_unless_FLOAT(x: FLOAT, exact: FLAGS) -> FLOAT {
    let bits = bitcast<WHOLE>(x);
    let up = ((bits ^ WHOLE(SEED)) * 0x9e3779b9u) >> WHOLE(31u);
    return select(bitcast<FLOAT>(bits + 2u * up - 1u), x, exact | (abs(x) < FLOAT(1e-37)) | (abs(x) > FLOAT(1e38)));
}

fn perturb_FLOAT(x: FLOAT) -> FLOAT {
    return perturb_unless_FLOAT(x, FLAGS());
}

fn ends_in_zeros_FLOAT(x: FLOAT, count: u32) -> FLAGS {
    return (bitcast<WHOLE>(x) << WHOLE(32u - count)) == WHOLE();
}

// Every driver agrees on a sum with 0. A result that ends in eight zero bits almost surely needed no rounding either.
fn perturb_add_FLOAT(a: FLOAT, b: FLOAT) -> FLOAT {
    return perturb_unless_FLOAT(a + b, (a == FLOAT()) | (b == FLOAT()) | ends_in_zeros_FLOAT(a + b, 8u));
}

fn perturb_subtract_FLOAT(a: FLOAT, b: FLOAT) -> FLOAT {
    return perturb_add_FLOAT(a, -b);
}

// Every driver agrees on a product with a power of two.
fn perturb_multiply_FLOAT(a: FLOAT, b: FLOAT) -> FLOAT {
    let exact = ends_in_zeros_FLOAT(a, 23u) | ends_in_zeros_FLOAT(b, 23u) | ends_in_zeros_FLOAT(a * b, 8u);
    return perturb_unless_FLOAT(a * b, exact);
}
