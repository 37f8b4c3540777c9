// Vectors that are blended from a volume.
// Twin: src/ops/forces/vector_field.rs.

import package::abi::{FieldState, REGION_BOX};
import package::ops::fields::{Change, FieldSample, push_by, region_weight};
import package::ops::value::EvalContext;
import package::ops::volume::{load_volume, volume_half_size, volume_vector};

// The field's vector is the volume's scale.
fn vector_field(field: FieldState, at: FieldSample, cx: EvalContext) -> Change {
    let volume = load_volume(field.first_vector);
    let point = at.position / max(abs(field.vector), vec3f(1e-6));
    let half = volume_half_size(volume);
    return push_by(volume_vector(volume, point) * region_weight(REGION_BOX, half, 0.0, point - volume.low - half) * at.dt);
}
