//! Calls the user's own functions.
//! Twin: `shaders/ops/affectors/custom.wgsl`.
//!
//! motes passes the fields of the user's `Particle` as rows of four numbers. Adapters, which are compiled with the user's
//! code, turn those into the struct and back.

use std::sync::{Arc, OnceLock};

use super::set::Writable;
use crate::abi::Attributes;
use crate::effect::{Code, Custom, CustomParticle, CustomStep, Twin};
use crate::on_demand::{CodePart, OnDemand};
use crate::ops::code::names_field;
use crate::ops::inputs::{Input, padded, swizzle};
use crate::ops::prelude::*;
use crate::ops::{Argument, CompileError, Contract, Op, Read, Scalar, located};
use crate::wgsl::{Interpreter, WgslValue};

const STEP_HOOK: &str = "affect";
const BIRTH_HOOK: &str = "on_birth";
/// The fields of the contract's own `Particle`, with the inputs that they start as.
const FIELDS: [(&str, &str); 5] = [
    ("position", "position"),
    ("velocity", "velocity"),
    ("colour", "colour"),
    ("size", "size"),
    ("spin", "spin_radians"),
];

/// A field of the user's `Particle`.
#[derive(Debug)]
struct Member {
    name: String,
    input: Input,
    writable: Option<Writable>,
}

/// A custom affector, ready for a shader and for the reference stepper.
#[derive(Debug)]
pub(crate) struct LinkedAffector {
    /// The affector's index in its template.
    index: usize,
    /// The user's code, with `custom{index}_` before each of its names.
    pub wgsl: String,
    hooks: Vec<&'static str>,
    /// There is one row for each, and a last row for `alive`.
    members: Vec<Member>,
    kills: bool,
    code: Code,
    /// A twin, with the name and the input of each of the template's attributes.
    twin: Option<(Twin, Vec<(String, Input)>)>,
    interpreter: Interpreter,
    /// The first error in interpreting the code. The affector does nothing on the CPU from then on.
    pub error: OnceLock<String>,
}

/// Whether an affector's code can make its particle die.
pub(crate) fn kills(custom: &Custom) -> bool {
    names_field(&custom.code, "alive")
}

impl LinkedAffector {
    fn new(ops: &Builder, custom: &Custom) -> Result<Self, CompileError> {
        let (code, index, kills) = (&custom.code, ops.affector, kills(custom));
        let given = FIELDS
            .iter()
            .filter_map(|(name, input)| Some(((*name).to_owned(), Input::built_in(input)?)));
        let is_further = |(name, _): &(String, Input)| {
            FIELDS.iter().all(|field| field.0 != name) && names_field(code, name)
        };
        let members = given.chain(ops.scope.particle_inputs().filter(is_further));
        let members: Vec<_> = members
            .map(|(name, input)| Member { writable: Writable::find(&name, ops), name, input })
            .collect();
        let further = members[FIELDS.len()..]
            .iter()
            .map(|member| format!("{}: {},\n", member.name, member.input.wgsl_type()));
        let fields: String = further.chain(kills.then(|| "alive: bool,\n".into())).collect();

        let hooks_of = |module: &naga::Module| {
            let is_defined = |hook: &str| {
                module.functions.iter().any(|(_, function)| function.name.as_deref() == Some(hook))
            };
            match [BIRTH_HOOK, STEP_HOOK].map(is_defined) {
                [true, true] => vec![BIRTH_HOOK, STEP_HOOK],
                [true, false] => vec![BIRTH_HOOK],
                [false, _] => vec![STEP_HOOK],
            }
        };
        let adapters = |module: &naga::Module| {
            hooks_of(module).into_iter().map(|hook| adapter(hook, &members, kills)).collect()
        };
        let (module, info) = Contract::AFFECTOR.parse(code, &fields, adapters)?;
        let attributes = || {
            ops.scope
                .attributes
                .0
                .iter()
                .map(|attribute| (attribute.name.clone(), attribute.input))
                .collect()
        };
        Ok(Self {
            index,
            wgsl: Contract::AFFECTOR.link(module.clone(), &info, &format!("custom{index}_"))?,
            hooks: hooks_of(&module),
            members,
            kills,
            code: code.clone(),
            twin: custom.twin.clone().map(|twin| (twin, attributes())),
            interpreter: Interpreter::new(module),
            error: OnceLock::new(),
        })
    }

    /// Returns the WGSL functions that the affector's ops call.
    pub fn wrappers(&self) -> String {
        let (index, numbers) =
            (self.index, Vec::from_iter((0..limits::CUSTOM_NUMBERS).map(|nth| format!("n{nth}"))));
        let parameters: String = numbers.iter().map(|name| format!(", {name}: f32")).collect();
        let rows: String = self
            .members
            .iter()
            .map(|member| padded(&member.input.wgsl(0), member.input.size()) + ", ")
            .collect();
        let assign = |(nth, member): (usize, &Member)| {
            let (function, last) = member.writable?.function();
            Some(format!(
                "{function}(p, cx, rows[{nth}], false{});\n",
                last.iter().map(|number| format!(", {number}u")).collect::<String>()
            ))
        };
        let kill = self.kills.then(|| format!("expire_unless(p, rows[{}]);\n", self.members.len()));
        let (writes, numbers): (String, _) = (
            self.members.iter().enumerate().filter_map(assign).chain(kill).collect(),
            numbers.join(", "),
        );
        let wrapper = |hook: &&str| {
            format!(
                "fn call_{hook}{index}(p: ptr<function, Particle>, cx: EvalContext, draw: u32{parameters}) {{\n\
                 var rows = array({rows}vec4f(1.0));\n\
                 custom{index}_motes_{hook}(&rows, custom_step(cx, array({numbers}), draw));\n{writes}}}\n"
            )
        };
        self.hooks.iter().map(wrapper).collect()
    }

    fn call(&self, hook: &str, p: &mut Particle, cx: &Context, step: &CustomStep) {
        let mut rows: Vec<_> = self
            .members
            .iter()
            .map(|member| member.input.read_row(p, cx, 0))
            .chain([Vec4::ONE])
            .collect();
        match &self.twin {
            Some((twin, attributes)) if hook == STEP_HOOK => {
                self.call_twin(twin, attributes, &mut rows, (p, cx), step)
            }
            _ if self.error.get().is_some() => return,
            _ => self.interpret(hook, &mut rows, step),
        }
        for (member, row) in self.members.iter().zip(&rows) {
            member.writable.iter().for_each(|writable| writable.assign(p, cx, *row, false));
        }
        p.flags |= flags::EXPIRING * u32::from(self.kills && rows[self.members.len()].x == 0.0);
    }

    fn call_twin(
        &self,
        twin: &Twin,
        attributes: &[(String, Input)],
        rows: &mut [Vec4],
        (p, cx): (&Particle, &Context),
        step: &CustomStep,
    ) {
        let [position, velocity, size] = [0, 1, 3].map(|nth| rows[nth].truncate());
        let mut seen = CustomParticle {
            position,
            velocity,
            colour: rows[2],
            size,
            spin: rows[4].x,
            alive: true,
            attributes: Default::default(),
        };
        for (value, (_, input)) in seen.attributes.iter_mut().zip(attributes) {
            let size = input.size() as usize;
            value.as_mut()[..size].copy_from_slice(&input.read_row(p, cx, 0).as_ref()[..size]);
        }
        twin.0(&mut seen, step);
        let [position, velocity, size] =
            [seen.position, seen.velocity, seen.size].map(|vector| vector.extend(0.0));
        rows[..FIELDS.len()].copy_from_slice(&[
            position,
            velocity,
            seen.colour,
            size,
            Vec4::splat(seen.spin),
        ]);
        for (member, row) in self.members.iter().zip(&mut *rows) {
            *row = attributes
                .iter()
                .position(|(name, _)| *name == member.name)
                .map_or(*row, |nth| seen.attributes[nth]);
        }
        rows[self.members.len()].x = seen.alive.into();
    }

    fn interpret(&self, hook: &str, rows: &mut [Vec4], step: &CustomStep) {
        // The members are in the order of shaders/contracts/affector.wgsl.
        let CustomStep { dt, time, age, life, origin, random, traits, numbers } = *step;
        let vectors = [
            origin.into(),
            random.into(),
            traits.into(),
            WgslValue::composite(numbers.map(Into::into)),
        ];
        let step =
            WgslValue::composite([dt, time, age, life].map(Into::into).into_iter().chain(vectors));
        let variable = WgslValue::composite(rows.iter().map(|row| (*row).into()));
        match self.interpreter.call(&format!("motes_{hook}"), variable, &[step]) {
            Ok(changed) => rows
                .iter_mut()
                .zip(changed.parts())
                .for_each(|(row, part)| *row = part.lanes().to_vec4()),
            Err(error) => _ = self.error.set(located(&self.code, error.span, error.message)),
        }
    }
}

/// Writes the function that calls one of the user's hooks on rows.
fn adapter(hook: &str, members: &[Member], kills: bool) -> String {
    let (mut reads, mut writes, count) = (String::new(), String::new(), members.len());
    for (nth, Member { name, input, .. }) in members.iter().enumerate() {
        reads += &format!("rows[{nth}].{}, ", swizzle(0, input.size()));
        writes += &format!("rows[{nth}] = {};\n", padded(&format!("p.{name}"), input.size()));
    }
    if kills {
        reads += "true";
        writes += &format!("rows[{count}] = vec4f(f32(p.alive));\n");
    }
    format!(
        "fn motes_{hook}(rows: ptr<function, array<vec4f, {}>>, step: Step) {{\nvar p = Particle({reads});\n{hook}(&p, step);\n{writes}}}\n",
        count + 1
    )
}

pub(crate) const LOWER_CUSTOM: OnDemand<fn(&mut Builder, &Custom) -> Lowered> =
    OnDemand::new(CodePart::Wgsl, "custom affector", lower_hooks);

pub(super) fn lower(ops: &mut Builder, custom: &Custom) -> Lowered {
    LOWER_CUSTOM.get()?(ops, custom)
}

fn lower_hooks(ops: &mut Builder, custom: &Custom) -> Lowered {
    at_most("the count of its `numbers`", custom.numbers.len(), limits::CUSTOM_NUMBERS)?;
    if ops.needs.customs.iter().all(|linked| linked.index != ops.affector) {
        let linked = LinkedAffector::new(ops, custom)?;
        ops.needs.customs.push(linked.into());
    }
    let number = |nth: usize| {
        custom.numbers.get(nth).map_or(Scalar::default(), |value| ops.scalar(value).per_particle())
    };
    let numbers: [Scalar; limits::CUSTOM_NUMBERS] = std::array::from_fn(number);
    let draw = ops.draws(4);
    let Some(linked) =
        ops.needs.customs.iter().find(|linked| linked.index == ops.affector).cloned()
    else {
        return Ok(());
    };
    let reads = linked.members.iter().map(|member| member.input.reads()).collect::<Attributes>()
        | FLAGS.only_if(linked.kills);
    for &hook in &linked.hooks {
        let mut arguments: Vec<Arc<dyn Argument>> = vec![Arc::new(draw)];
        arguments.extend(numbers.iter().map(|number| Arc::new(number.clone()) as _));
        let (called, numbers, at_birth) = (linked.clone(), numbers.clone(), hook == BIRTH_HOOK);
        let op = Op::new(format!("call_{hook}{}", linked.index), arguments, move |p, cx| {
            let step = custom_step(cx, numbers.each_ref().map(|number| number.read(p, cx)), draw);
            called.call(hook, p, cx, &step);
        });
        let writes = linked
            .members
            .iter()
            .flat_map(|member| member.writable)
            .map(|writable| writable.writes(at_birth));
        let op = op
            .reads(reads)
            .writes(writes.collect::<Attributes>() | FLAGS.only_if(linked.kills))
            .chaotic(true);
        if at_birth { ops.at_birth(op) } else { ops.each_step(op)? }
    }
    Ok(())
}

fn custom_step(cx: &Context, numbers: [f32; limits::CUSTOM_NUMBERS], draw: u32) -> CustomStep {
    let globals = cx.globals;
    let [random, traits] = [cx.step_key, cx.particle_key].map(|key| random4(key, draw));
    let origin = if globals.birth.is_some() {
        Vec3::ZERO
    } else {
        globals.in_effect_space(globals.instance_point(Vec3::ZERO))
    };
    CustomStep {
        dt: cx.dt,
        time: cx.time,
        age: cx.age,
        life: cx.life,
        origin,
        random,
        traits,
        numbers,
    }
}
