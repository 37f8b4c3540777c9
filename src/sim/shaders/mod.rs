//! Specialises the simulation's shaders for a template.
//!
//! Only lists of calls and a few flags are generated. The effect's numbers go in each shader's table of constants.

mod columns;
mod triggers;

use crate::abi::attribute::{DISTANCE, ORIENTATION, SIZE_FACTOR, TRAVEL_DIRECTION};
use crate::abi::{Attributes, ColliderKind, StorageRule};
use crate::compile::{CompiledTemplate, Layout, SpawnFeatures};
use crate::ops::affectors::chain::{ChainKind, ChainOp};
use crate::ops::{
    ActsFrom, Argument, Contract, Op, Rows, forces, has_parameter, kind_of, wgsl_mask,
};
use crate::wgsl::{Constants, ShaderVariant};

/// For the kernels that serve every template at once. Only `count_spawns` and `detect_finished` use `features`.
pub(crate) fn shared(features: SpawnFeatures) -> ShaderVariant {
    ShaderVariant::default()
        .flag("MANY_POOLS", true)
        .flag("CURVES", features >= SpawnFeatures::Curves)
        .flag("HAS_CARRIERS", features == SpawnFeatures::All)
        .flag("STATEFUL", features == SpawnFeatures::All)
}

/// The variant of a template's shader that serves several pools in one dispatch.
pub(crate) fn merged(shader: ShaderVariant) -> ShaderVariant {
    shader.flag("MANY_POOLS", true).flag("MERGED", true)
}

/// For `copy_collision_map`.
pub(crate) fn copy_collision_map(multisampled: bool) -> ShaderVariant {
    ShaderVariant::default().flag("MULTISAMPLED_DEPTH", multisampled)
}

/// For `apply_world_fields`, which can call any force.
pub(crate) fn any_template() -> ShaderVariant {
    let case = |(number, force)| format!("case {number}u: {{ return {force}(field, at, cx); }}\n");
    let cases: String = forces::functions().enumerate().map(case).collect();
    ShaderVariant::default()
        .code("var<private> SPACE: u32;\nvar<private> ORDER: u32;\nvar<private> STATEFUL: bool;\n")
        .flag("TAKES_WORLD_FIELDS", true)
        .flag("HOST_VOLUMES", false)
        .code(&columns::functions(&Layout::default()))
        .code(&column_count("pool.columns"))
        .code(&format!(
            "fn any_force(field: FieldState, at: FieldSample, cx: EvalContext) -> Change {{\n\
             switch field.force {{\n{cases}default: {{ return Change(); }}\n}}\n}}\n"
        ))
}

/// For `emit`. A birth is rare beside a step, so more is data here, and more templates share the kernel.
pub(crate) fn emit(template: &CompiledTemplate) -> ShaderVariant {
    let mut shader = common(template)
        .code(&column_count("pool.columns"))
        .flag("AT_BIRTH", true)
        .flag("HAS_BIRTH_CONTEXT", template.needs_birth_context())
        .flag("HAS_CARRIERS", template.capacity.carriers > 0)
        .flag("INHERITS", template.event_spawners() > 0)
        .flag(
            "INHERITS_FROM_CARRIER",
            template.config.carried != 0 && template.attributes.inherits(),
        )
        .flag("TURNS_NEWBORNS", template.turns_newborns)
        .flag("TRAVELS", template.capacity.travels())
        .flag("HAS_FOLLOWERS", template.followers() != 0);
    shader.constants.generic = true;
    with_customs(
        shader.code_with(|constants| function("stored_birth", &birth(template, false, constants))),
        template,
    )
}

/// For `update`, and for the other kernels that work on a template's stored particles.
pub(crate) fn update(template: &CompiledTemplate) -> ShaderVariant {
    let stored = template.ops.step.iter().filter(|op| !template.layout.derives(op));
    let shader = base(template)
        .flag("REPLAYS", false)
        .flag("TRACKS_DISTANCE", template.layout.stored().contains(DISTANCE))
        .flag("CLEARS", template.clears)
        .flag("HAS_STEP_OPS", stored.clone().next().is_some())
        .flag("HAS_GRID", template.neighbours.grid)
        .flag("TESTS_PARTICLES", template.triggers.tests_particles())
        .code_with(|constants| fields(template, constants))
        .code_with(|constants| function("stored_step", &calls(stored, constants)))
        .code_with(|constants| function("after_move", &calls(&template.ops.after_move, constants)))
        .code_with(|constants| triggers::functions(&template.triggers, constants))
        .code_with(|constants| chains(&template.ops.chains, constants));
    collide(with_customs(shader, template), template)
}

fn with_customs(mut shader: ShaderVariant, template: &CompiledTemplate) -> ShaderVariant {
    if !template.customs.is_empty() {
        shader = shader.verbatim(&Contract::AFFECTOR.declarations());
    }
    template
        .customs
        .iter()
        .fold(shader, |shader, custom| shader.code(&custom.wrappers()).verbatim(&custom.wgsl))
}

/// For `inspect`, and as the start of any other kernel that needs whole particles.
pub(crate) fn deriving(template: &CompiledTemplate) -> ShaderVariant {
    let derived = template.ops.step.iter().filter(|op| template.layout.derives(op));
    base(template)
        .flag("REPLAYS", true)
        .code_with(|constants| function("derived_birth", &birth(template, true, constants)))
        .code_with(|constants| function("derived_step", &calls(derived, constants)))
}

/// For `inspect`. Its output starts as zeros, and a driver compiles each store slowly, so it leaves out the attributes that
/// are always 0 in this template.
pub(crate) fn inspection(template: &CompiledTemplate) -> ShaderVariant {
    let layout = &template.layout;
    let history: Attributes = layout.interpolated.iter().map(|[_, last]| last.set).collect();
    // `blank_particle` gives these two other values.
    let always = SIZE_FACTOR
        | ORIENTATION
        | Attributes::matching(|row| {
            matches!(row.storage, StorageRule::Core | StorageRule::Transient)
        });
    let rows = (always | layout.stored() | layout.derived | history).rows();
    let stores: String =
        rows.map(|row| format!("inspected[index].{0} = p.{0};\n", row.name)).collect();
    deriving(template).code(&format!(
        "fn store_inspected(index: u32, p: ptr<function, Particle>) {{\n{stores}}}\n"
    ))
}

/// For `update_trails`, and as the start of the kernels that draw the template's trail or beam.
pub(crate) fn with_strip(template: &CompiledTemplate) -> ShaderVariant {
    let shader = deriving(template).number("STRIP_COLUMN", template.layout.strip_column());
    match (template.trail(), template.beam()) {
        (Some(trail), _) => shader
            .flag("TRAIL", true)
            .rows("TRAIL_AT", [trail.rows[0]])
            .number("NODES", trail.nodes),
        (_, Some(beam)) => shader
            .flag("BEAM", true)
            .rows("BEAM_AT", [beam.settings])
            .number("KNOTS", beam.stored_knots())
            .flag("JUMPS", beam.jumps),
        (None, None) => shader,
    }
}

/// What the kernels that run for every particle of a template start from.
fn base(template: &CompiledTemplate) -> ShaderVariant {
    common(template)
        .flag("AT_BIRTH", false)
        .code(&column_count(&format!("{}u", template.layout.columns())))
}

fn column_count(expression: &str) -> String {
    format!("fn column_count() -> u32 {{ return {expression}; }}\n")
}

fn common(template: &CompiledTemplate) -> ShaderVariant {
    ShaderVariant::default()
        .code(&columns::functions(&template.layout))
        .code(&template.attributes.pass_on_wgsl())
        .flag("HOST_VOLUMES", !template.host_volumes.is_empty())
        .number("SPACE", template.space as u32)
        .number("ORDER", template.order as u32)
        .flag("STATEFUL", template.is_stateful())
        .flag("RANKED", template.ranked())
        .flag("TAKES_WORLD_FIELDS", template.channels != 0)
        .flag("LINGERS", template.lingers)
        .flag("TRACKS_TRAVEL", template.layout.stored().contains(TRAVEL_DIRECTION))
}

fn function(name: &str, body: &str) -> String {
    format!("fn {name}(p: ptr<function, Particle>, cx: EvalContext) {{\n{body}}}\n")
}

fn calls<'a>(ops: impl IntoIterator<Item = &'a Op>, constants: &mut Constants) -> String {
    ops.into_iter().map(|op| op.wgsl(constants)).collect()
}

/// The emitters' ops and then the affectors' ops at birth: those that are `derived`, or else the rest.
fn birth(template: &CompiledTemplate, derived: bool, constants: &mut Constants) -> String {
    // A replay always goes on to the step, so it needs no preview of that.
    let wanted =
        |op: &&Op| template.layout.derives(op) == derived && !(derived && op.previews_step);
    let mut each = template.emitters.iter().map(|ops| calls(ops.iter().filter(wanted), constants));
    let emitters = match template.emitters.len() {
        1 => each.next().unwrap_or_default(),
        _ => {
            let cases: String = each
                .enumerate()
                .map(|(index, body)| format!("case {index}u: {{\n{body}}}\n"))
                .collect();
            format!("switch p.emitter {{\n{cases}default: {{}}\n}}\n")
        }
    };
    emitters + &calls(template.ops.birth.iter().filter(wanted), constants)
}

/// `apply_fields`.
fn fields(template: &CompiledTemplate, constants: &mut Constants) -> String {
    let mut body = String::new();
    for (emitters, field) in &template.fields {
        if emitters.count_ones() as usize != template.emitters.len() {
            body += &format!("if is_set({}, p.emitter) ", wgsl_mask(*emitters));
        }
        body += &format!("{{\n{}}}\n", field.wgsl(constants));
    }
    if !body.is_empty() {
        body = format!("var sum = begin_fields(p, step);\n{body}end_fields(p, step, &sum);\n");
    }
    format!("fn apply_fields(p: ptr<function, Particle>, step: EvalContext) {{\n{body}}}\n")
}

/// Adds `collide`, and what the sweep must know of the host's scene.
fn collide(mut shader: ShaderVariant, template: &CompiledTemplate) -> ShaderVariant {
    let sweep = &template.ops.sweep;
    let has = |kind| sweep.colliders.iter().any(|collider| kind_of(&collider.rows) == kind);
    shader = shader
        .flag(
            "MEETS_CAPSULES",
            has(ColliderKind::Capsule)
                || sweep.scene.as_ref().is_some_and(|(scene, _)| scene.colliders),
        )
        .flag("MEETS_VOLUMES", has(ColliderKind::Volume))
        .flag(
            "PLACES_BY_PARAMETER",
            sweep.colliders.iter().any(|collider| has_parameter(&collider.rows)),
        );
    if sweep.colliders.iter().any(|collider| collider.variation.is_some()) {
        shader = shader
            .flag("VARIES_COLLIDERS", true)
            .code_with(|constants| collider_variation(template, constants));
    }
    if let Some((scene, _)) = &sweep.scene {
        shader = shader
            .flag("MEETS_SCENE", true)
            .code_with(|constants| {
let surface = scene.surface.wgsl(constants);
format!("fn scene_surface(p: ptr<function, Particle>, cx: EvalContext) -> vec4f {{ return {surface}; }}\n")
})
            .flag("MEETS_COLLIDERS", scene.colliders)
            .flag("MEETS_DEPTHS", scene.collision_maps[0])
            .flag("MEETS_HEIGHTS", scene.collision_maps[1]);
    }
    let predicates = sweep
        .colliders
        .iter()
        .map(|collider| &collider.predicate)
        .chain(sweep.scene.iter().map(|scene| &scene.1));
    let bits = predicates
        .enumerate()
        .map(|(bit, predicate)| format!("({} * u32({}))", wgsl_mask(1 << bit), predicate.wgsl()));
    let body = bits.reduce(|a, b| format!("{a} | {b}")).map_or(String::new(), |enabled| {
        let at = Rows(sweep.colliders.iter().flat_map(|collider| collider.rows).collect())
            .wgsl(&mut shader.constants);
        format!("sweep(p, cx, start, {at}, {}u, {enabled});", sweep.colliders.len())
    });
    shader.code(&format!(
        "fn collide(p: ptr<function, Particle>, cx: EvalContext, start: StepStart) {{ {body} }}\n"
    ))
}

/// `collider_variation`.
fn collider_variation(template: &CompiledTemplate, constants: &mut Constants) -> String {
    let colliders = template.ops.sweep.colliders.iter().enumerate();
    let cases: String = colliders
        .filter_map(|(nth, collider)| Some((nth, collider.variation.as_ref()?.wgsl(constants))))
        .map(|(nth, state)| format!("case {nth}u: {{ return {state}; }}\n"))
        .collect();
    format!(
        "fn collider_variation(p: ptr<function, Particle>, cx: EvalContext, nth: u32) -> VariationState {{\n\
         switch nth {{\n{cases}default: {{ return NO_VARIATION; }}\n}}\n}}\n"
    )
}

/// `all_chains`, `chain_lengths` and `all_alignments`.
fn chains(ops: &[ChainOp], constants: &mut Constants) -> String {
    let [mut chains, mut cases, mut alignments] = [const { String::new() }; 3];
    for (nth, ChainOp { kind, predicate }) in ops.iter().enumerate() {
        let mut is_on = predicate.wgsl_switch();
        if let ActsFrom::Carriers(emitters) = predicate.acts_from {
            is_on += &format!(" && has_carrier({})", wgsl_mask(emitters));
        }
        let members =
            format!("ChainMembers({}, {}u)", wgsl_mask(predicate.excluded), predicate.flags);
        match kind {
            ChainKind::Pull(lengths) => {
                chains += &format!("if {is_on} {{ pull_chain(ages, {members}, {nth}u); }}\n");
                cases += &format!("case {nth}u: {{ return {}; }}\n", lengths.wgsl(constants));
            }
            ChainKind::Align { resize } => {
                alignments +=
                    &format!("if {is_on} {{ align_slot(ages, {members}, slot, {resize}); }}\n");
            }
        }
    }
    format!(
        "fn all_chains(ages: AgeOrder) {{\n{chains}}}\n\
         fn chain_lengths(p: ptr<function, Particle>, cx: EvalContext, nth: u32) -> vec3f {{\n\
         switch nth {{\n{cases}default: {{ return vec3f(); }}\n}}\n}}\n\
         fn all_alignments(ages: AgeOrder, slot: u32) {{\n{alignments}}}\n"
    )
}

/// The variant that copies particles from the layout of `old` to that of `new`.
pub(crate) fn conversion(old: &CompiledTemplate, new: &CompiledTemplate) -> ShaderVariant {
    with_strip(old)
        .number("NEW_COLUMNS", new.layout.columns())
        .number("NEW_STRIP_COLUMN", new.layout.strip_column())
        .number("NEW_NODES", new.trail().map_or(0, |trail| trail.nodes))
        .code(&columns::conversion(&new.layout))
}
