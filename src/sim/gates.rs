//! Writes what decides whether stages run: their gates, and triggers' conditions.

use super::calls::{call, mask, vec3, vec4};
use crate::compile::{Call, CompiledTemplate, Condition, Gate, ParticleTest, Post, Stage};

/// The bit that says whether a switched affector is on. `population` is its unit's row.
fn is_on((index, starts_on): (u32, bool), population: &str) -> String {
    format!("is_set(populations[{population}].state.flipped_affectors, {index}u) != {starts_on}")
}

/// Whether a gate lets `*p` through.
fn admits(gate: &Gate) -> String {
    let spared =
        (gate.spared != 0).then(|| format!("!is_set({}, (*p).emitter)", mask(gate.spared)));
    let switched = gate.switch.map(|switch| format!("({})", is_on(switch, "post.population")));
    spared.into_iter().chain(switched).reduce(|a, b| format!("{a} && {b}")).unwrap_or("true".into())
}

pub(super) fn gated(Call { stage, gate }: &Call) -> String {
    let call = call(stage);
    let body = match gate.post {
        Post::Instance if matches!(stage, Stage::Custom { .. }) => call + ";",
        Post::Instance if *gate == Gate::default() => return call + ";\n",
        Post::Instance => call + ";",
        Post::Carriers(emitters) => format!(
            "let base = post;\n\
             for (var nth = 0u; nth < populations[base.population].state.listed; nth++) {{\n\
             let carrier = nth_carrier(base.population, nth);\nlet post = carried_post(base, carrier);\n\
             if is_set({}, carrier.emitter) && carrier.key != (*p).key {{ {call}; }}\n}}",
            mask(emitters)
        ),
        Post::Attached { index, at } => format!(
            "let base = post;\n{{ let post = attached_post(base, *p, {index}u, {}.x);\n\
             if post.nearness >= 0.0 {{ {call}; }} }}",
            vec4(at)
        ),
    };
    format!("if {} {{ {body} }}\n", admits(gate))
}

/// `collide`.
pub(super) fn collide(template: &CompiledTemplate) -> String {
    let (at, gates) = &template.colliders;
    let felt = gates
        .iter()
        .chain(template.scene.iter().map(|(_, gate)| gate))
        .enumerate()
        .map(|(bit, gate)| format!("({} * u32({}))", mask(1 << bit), admits(gate)));
    let body = felt.reduce(|a, b| format!("{a} | {b}")).map_or(String::new(), |felt| {
        format!("sweep(p, m, post.pose, before, {at}u, {}u, {felt});", gates.len())
    });
    format!(
        "fn collide(p: ptr<function, Particle>, m: Moment, post: Post, before: Particle) {{ {body} }}\n"
    )
}

/// `chains` and `alignments`.
pub(super) fn chains(template: &CompiledTemplate) -> String {
    let (mut chains, mut alignments) = (String::new(), String::new());
    for Call { stage, gate } in &template.chain {
        let on = gate.switch.map_or("true".into(), |switch| is_on(switch, "line.population"));
        let on = match gate.post {
            Post::Carriers(emitters) => format!("({on}) && is_carried(line, {})", mask(emitters)),
            _ => on,
        };
        let links = format!("Links({}, {}u)", mask(gate.spared), gate.flagged);
        match *stage {
            Stage::Chain { at } => {
                chains += &format!("if {on} {{ chain(line, {}, {links}); }}\n", vec4(at))
            }
            Stage::Align { resize } => {
                alignments += &format!("if {on} {{ align(line, slot, {resize}, {links}); }}\n")
            }
            _ => {}
        }
    }
    format!(
        "fn chains(line: Line) {{\n{chains}}}\nfn alignments(line: Line, slot: u32) {{\n{alignments}}}\n"
    )
}

fn holds(condition: Condition) -> String {
    match condition {
        Condition::Flags(flags) => format!("has(p, {flags}u)"),
        Condition::Alive => "is_watched(p)".into(),
        Condition::Age { relation, at } => {
            format!("age_holds(p, post, {}u, {}.x)", relation as u32, vec4(at))
        }
        Condition::Position { relations, at } => {
            let [x, y, z] = relations.map(|relation| relation as u32);
            format!("position_holds(p, vec3u({x}u, {y}u, {z}u), {})", vec3(at))
        }
        Condition::Speed { relation, at } => {
            format!("speed_holds(p, {}u, {}.x)", relation as u32, vec4(at))
        }
        Condition::Full => "is_crowded_out(p, post)".into(),
    }
}

/// `watch`, and if there are conditions on particles, `conditions` and `reactions`.
pub(super) fn triggers(template: &CompiledTemplate) -> String {
    let (mut conditions, mut reactions) = (String::new(), String::new());
    for (watch, trigger) in template.triggers.watches.iter().zip(0..) {
        let ParticleTest { condition: Some(condition), spared, at_contact, .. } = *watch else {
            continue;
        };
        let bit = 1u32 << trigger;
        let tests = [
            Some(format!("!is_set({}, p.emitter) && {}", mask(spared), holds(condition))),
            watch.once_each.then(|| format!("(p.fired & {bit}u) == 0u")),
            watch.chance.map(|(at, draw)| format!("is_lucky(p, post, {}.x, {draw}u)", vec4(at))),
        ];
        let tests: Vec<_> = tests.into_iter().flatten().collect();
        conditions += &format!("\n| select(0u, {bit}u, {})", tests.join(" && "));

        let [before, after] =
            [&watch.before, &watch.after].map(|calls| calls.iter().map(gated).collect::<String>());
        let posting =
            watch.posts.then(|| format!("post_event(*p, post, {trigger}u, turn, {at_contact});\n"));
        reactions += &format!(
            "turn = turn_of(*p, post, {trigger}u);\nif turn != NONE {{\n(*p).fired |= {bit}u;\n{before}{}{after}}}\n",
            posting.unwrap_or_default()
        );
    }
    if conditions.is_empty() {
        return "fn watch(p: ptr<function, Particle>, post: Post) {}\n".into();
    }
    let note = |(condition, trigger)| {
        format!("(*own).fired |= u32({}) << {trigger}u;\n", holds(condition))
    };
    let crossings: String = template.triggers.crossings().map(note).collect();
    format!(
        "fn watch(own: ptr<function, Particle>, post: Post) {{\nlet p = *own;\nmark(p, post);\n{crossings}}}\n\
         fn conditions(p: Particle, post: Post) -> u32 {{ return 0u{conditions}; }}\n\
         fn reactions(p: ptr<function, Particle>, m: Moment, post: Post) {{\nvar turn = NONE;\n{reactions}}}\n"
    )
}
