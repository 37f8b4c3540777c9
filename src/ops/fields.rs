//! What all force fields share: their transforms, their regions, and how their results add up.
//! Twin: `shaders/ops/fields.wgsl`.

use glam::{Quat, UVec2, Vec3, Vec3Swizzles, Vec4, vec3, vec4};

use super::arguments::{Count, Read};
use super::forces::{self, CompiledForce};
use super::integral::Integral;
use super::{
    Argument, CompileError, CompiledExpression, Context, EvalContext, Globals, Inputs, Scalar,
    Scalars, StepValue, Values, builder::add_vectors, check_timeline, parts, volume,
};
use crate::abi::attribute::{DRIFT, POSITION, VELOCITY};
use crate::abi::{Attributes, FieldState, InstanceFrame, Particle, RegionKind};
use crate::effect::{Anchor, Field, Region, Space, Timeline, Value, Vector};
use crate::limits;
use crate::math::{from_euler, rotate};
use crate::wgsl::Constants;

/// A particle as one force sees it, in the field's own space.
pub(super) struct FieldSample<'a> {
    pub position: Vec3,
    pub velocity: Vec3,
    /// The field's strength at the particle.
    pub strength: f32,
    /// The step's seconds times that strength.
    pub dt: f32,
    /// The table that the field's `first_vector` indexes.
    pub grids: &'a [Vec4],
}

/// What fields do to a particle in a step.
#[derive(Clone, Copy, Default)]
pub(super) struct Change {
    /// This is added to the particle's velocity.
    pub push: Vec3,
    /// This is added to the particle's position.
    pub shift: Vec3,
    /// The offset from that position at which the particle is drawn.
    pub shake: Vec3,
}

impl Change {
    pub fn push_by(push: Vec3) -> Self {
        Self { push, ..Self::default() }
    }

    pub fn shift_by(shift: Vec3) -> Self {
        Self { shift, ..Self::default() }
    }

    fn map(self, f: impl Fn(Vec3) -> Vec3) -> Self {
        Self { push: f(self.push), shift: f(self.shift), shake: f(self.shake) }
    }
}

/// A compiled [`Field`]. A [`FieldState`] holds its values at one moment.
#[derive(Clone, Debug)]
pub(crate) struct CompiledField {
    force: CompiledForce,
    vector: Scalars,
    /// If the force integrates its vector: the integral of each axis.
    integrals: Option<[Integral; 3]>,
    numbers: Scalars,
    strength: Scalar,
    position: Scalars,
    /// The field's rotation in radians, or `None` if it has none.
    angles: Option<Scalars>,
    extent: Scalars,
    falloff: Scalar,
    timeline: Option<Timeline>,
    /// The part of the field's state that never changes.
    fixed: FieldState,
}

impl CompiledField {
    /// `ordinal` sets the field's random numbers apart from those of other fields. `timeline` is the effect's.
    pub fn new(
        field: &Field,
        timeline: Option<Timeline>,
        ordinal: usize,
        values: &mut Values,
        grids: &mut Vec<Vec4>,
    ) -> Result<Self, CompileError> {
        check_timeline(field.timeline)?;
        let in_grid = |error: CompileError| error.at("grid").at("force");
        let (force, (region, extent)) =
            (forces::lower(&field.force).map_err(in_grid)?, region_of(field.region.clone()));
        let first_vector = match (&force.grid, &force.volume) {
            (Some(grid), _) => add_vectors(&grid.vectors, grids).map_err(in_grid)?,
            (_, Some(vectors)) => {
                volume::add(vectors, true, values, grids).map_err(|error| error.at("force"))?
            }
            _ => 0,
        };
        values.begin_part(parts::FIRST_FIELD + ordinal);
        let draw = values.draws(3);
        let vector = match force.integrates_vector {
            true => Scalars::Triple(force.vector.values().map(|rate| values.scalar(rate))),
            false => values.vector(&force.vector),
        }
        .per_particle();
        let mut integral = |axis: usize| {
            Integral::of(
                force.vector.values()[axis],
                &vector.components()[axis],
                [field.timeline, timeline],
                values,
            )
        };
        let turned = field.rotation != Vector::default();
        let compiled = Self {
            integrals: if force.integrates_vector {
                Some([integral(0)?, integral(1)?, integral(2)?])
            } else {
                None
            },
            vector,
            numbers: values.vector(&force.numbers).per_particle(),
            strength: values.scalar(&field.strength).per_particle(),
            position: values.vector(&field.position).per_particle(),
            angles: turned.then(|| values.angles(&field.rotation).per_particle()),
            extent: values.vector(&extent).per_particle(),
            falloff: values.scalar(&field.falloff).per_particle(),
            timeline: field.timeline,
            fixed: FieldState {
                rotation: Quat::IDENTITY,
                force: force.number(),
                carries: force.carries.into(),
                region: region as u32,
                points: force.grid.as_ref().map_or([1; 3], |grid| grid.points).into(),
                first_vector,
                anchor: field.anchor.or_owner(Anchor::Instance) as u32,
                turned: turned.into(),
                channels: field.channels,
                draw,
                padding: UVec2::ZERO,
                ..bytemuck::Zeroable::zeroed()
            },
            force,
        };
        values.admit(&compiled);
        values.end_part().map(|()| compiled)
    }

    /// The attributes that the field changes. It also reads those of them that are stored.
    pub fn writes(&self) -> Attributes {
        let sums: Attributes = self.integrals.iter().flatten().map(Integral::writes).collect();
        VELOCITY | sums | self.force.writes | (POSITION | DRIFT).only_if(self.force.carries)
    }

    fn vectors(&self) -> impl Iterator<Item = &Scalars> {
        [&self.vector, &self.numbers, &self.position, &self.extent].into_iter().chain(&self.angles)
    }

    /// The attributes that the field's expressions read.
    pub fn reads(&self) -> Attributes {
        let vectors = self.vectors().flat_map(Scalars::expressions);
        vectors
            .chain(self.strength.expressions())
            .chain(self.falloff.expressions())
            .map(CompiledExpression::reads)
            .collect()
    }

    /// Whether the force depends on the particle's position, so that a rounding error can grow.
    pub fn is_chaotic(&self) -> bool {
        self.fixed.region != RegionKind::None as u32 || !self.force.is_uniform
    }

    /// Returns the field's state `seconds` after its instance started.
    pub fn state(&self, p: &mut Particle, cx: &Context, seconds: f32) -> FieldState {
        let time = self.timeline.map_or(cx.time, |timeline| time_on(timeline, seconds));
        let cx = &Context { eval: EvalContext { time, ..cx.eval }, ..*cx };
        let vector = match &self.integrals {
            Some(integrals) => {
                integrals.each_ref().map(|integral| integral.until(p, cx, seconds)).into()
            }
            None => self.vector.read(p, cx),
        };
        let read = |scalars: &Scalars| scalars.read(p, cx);
        FieldState {
            rotation: self
                .angles
                .as_ref()
                .map_or(Quat::IDENTITY, |angles| from_euler(read(angles))),
            position: read(&self.position),
            strength: self.strength.read(p, cx),
            vector,
            numbers: read(&self.numbers),
            extent: read(&self.extent),
            falloff: self.falloff.read(p, cx),
            ..self.fixed
        }
    }
}

/// Gives the statements that add the field's change to `sum`, where `step` is the particle's context.
impl Argument for CompiledField {
    fn wgsl(&self, constants: &mut Constants) -> String {
        let FieldState { carries, region, anchor, turned, .. } = self.fixed;
        let cx = self.timeline.map_or("step".into(), |timeline| {
            format!("on_timeline(step, {})", timeline_row(timeline).wgsl(constants))
        });
        let integrals = self.integrals.as_ref().map(|integrals| {
            format!("vec3f({})", integrals.each_ref().map(|axis| axis.wgsl(constants)).join(", "))
        });
        let members = [
            (
                "rotation",
                self.angles.as_ref().map_or("vec4f()".into(), |angles| {
                    format!("from_euler({})", angles.wgsl(constants))
                }),
            ),
            ("position", self.position.wgsl(constants)),
            ("strength", self.strength.wgsl(constants)),
            ("vector", integrals.unwrap_or_else(|| self.vector.wgsl(constants))),
            ("numbers", self.numbers.wgsl(constants)),
            ("extent", self.extent.wgsl(constants)),
            ("falloff", self.falloff.wgsl(constants)),
            ("points", format!("vec3u({})", self.fixed.points.as_vec3().wgsl(constants))),
            ("first_vector", Count(self.fixed.first_vector).wgsl(constants)),
            ("draw", Count(self.fixed.draw).wgsl(constants)),
            ("carries", carries.wgsl(constants)),
            ("region", region.wgsl(constants)),
            ("anchor", anchor.wgsl(constants)),
            ("turned", turned.wgsl(constants)),
        ];
        let members = members.map(|(name, value)| format!("field.{name} = {value};\n")).concat();
        let change =
            format!("{}(field, sample_field(&sum, field, step), step)", self.force.function);
        format!(
            "let cx = {cx};\nvar field = FieldState();\n{members}add_change(&sum, field, {change});\n"
        )
    }
}

/// A timeline's length, and its loops per second or 0.
fn timeline_row(timeline: Timeline) -> Vec4 {
    vec4(timeline.length, f32::from(timeline.looping) / timeline.length, 0.0, 0.0)
}

/// The time on a field's own timeline, `seconds` after its instance started.
pub(crate) fn time_on(timeline: Timeline, seconds: f32) -> f32 {
    let row = timeline_row(timeline);
    ((seconds * row.y).floor() * -row.x + seconds).clamp(0.0, row.x)
}

/// The kind of a region, and its half extents.
pub(super) fn region_of(region: Option<Region>) -> (RegionKind, Vector) {
    let half = |value: Value| value.scaled(0.5);
    match region {
        None => (RegionKind::None, Vector::default()),
        Some(Region::Sphere { radius }) => {
            (RegionKind::Sphere, Vector(radius, 0.0.into(), 0.0.into()))
        }
        Some(Region::Box { size }) => {
            (RegionKind::Box, Vector(half(size.0), half(size.1), half(size.2)))
        }
        Some(Region::Cylinder { radius, height }) => {
            (RegionKind::Cylinder, Vector(radius, half(height), 0.0.into()))
        }
    }
}

/// 1 inside a region, and 0 from `falloff` outside it.
pub(super) fn region_weight(region: u32, extent: Vec3, falloff: f32, point: Vec3) -> f32 {
    let boxed = point.abs() - extent.abs();
    let excess = match region {
        _ if region == RegionKind::None as u32 => return 1.0,
        _ if region == RegionKind::Sphere as u32 => Vec3::X * (point.length() - extent.x.abs()),
        _ if region == RegionKind::Cylinder as u32 => {
            vec3(point.xz().length() - extent.x.abs(), boxed.y, 0.0)
        }
        _ => boxed,
    };
    let width = falloff.max(extent.length() * 1e-3).max(1e-9);
    (1.0 - excess.max(Vec3::ZERO).length() / width).clamp(0.0, 1.0)
}

/// One of the host's fields. It is read on the CPU, once in each round for all particles.
#[derive(Debug)]
pub(crate) struct WorldField {
    pub field: CompiledField,
    pub grid: Vec<Vec4>,
    /// The expressions in its `flow` or `frequency`, which add up over time.
    pub rates: Vec<StepValue>,
}

impl WorldField {
    pub fn new(field: &Field, index: usize) -> Result<Self, CompileError> {
        let (mut grid, mut values) = (Vec::new(), Values::default());
        let field = CompiledField::new(
            &Field { anchor: field.anchor.or_owner(Anchor::World), ..field.clone() },
            None,
            limits::PARTS + index,
            &mut values,
            &mut grid,
        )?;
        if !(field.vectors().all(Scalars::is_shared)
            && field.strength.is_shared()
            && field.falloff.is_shared())
        {
            return Err("its numbers must be fixed, or follow the System clock".into());
        } else if values.host_volumes().next().is_some() {
            return Err("only an effect's own field can use a host's texture".into());
        }
        let rates = values.scope.parameters.take().step_values;
        Ok(Self { field, grid, rates })
    }

    /// Returns each of the [`rates`](Self::rates), `seconds` after the field was added.
    pub fn rates_at(&self, seconds: f32) -> impl Iterator<Item = f32> {
        let time = self.field.timeline.map_or(seconds, |timeline| time_on(timeline, seconds));
        let eval = EvalContext::at(time, 0, 0);
        self.rates
            .iter()
            .map(move |rate| rate.read(&Inputs::default().instance_data, eval, Space::WorldAxes))
    }

    pub fn is_in_world(&self) -> bool {
        self.field.fixed.anchor == Anchor::World as u32
    }

    /// Returns the field's state `seconds` after it was added, by when its rates have added up to `sums`.
    pub fn state(&self, seconds: f32, sums: &[f64]) -> FieldState {
        let mut inputs = Inputs::default();
        for (rate, sum) in self.rates.iter().zip(sums) {
            inputs.instance_data.parameters[rate.at] = *sum as f32;
        }
        let inputs = &inputs;
        let globals = &Globals::at_frame(&inputs.instance_data.frame, inputs, Space::WorldAxes);
        self.field.state(
            &mut Particle::default(),
            &Context { eval: EvalContext::at(seconds, 0, 0), globals },
            seconds,
        )
    }
}

/// A particle's state before the step, along the world's axes, and the sum of the changes of the fields so far.
pub(crate) struct FieldSum {
    pose: InstanceFrame,
    origin: Vec3,
    position: Vec3,
    velocity: Vec3,
    /// The particle's shake offset from the same fields in the last step.
    shake: Vec3,
    change: Change,
}

impl FieldSum {
    pub fn begin(p: &Particle, cx: &Context, shake: Vec3) -> Self {
        let globals = cx.globals;
        let pose = globals.frame.pose_within(globals.round, globals.frame.length - cx.dt);
        let (position, change) = (p.position - shake, Change::default());
        if globals.space != Space::Local {
            return Self {
                pose,
                origin: Vec3::ZERO,
                position,
                velocity: p.velocity,
                shake,
                change,
            };
        }
        let [position, velocity] = [position, p.velocity].map(|v| pose.vector_to_world(v));
        Self { pose, origin: pose.translation, position, velocity, shake, change }
    }

    /// Adds one field's change. `state` holds the current values of `field`, whose grid is in `grids`.
    pub fn add(&mut self, cx: &Context, field: &CompiledField, state: &FieldState, grids: &[Vec4]) {
        let (pose, follows_instance) = (&self.pose, state.anchor == Anchor::Instance as u32);
        let unturned =
            |v| if state.turned != 0 { rotate(state.rotation.conjugate(), v) } else { v };
        let to_field = |v| unturned(if follows_instance { pose.vector_to_local(v) } else { v });
        let from_field = |v| {
            let turned = if state.turned != 0 { rotate(state.rotation, v) } else { v };
            if follows_instance { pose.vector_to_world(turned) } else { turned }
        };
        let offset = self.origin
            - match state.anchor {
                FieldState::ANCHOR_SIMULATION => Vec3::ZERO,
                anchor if anchor == Anchor::World as u32 => pose.world_zero,
                _ => pose.translation,
            };
        let position =
            to_field(offset + self.position + self.change.shift) - unturned(state.position);
        let strength =
            state.strength * region_weight(state.region, state.extent, state.falloff, position);
        let velocity = to_field(self.velocity + self.change.push);
        let sample = FieldSample { position, velocity, strength, dt: cx.dt * strength, grids };
        let change = (field.force.apply)(state, &sample, cx);
        let change =
            if state.carries != 0 { Change::shift_by(change.push) } else { change }.map(from_field);
        self.change.push += change.push;
        self.change.shift += change.shift;
        self.change.shake += change.shake;
    }

    /// Applies the sum of the fields' changes to a particle, and returns its drift and its new shake.
    pub fn end(self, p: &mut Particle, cx: &Context) -> (Vec3, Vec3) {
        let local = cx.globals.space == Space::Local;
        let change =
            if local { self.change.map(|v| self.pose.vector_to_local(v)) } else { self.change };
        let moves = f32::from(!p.stays_put(cx.globals.order));
        let moved = (change.shift + change.shake - self.shake) * moves;
        p.velocity += change.push;
        p.position += moved;
        (moved / cx.dt.max(1e-9), change.shake * moves)
    }
}
