//! Writes stages as lists of WGSL calls. Its counterpart, `src/cpu/stages.rs`, runs them.

use crate::compile::{Form, Keys, Number, Pair, Program, Solid, Stage};
use crate::effect::Spread;

/// `stored_birth` or `derived_birth`: the emitters' stages, and then the affectors' birth stages.
pub(super) fn birth(program: &Program, stored: bool) -> String {
    let mut body = String::new();
    if let [only] = &program.emitters[..] {
        body += &calls(program, only, stored);
    } else {
        body += "switch (*p).emitter {\n";
        for (index, stages) in program.emitters.iter().enumerate() {
            body += &format!("case {index}u: {{\n{}}}\n", calls(program, stages, stored));
        }
        body += "default: {}\n}\n";
    }
    function(stored, "birth", &(body + &calls(program, &program.birth, stored)))
}

/// `stored_step` or `derived_step`.
pub(super) fn step(program: &Program, stored: bool) -> String {
    function(stored, "step", &calls(program, &program.step, stored))
}

fn function(stored: bool, name: &str, body: &str) -> String {
    let kind = if stored { "stored" } else { "derived" };
    format!("fn {kind}_{name}(p: ptr<function, Particle>, m: Moment) {{\n{body}}}\n")
}

fn calls(program: &Program, stages: &[Stage], stored: bool) -> String {
    let wanted = stages.iter().filter(|stage| program.layout.stores(stage.writes()) == stored);
    wanted.map(|stage| call(stage) + ";\n").collect()
}

fn call(stage: &Stage) -> String {
    match *stage {
        Stage::Place { at, solid, draw } => format!("place(p, {at}u, {})", point(solid, at, draw)),
        Stage::Aim { at, away, spread, angle, draw } => {
            let turn = format!("{}, random(m.key, {}u)", tilt(spread, angle, draw), draw + 1);
            if away {
                format!("aim_away(p, {}, {turn})", vec3(at))
            } else {
                format!("aim(p, {}, {}, {turn})", vec3(at), vec3(at + 1))
            }
        }
        Stage::Launch { speed, life } => format!("launch(p, {}, {})", number(speed), number(life)),
        Stage::Force { at, strength } => format!("force(p, m, {}, {})", vec3(at), number(strength)),
        Stage::Average { at } => format!("average(p, {})", vec3(at)),
        Stage::Jet { acceleration, from_rest } => {
            format!("jet(p, m, {}, {from_rest})", number(acceleration))
        }
        Stage::Jitter { at, keep_speed, draw } => {
            format!("jitter(p, m, {}, {keep_speed}, {draw}u)", vec4(at))
        }
        Stage::Deflect { at } => format!("deflect(p, m, {}, {}.x)", vec4(at), vec4(at + 1)),
        Stage::BirthColour { at, draw } => {
            format!("birth_colour(p, m, {}, {}, {draw}u)", vec4(at), vec4(at + 1))
        }
        Stage::PlainColour { at } => format!("plain_colour(p, {})", vec4(at)),
        Stage::Tint { keys, multiply } => format!("tint(p, {}, {multiply})", gradient(keys)),
        Stage::Fade { at } => {
            format!("fade(p, m, {}, {}, {}.x)", vec4(at), vec4(at + 1), vec4(at + 2))
        }
        Stage::BirthSize { size } => format!("birth_size(p, {})", pair(size)),
        Stage::Resize { factor } => format!("resize(p, {})", number(factor)),
        Stage::Scale { rate, strength, to_zero } => {
            format!("scale(p, m, {}, {}, {to_zero})", pair(rate), number(strength))
        }
        Stage::BirthSpin { angle, speed } => {
            format!("birth_spin(p, {}, {})", number(angle), spin_speed(speed))
        }
        Stage::Spin { speed } => format!("spin(p, m, {})", spin_speed(speed)),
        Stage::BirthCell { at, draw } => format!("birth_cell(p, m, {}, {draw}u)", vec4(at)),
        Stage::Flipbook { at, random_start, draw } => {
            format!("flipbook(p, m, {}, {random_start}, {draw}u)", vec4(at))
        }
    }
}

fn point(solid: Solid, at: u32, draw: u32) -> String {
    let inner = vec3(at + 4);
    match solid {
        Solid::Point => "vec3f(0.0)".into(),
        Solid::Box => format!("box_point(m.key, {draw}u)"),
        Solid::Cylinder => format!("cylinder_point(m.key, {draw}u)"),
        Solid::Ellipsoid => format!("ellipsoid_point(m.key, {draw}u)"),
        Solid::Ring => format!("ring_point(m.key, {draw}u, {inner})"),
        Solid::HollowEllipsoid => format!("hollow_ellipsoid_point(m.key, {draw}u, {inner})"),
    }
}

fn tilt(spread: Spread, angle: Number, draw: u32) -> String {
    let angle = number(angle);
    match spread {
        Spread::Rim => format!("rim_tilt({angle})"),
        Spread::Angle => format!("angle_tilt({angle}, m.key, {draw}u)"),
        Spread::Cap => format!("cap_tilt({angle}, m.key, {draw}u)"),
    }
}

fn vec4(at: u32) -> String {
    format!("constant({at}u)")
}

fn vec3(at: u32) -> String {
    vec4(at) + ".xyz"
}

fn input(on_system_clock: bool) -> &'static str {
    if on_system_clock { "m.time" } else { "m.life" }
}

fn number(Number { form, at, count, on_system_clock, draw }: Number) -> String {
    let x = input(on_system_clock != 0);
    match form {
        Form::Absent => "0.0".into(),
        Form::Fixed => format!("fixed_value({at}u)"),
        Form::Random => format!("random_value({at}u, m.key, {draw}u)"),
        Form::Linear => format!("linear_value({at}u, {count}u, {x})"),
        Form::Spline => format!("spline_value({at}u, {count}u, {x})"),
        Form::Sine => format!("sine_value({at}u, {x})"),
        Form::Square => format!("square_value({at}u, {x})"),
    }
}

fn pair(pair: Pair) -> String {
    match pair {
        Pair::Both(both) => format!("vec2f({})", number(both)),
        Pair::Each(width, height) => format!("vec2f({}, {})", number(width), number(height)),
    }
}

fn gradient(Keys { at, count, on_system_clock }: Keys) -> String {
    format!("gradient({at}u, {count}u, {})", input(on_system_clock))
}

fn spin_speed(speed: Option<Number>) -> String {
    speed.map_or("(*p).spin_speed".into(), number)
}
