//! Calls the user's own function.
//! Twin: `shaders/ops/affectors/custom.wgsl`.

use crate::ops::prelude::*;
use std::sync::Arc;

use crate::effect::{Custom, CustomParticle, CustomStep, Twin};
use crate::ops::arguments::Read;
use crate::ops::{Argument, Contract, Op, Scalar};

/// A custom affector as it joins a shader.
#[derive(Debug)]
pub(crate) struct LinkedAffector {
    /// The affector's index in its template.
    pub index: usize,
    /// The user's code, with `custom{index}_` before each of its names.
    pub wgsl: String,
    pub twin: Option<Twin>,
}

impl LinkedAffector {
    /// Returns the WGSL function that the affector's op calls.
    pub fn wrapper(&self) -> String {
        let (index, numbers) =
            (self.index, (0..limits::CUSTOM_NUMBERS).map(|nth| format!("n{nth}")));
        let parameters: String = numbers.clone().map(|name| format!(", {name}: f32")).collect();
        format!(
            "fn call_custom{index}(p: ptr<function, Particle>, cx: EvalContext, draw: u32{parameters}) {{\n\
             var seen = custom_particle(p);\n\
             custom{index}_affect(&seen, custom_step(cx, array({}), draw));\n\
             take_custom_particle(p, seen);\n}}\n",
            numbers.collect::<Vec<_>>().join(", ")
        )
    }
}

pub(super) fn lower(ops: &mut Builder, custom: &Custom) -> Lowered {
    at_most("the count of its `numbers`", custom.numbers.len(), limits::CUSTOM_NUMBERS)?;
    let (index, twin) = (ops.affector, custom.twin.clone());
    if ops.needs.customs.iter().all(|linked| linked.index != index) {
        let wgsl = Contract::AFFECTOR.link(&custom.code, &format!("custom{index}_"))?;
        ops.needs.customs.push(LinkedAffector { index, wgsl, twin: twin.clone() });
    }
    let number = |nth: usize| {
        custom.numbers.get(nth).map_or(Scalar::default(), |value| ops.scalar(value).per_particle())
    };
    let numbers: [Scalar; limits::CUSTOM_NUMBERS] = std::array::from_fn(number);
    let draw = ops.draws(4);
    let mut arguments: Vec<Arc<dyn Argument>> = vec![Arc::new(draw)];
    arguments.extend(numbers.iter().map(|number| Arc::new(number.clone()) as _));
    let op = Op::new(format!("call_custom{index}"), arguments, move |p, cx| {
        // The reference stepper refuses an effect whose custom affector has no twin.
        twin.iter().for_each(|twin| {
            call_custom(p, cx, twin, draw, numbers.each_ref().map(|number| number.read(cx)))
        });
    });
    let appearance = COLOUR | SIZE | SPIN;
    ops.each_step(
        op.reads(appearance).writes(appearance | POSITION | VELOCITY | DRIFT).chaotic(true),
    )
}

fn call_custom(
    p: &mut Particle,
    cx: &Context,
    twin: &Twin,
    draw: u32,
    numbers: [f32; limits::CUSTOM_NUMBERS],
) {
    let (Particle { colour, size, spin, .. }, globals) = (*p, cx.globals);
    let (position, velocity) =
        (globals.in_effect_space(p.position), globals.in_effect_axes(p.velocity));
    let [random, traits] = [cx.step_key, cx.particle_key].map(|key| random4(key, draw));
    let origin = globals.in_effect_space(globals.instance_point(Vec3::ZERO));
    let mut changed = CustomParticle { position, velocity, colour, size, spin };
    twin.0(
        &mut changed,
        &CustomStep {
            dt: cx.dt,
            time: cx.time,
            age: cx.age,
            life: cx.life,
            origin,
            random,
            traits,
            numbers,
        },
    );
    let shift = globals.effect_vector(changed.position - position);
    p.drift += shift * globals.frame.rate;
    p.position += shift;
    p.velocity = globals.effect_vector(changed.velocity);
    (p.colour, p.size, p.spin) = (changed.colour, changed.size, changed.spin);
}
