//! The workload of many different effects. `benches/table` includes this file too.

use motes::{Effect, Library, LoadError, LoadOptions, Memory};

/// Up to 64 effects of 2,000 particles, no two with the same features. The first has them all.
pub fn effects(count: usize) -> Result<Vec<Effect>, LoadError> {
    (0..64).rev().take(count).map(with_features).collect()
}

/// Each of the low six bits of `features` adds a field or an affector.
fn with_features(features: u32) -> Result<Effect, LoadError> {
    let chosen = |shift: u32, parts: [&str; 3]| {
        let parts = parts.into_iter().zip(shift..).filter(|(_, bit)| features >> bit & 1 != 0);
        parts.map(|(part, _)| part).collect::<Vec<_>>().join(", ")
    };
    let fields = chosen(0, [r#""gravity""#, r#""drag""#, r#""curl""#]);
    let colour = "Colour(clock: Life, linear: [(0, (1, 1, 1)), (1, (1, 0, 0, 0))])";
    let affectors = chosen(3, [colour, "Thrust(acceleration: 1)", "LimitSpeed(5)"]);
    let text = format!(
        r#"(
            version: 1,
            templates: [(life: 2, size: 0.03, affectors: [{affectors}])],
            emitters: [(emission: Rate(1000), angle: 180, fields: [{fields}])],
            fields: [
                (name: "gravity", force: Gravity()),
                (name: "drag", force: Drag(rate: 1)),
                (name: "curl", force: Curl(amplitude: 1)),
            ],
        )"#
    );
    let files = Memory::default().with("effect.ron", text.into_bytes());
    Ok(Library::from_resources(files, &LoadOptions::default()).load(None)?.effect)
}
