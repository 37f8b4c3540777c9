// Attributes that are worked out when needed. src/compile/layout.rs decides which those are.

// A particle with the attributes that are not stored filled in, as of `rewind` seconds before the
// end of `steps` of this update: its birth is replayed, and then the affectors take one step as
// long as its age.
fn whole_particle(slot: u32, frame: InstanceFrame, steps: u32, rewind: f32) -> Particle {
    var p = load_particle(slot);
    load_nudge(&p, slot, frame);
    p.lingering = u32(LINGERS && is_set(remnant_mask(pool.first_page + slot / PAGE), slot % PAGE));
    let post = post_of(frame, 0u, slot);
    derived_birth(&p, Moment(0.0, 0.0, 0.0, 0.0, p.key, p.key), post);
    // One of the host's bursts that has had no step is as it was born.
    let back = select(rewind, age_of(p), p.fresh != 0u);
    let age = max(age_of(p) - back, 0.0);
    let time = time_after(frame, steps) - rewind;
    derived_step(&p, moment_of(p, age, time, curve_lag(frame.length) + back, p.key), post);
    return p;
}
