//! Writes stages as lists of WGSL calls. Its counterpart, `src/reference/stages.rs`, runs them.

use crate::abi::{CurveKind, ScalarDesc};
use crate::compile::{
    Axis, Base, Call, CompiledField, CompiledTemplate, CompiledTrail, Keys, Pair, Solid, Stage,
    Triple,
};
use crate::effect::{Clock, Spread};

/// `stored_birth` or `derived_birth`: the emitters' stages, and then the affectors' birth stages.
pub(super) fn birth(template: &CompiledTemplate, stored: bool) -> String {
    let mut body = String::new();
    if let [only] = &template.emitters[..] {
        body += &calls(template, only, stored);
    } else {
        body += "switch (*p).emitter {\n";
        for (index, stages) in template.emitters.iter().enumerate() {
            body += &format!("case {index}u: {{\n{}}}\n", calls(template, stages, stored));
        }
        body += "default: {}\n}\n";
    }
    function(stored, "birth", &(body + &calls(template, &template.birth, stored)))
}

/// `stored_step` or `derived_step`.
pub(super) fn step(template: &CompiledTemplate, stored: bool) -> String {
    function(stored, "step", &calls(template, &template.step, stored))
}

/// `late_step`.
pub(super) fn late(template: &CompiledTemplate) -> String {
    let body: String = template.late.iter().map(super::gates::gated).collect();
    format!("fn late_step(p: ptr<function, Particle>, m: Moment, post: Post) {{\n{body}}}\n")
}

/// `own_fields`.
pub(super) fn fields(template: &CompiledTemplate) -> String {
    let mut body = String::new();
    for (emitters, felt) in &template.fields {
        let named = match emitters.count_ones() as usize == template.emitters.len() {
            true => "true".into(),
            false => format!("is_set({}, (*p).emitter)", mask(*emitters)),
        };
        let moment = felt
            .timeline
            .map_or("step".into(), |at| format!("on_timeline(step, {}, seconds)", vec4(at)));
        body += &format!(
            "if {named} {{\nlet m = {moment};\nfeel(&body, step, pose, {});\n}}\n",
            field(felt)
        );
    }
    if !body.is_empty() {
        body = format!(
            "let pose = pose_within(frame, this_round.index, frame.length - step.dt);\n\
             let seconds = seconds_after(frame, this_round.index + 1u);\n\
             var body = body_of(*p, pose);\n{body}settle(p, step, pose, body);\n"
        );
    }
    format!(
        "fn own_fields(p: ptr<function, Particle>, step: Moment, frame: InstanceFrame) {{\n{body}}}\n"
    )
}

fn field(felt: &CompiledField) -> String {
    let unsigned = |number: u32| format!("{number}u");
    let members = [
        felt.angles.map_or("vec4f()".into(), |angles| format!("euler({})", triple(angles))),
        triple(felt.position),
        number(felt.strength),
        felt.sums.map_or(triple(felt.vector), |sums| {
            let sum = |axis: usize| {
                sums[axis]
                    .map_or(format!("no_fma({} * seconds)", number(felt.vector[axis])), |at| {
                        format!("integral({at}u, seconds)")
                    })
            };
            format!("vec3f({})", [0, 1, 2].map(sum).join(", "))
        }),
        unsigned(felt.law as u32),
        triple(felt.numbers),
        unsigned(felt.carries.into()),
        triple(felt.extent),
        unsigned(felt.bound as u32),
        format!("vec3u({})", felt.points.to_array().map(unsigned).join(", ")),
        unsigned(felt.first_vector),
        number(felt.falloff),
        unsigned(felt.anchor as u32),
        unsigned(felt.angles.is_some().into()),
        "0u".into(),
        unsigned(felt.draw),
        "0u, vec2u()".into(),
    ];
    format!("FieldState({})", members.join(", "))
}

/// `trail_width` and `trail_colour`.
pub(super) fn strip(strip: &CompiledTrail) -> String {
    format!(
        "fn trail_width(m: Moment) -> f32 {{ return {}; }}\n\
         fn trail_colour(m: Moment) -> vec4f {{ return {}; }}\n",
        number(strip.width),
        gradient(strip.colour)
    )
}

fn function(stored: bool, name: &str, body: &str) -> String {
    let kind = if stored { "stored" } else { "derived" };
    format!("fn {kind}_{name}(p: ptr<function, Particle>, m: Moment, post: Post) {{\n{body}}}\n")
}

fn calls(template: &CompiledTemplate, calls: &[Call], stored: bool) -> String {
    let wanted = calls.iter().filter(|own| template.layout.stores(own.stage.writes()) == stored);
    // A derived size stops short of zero only if the host has lengthened its life, and then hardly does.
    let adapted = wanted.map(|&call| match call.stage {
        Stage::Grow { rate, strength, .. } if !stored => {
            Call { stage: Stage::Grow { rate, strength, to_zero: true }, ..call }
        }
        _ => call,
    });
    adapted.map(|call| super::gates::gated(&call)).collect()
}

pub(super) fn mask(bits: u64) -> String {
    format!("vec2u({}u, {}u)", bits as u32, bits >> 32)
}

pub(super) fn call(stage: &Stage) -> String {
    match *stage {
        Stage::Place { centre, at, solid, size, volume, draw } => {
            let shape = super::source::in_words(&format!("{solid:?}")).to_lowercase();
            let rest = match solid {
                Solid::Walk => format!("(*p).serial, {}, (*p).run", vec4(at + 3)),
                Solid::Line | Solid::Dial | Solid::Points | Solid::Mesh => {
                    format!("(*p).serial, {}", vec4(at + 3))
                }
                _ => volume.to_string(),
            };
            let site = format!("{shape}_site(m.key, {draw}u, {}, {rest})", triple(size));
            format!("place(p, {}, {at}u, {site})", triple(centre))
        }
        Stage::Aim { axis, spread, angle, draw } => {
            aim(axis, &format!("{}, random(m.key, {}u)", tilt(spread, angle, draw), draw + 1))
        }
        Stage::Launch { speed, life } => format!("launch(p, {}, {})", number(speed), number(life)),
        Stage::Swivel { centre, angles } => {
            format!("swivel(p, {}, {})", triple(centre), triple(angles))
        }
        Stage::Inherit { share } => format!("inherit(p, {})", number(share)),
        Stage::Weigh { mass } => format!("weigh(p, {})", number(mass)),
        Stage::Thrust { acceleration, stop_at_flip } => {
            format!("thrust(p, m, {}, {stop_at_flip})", number(acceleration))
        }
        Stage::LimitSpeed { at } => format!("limit_speed(p, {}.x)", vec4(at)),
        Stage::Gravitate { at, gravity } => {
            format!(
                "gravitate(p, m, site_of(post.pose, {}), {} * post.mass)",
                vec3(at),
                number(gravity)
            )
        }
        Stage::Vortex { at, speed } => {
            format!("vortex(p, m, post.pose, {at}u, no_fma({} * post.nearness))", number(speed))
        }
        Stage::FollowPath { at, count } => format!("follow_path(p, m, {at}u, {count}u)"),
        Stage::Kick { at, moves, draw } => {
            format!("kick(p, m, post.pose, {}, {moves}, {draw}u)", vec4(at))
        }
        Stage::KeepUp { at, turns } => format!("keep_up(p, m, post.pose, {}, {turns})", vec3(at)),
        Stage::Rebound { at, sized, response, draw } => {
            let response = response as u32;
            format!("rebound(p, m, collider_at(post.pose, {at}u), {sized}, {response}u, {draw}u)")
        }
        Stage::Accelerate { at, strength } => {
            format!("accelerate(p, m, {}, {})", vec3(at), number(strength))
        }
        Stage::Average { at } => format!("average(p, {})", vec3(at)),
        Stage::Jet { acceleration, from_rest } => {
            format!("jet(p, m, {}, {from_rest})", number(acceleration))
        }
        Stage::Jitter { at, keep_speed, draw } => {
            format!("jitter(p, m, {}, {keep_speed}, {draw}u)", vec4(at))
        }
        Stage::Steer { at, speed, random_sign, draw } => {
            format!("steer(p, m, {}, {}, {random_sign}, {draw}u)", vec3(at), number(speed))
        }
        Stage::Deflect { at } => format!("deflect(p, m, {}, {}.x)", vec4(at), vec4(at + 1)),
        Stage::BirthColour { at, draw } => {
            format!("birth_colour(p, m, {}, {}, {draw}u)", vec4(at), vec4(at + 1))
        }
        Stage::PlainColour { at } => format!("plain_colour(p, {})", vec4(at)),
        Stage::GradientColour { keys } => format!("plain_colour(p, {})", gradient(keys)),
        Stage::Tint { keys, base } => {
            let base = match base {
                Base::White => "vec4f(1.0)",
                Base::BirthColour => "(*p).birth_colour",
                Base::Colour => "(*p).colour",
            };
            format!("tint(p, {}, {base})", gradient(keys))
        }
        Stage::Fade { at } => {
            format!("fade(p, m, {}, {}, {}.x)", vec4(at), vec4(at + 1), vec4(at + 2))
        }
        Stage::BirthSize { size } => format!("birth_size(p, {})", pair(size)),
        Stage::Resize { factor } => format!("resize(p, {})", number(factor)),
        Stage::Grow { rate, strength, to_zero } => {
            format!("grow(p, m, {}, {}, {to_zero})", pair(rate), number(strength))
        }
        Stage::SizeFactor { factor, first } => format!("size_factor(p, {}, {first})", pair(factor)),
        Stage::SpinOffset { angle, first } => format!("spin_offset(p, {}, {first})", number(angle)),
        Stage::BirthSpin { angle, speed } => {
            let angle = angle.map_or("(*p).spin".into(), number);
            format!("birth_spin(p, {angle}, {})", spin_speed(speed))
        }
        Stage::Spin { speed } => format!("spin(p, m, {})", spin_speed(speed)),
        Stage::BirthCell { at, draw } => format!("birth_cell(p, m, {}, {draw}u)", vec4(at)),
        Stage::Flipbook { at, random_start, draw } => {
            format!("flipbook(p, m, {}, {random_start}, {draw}u)", vec4(at))
        }
        Stage::ShowFrame { frame } => format!("show_frame(p, {})", number(frame)),
        Stage::Footing { centre, at } => format!("footing(p, {}, {})", triple(centre), vec3(at)),
        Stage::TurnBy { angles } => format!("turn_by(p, {})", triple(angles)),
        Stage::TurnBetween { at, draw } => {
            format!("turn_between(p, m, {}, {}, {draw}u)", vec4(at), vec4(at + 1))
        }
        Stage::TurnAnyWay { draw } => format!("turn_any_way(p, m, {draw}u)"),
        Stage::BirthTumble { axis, speed, draw } => {
            let axis = axis.map_or(format!("random3(m.key, {draw}u)"), vec3);
            format!("birth_tumble(p, {axis}, {})", number(speed))
        }
        Stage::Tumble { speed } => {
            format!("tumble(p, m, {})", speed.map_or("(*p).tumble.w".into(), number))
        }
        Stage::Sway { at, swing } => format!("sway(p, m, post, {}, {swing}u)", vec3(at)),
        Stage::Turbulence { at } => format!("turbulence(p, m, post, {at}u)"),
        Stage::Crackle { at, draw } => format!("crackle(p, m, post.pose, {at}u, {draw}u)"),
        Stage::KeepUpWithParent { copies } => format!("keep_up_with_parent(p, m, {copies})"),
        Stage::GatherAll { at } => format!("gather_all(p, m, post, {}.x)", vec4(at)),
        Stage::Flock { at } => format!("flock(p, m, post, {})", vec4(at)),
        Stage::Bump { at, impact, spared } => {
            format!("bump(p, post, {}, {}u, {})", vec4(at), impact as u32, mask(spared))
        }
        Stage::Chain { .. } | Stage::Align { .. } => String::new(),
        Stage::Wrap { at } => format!("wrap(p, {at}u)"),
        Stage::Shelter { at } => format!("shelter(p, {at}u)"),
        Stage::Custom { index, numbers, draw } => format!(
            "var seen = custom_particle(*p); custom{index}_affect(&seen, custom_step(m, post.pose, array<f32, 8>({}), {draw}u)); take_back(p, post.pose, seen)",
            numbers.map(number).join(", ")
        ),
        Stage::Flag { bits } => format!("flag(p, {bits}u)"),
        Stage::ScaleLife { at } => format!("scale_life(p, {}.x)", vec4(at)),
        Stage::ScaleSpeed { at } => format!("scale_speed(p, {}.x)", vec4(at)),
        Stage::Recede { at, first } => format!("recede(p, post.pose, {}, {first})", vec3(at)),
        Stage::Animate { at, cycle, random_start, draw, ticks } => {
            let tick = if ticks {
                format!("tick(p, m, post.pose, {}); ", vec4(at))
            } else {
                String::new()
            };
            format!("{tick}animate(p, {}, {}u, {random_start}, {draw}u)", vec4(at), cycle as u32)
        }
    }
}

/// `turn` is the tilt and the azimuth.
fn aim(axis: Axis, turn: &str) -> String {
    let axis = match axis {
        Axis::Along { at } => return format!("aim(p, {}, {}, {turn})", vec3(at), vec3(at + 1)),
        Axis::Scatter { angle, draw } => format!("scattered({}, m.key, {draw}u)", number(angle)),
        Axis::Normal => "(*p).velocity".into(),
        Axis::AwayFrom { at } => format!("away_from(*p, {})", vec3(at)),
    };
    format!("aim_about(p, {axis}, {turn})")
}

fn tilt(spread: Spread, angle: ScalarDesc, draw: u32) -> String {
    let angle = number(angle);
    match spread {
        Spread::Rim => format!("rim_tilt({angle})"),
        Spread::Angle => format!("angle_tilt({angle}, m.key, {draw}u)"),
        Spread::Cap => format!("cap_tilt({angle}, m.key, {draw}u)"),
    }
}

pub(super) fn vec4(at: u32) -> String {
    format!("constant({at}u)")
}

pub(super) fn vec3(at: u32) -> String {
    vec4(at) + ".xyz"
}

fn input(clock: u32) -> &'static str {
    match clock {
        _ if clock == Clock::Life as u32 => "m.life",
        _ if clock == Clock::Age as u32 => "m.age",
        _ if clock == Clock::System as u32 => "m.time",
        _ => "lot(m)",
    }
}

fn number(number: ScalarDesc) -> String {
    match number.dial {
        0 => undialled(number),
        dial => format!("no_fma({} * parameter({dial}u))", undialled(number)),
    }
}

fn undialled(ScalarDesc { form, at, count, clock, draw, .. }: ScalarDesc) -> String {
    let (x, key) = (input(clock), if clock == Clock::Random as u32 { "m.own" } else { "m.key" });
    match form {
        CurveKind::Absent => "0.0".into(),
        CurveKind::Fixed => format!("fixed_value({at}u)"),
        CurveKind::Random => format!("random_value({at}u, {key}, {draw}u)"),
        CurveKind::Linear => format!("linear_value({at}u, {count}u, {x})"),
        CurveKind::Spline => format!("spline_value({at}u, {count}u, {x})"),
        CurveKind::Sine => format!("sine_value({at}u, {x})"),
        CurveKind::Square => format!("square_value({at}u, {x})"),
    }
}

fn pair(pair: Pair) -> String {
    match pair {
        Pair::Both(both) => format!("vec3f({})", number(both)),
        Pair::Each(width, height) => format!("vec2f({}, {}).xyx", number(width), number(height)),
        Pair::Solid(sides) => triple(sides),
    }
}

fn triple(triple: Triple) -> String {
    format!("vec3f({})", triple.map(number).join(", "))
}

fn gradient(Keys { at, count, clock }: Keys) -> String {
    format!("gradient({at}u, {count}u, {})", input(clock))
}

fn spin_speed(speed: Option<ScalarDesc>) -> String {
    speed.map_or("(*p).spin_speed".into(), number)
}
