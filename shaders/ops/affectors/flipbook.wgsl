// Chooses the cell of the renderer's sheet, from a value or in a cycle.
// Twin: src/ops/affectors/flipbook.rs.

import package::abi::{Particle, NONE};
import package::math::exact::mad;
import package::math::random::random;
import package::ops::step_order::is_timed;
import package::ops::value::EvalContext;

fn show_frame(p: ptr<function, Particle>, cx: EvalContext, frame: f32) {
    let within = clamp(frame, 0.0, 65535.0);
    p.cell = u32(within);
    p.next_cell = p.cell + 1u;
    p.blend = fract(within);
}

// `sheet` holds the first cell, how many there are, and cycles per second and per life.
fn flipbook(p: ptr<function, Particle>, cx: EvalContext, sheet: vec4f, random_start: bool, draw: u32) {
    let start = select(0.0, floor(random(p.key, draw) * sheet.y), random_start);
    // Both terms may be rounded down, which would hold a cell back at its very first moment.
    let cycles = mad(cx.age, sheet.z, mad(cx.life, sheet.w, 1.0 / 1048576.0));
    let frame = min(mad(cycles, sheet.y, start), 1e9);
    // One pass over a life ends on its last cell, and does not fade back into the first.
    let last = select(NONE, u32(sheet.y) - 1u, sheet.w != 0.0 && !random_start);
    let shown = select(u32(frame), min(u32(frame), last), is_timed());
    p.cell = u32(sheet.x) + shown % u32(sheet.y);
    p.next_cell = u32(sheet.x) + min(shown + 1u, last) % u32(sheet.y);
    p.blend = fract(frame);
}
