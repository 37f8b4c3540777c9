//! Calls the user's own function.
//! Twin: `shaders/ops/affectors/custom.wgsl`.

use crate::ops::prelude::*;
use std::sync::{Arc, OnceLock};

use crate::effect::{Code, Custom, CustomParticle, CustomStep, Twin};
use crate::ops::arguments::Read;
use crate::ops::{Argument, Contract, Op, Scalar, located};
use crate::wgsl::{Interpreter, WgslValue};

/// A custom affector as it joins a shader.
#[derive(Debug)]
pub(crate) struct LinkedAffector {
    /// The affector's index in its template.
    pub index: usize,
    /// The user's code, with `custom{index}_` before each of its names.
    pub wgsl: String,
    pub on_cpu: Arc<CpuAffector>,
}

/// How the reference stepper runs a custom affector.
#[derive(Debug)]
pub(crate) struct CpuAffector {
    code: Code,
    twin: Option<Twin>,
    /// The GPU engine never needs this, so it is made on first use.
    interpreter: OnceLock<Option<Interpreter>>,
    /// The first error in running the code. The affector does nothing from then on.
    pub error: OnceLock<String>,
}

impl CpuAffector {
    fn affect(&self, p: &mut CustomParticle, step: &CustomStep) {
        if let Some(twin) = &self.twin {
            return twin.0(p, step);
        }
        let parse = || {
            Contract::AFFECTOR.parse(&self.code).ok().map(|(module, _)| Interpreter::new(module))
        };
        let Some(interpreter) =
            self.interpreter.get_or_init(parse).as_ref().filter(|_| self.error.get().is_none())
        else {
            return;
        };
        // The members are in the order of shaders/contracts/affector.wgsl.
        let particle = WgslValue::composite([
            p.position.into(),
            p.velocity.into(),
            p.colour.into(),
            p.size.into(),
            p.spin.into(),
        ]);
        let CustomStep { dt, time, age, life, origin, random, traits, numbers } = *step;
        let vectors = [
            origin.into(),
            random.into(),
            traits.into(),
            WgslValue::composite(numbers.map(Into::into)),
        ];
        let step =
            WgslValue::composite([dt, time, age, life].map(Into::into).into_iter().chain(vectors));
        match interpreter.call("affect", particle, &[step]) {
            Ok(particle) => {
                let [position, velocity, colour, size, spin] =
                    [0, 1, 2, 3, 4].map(|nth| particle.part(&[nth]).lanes().to_vec4());
                let [position, velocity, size] = [position, velocity, size].map(Vec4::truncate);
                *p = CustomParticle { position, velocity, colour, size, spin: spin.x };
            }
            Err(error) => _ = self.error.set(located(&self.code, error.span, error.message)),
        }
    }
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
    let index = ops.affector;
    let linked = ops.needs.customs.iter().find(|linked| linked.index == index);
    let on_cpu = match linked {
        Some(linked) => linked.on_cpu.clone(),
        None => {
            let wgsl = Contract::AFFECTOR.link(&custom.code, &format!("custom{index}_"))?;
            let (code, twin) = (custom.code.clone(), custom.twin.clone());
            let on_cpu = Arc::new(CpuAffector {
                code,
                twin,
                interpreter: OnceLock::new(),
                error: OnceLock::new(),
            });
            ops.needs.customs.push(LinkedAffector { index, wgsl, on_cpu: on_cpu.clone() });
            on_cpu
        }
    };
    let number = |nth: usize| {
        custom.numbers.get(nth).map_or(Scalar::default(), |value| ops.scalar(value).per_particle())
    };
    let numbers: [Scalar; limits::CUSTOM_NUMBERS] = std::array::from_fn(number);
    let draw = ops.draws(4);
    let mut arguments: Vec<Arc<dyn Argument>> = vec![Arc::new(draw)];
    arguments.extend(numbers.iter().map(|number| Arc::new(number.clone()) as _));
    let op = Op::new(format!("call_custom{index}"), arguments, move |p, cx| {
        call_custom(p, cx, &on_cpu, draw, numbers.each_ref().map(|number| number.read(cx)));
    });
    let appearance = COLOUR | SIZE | SPIN;
    ops.each_step(
        op.reads(appearance).writes(appearance | POSITION | VELOCITY | DRIFT).chaotic(true),
    )
}

fn call_custom(
    p: &mut Particle,
    cx: &Context,
    affector: &CpuAffector,
    draw: u32,
    numbers: [f32; limits::CUSTOM_NUMBERS],
) {
    let (Particle { colour, size, spin, .. }, globals) = (*p, cx.globals);
    let (position, velocity) =
        (globals.in_effect_space(p.position), globals.in_effect_axes(p.velocity));
    let [random, traits] = [cx.step_key, cx.particle_key].map(|key| random4(key, draw));
    let origin = globals.in_effect_space(globals.instance_point(Vec3::ZERO));
    let mut changed = CustomParticle { position, velocity, colour, size, spin };
    affector.affect(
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
