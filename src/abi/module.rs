//! The WGSL module `package::abi`, which has the shared structs and constants.

use super::*;
use crate::effect::{
    Alignment, Anchor, Clock, Facing, Inherited, OverlayMode, Pointing, Space, StepOrder,
};
use crate::limits;

/// Every struct that a shader can import.
pub(crate) const STRUCTS: &[StructLayout] = &[
    ChildClock::LAYOUT,
    ChildTiming::LAYOUT,
    CollisionMap::LAYOUT,
    Correction::LAYOUT,
    Counters::LAYOUT,
    DispatchArguments::LAYOUT,
    DrawRow::LAYOUT,
    EmitterDesc::LAYOUT,
    EmitterOverrides::LAYOUT,
    Environment::LAYOUT,
    FieldState::LAYOUT,
    GpuAction::LAYOUT,
    GpuCollider::LAYOUT,
    GridPage::LAYOUT,
    HostEvent::LAYOUT,
    InspectedQuad::LAYOUT,
    InstanceData::LAYOUT,
    InstanceFrame::LAYOUT,
    InstanceTiming::LAYOUT,
    MergedBatch::LAYOUT,
    MergedPool::LAYOUT,
    NeighbourEntry::LAYOUT,
    NeighbourPage::LAYOUT,
    NeighbourSlot::LAYOUT,
    Page::LAYOUT,
    Particle::LAYOUT,
    ParticleEvent::LAYOUT,
    PassUniform::LAYOUT,
    PoolRow::LAYOUT,
    Pose::LAYOUT,
    PopulationRow::LAYOUT,
    PopulationState::LAYOUT,
    RendererUniform::LAYOUT,
    Round::LAYOUT,
    ScalarDesc::LAYOUT,
    SceneLight::LAYOUT,
    SceneLights::LAYOUT,
    SortedParticle::LAYOUT,
    SpawnerRow::LAYOUT,
    TemplateConfig::LAYOUT,
    TriggerCounters::LAYOUT,
    TriggerDesc::LAYOUT,
    ViewOrder::LAYOUT,
    ViewUniform::LAYOUT,
];

/// Names for variants of an enum: `SPACE, Space: Local` gives `SPACE_LOCAL`.
macro_rules! variants {
    ($prefix:ident, $enum:ident: $($variant:ident),*) => {
        vec![$((variant_name(stringify!($prefix), stringify!($variant)), $enum::$variant as u32)),*]
    };
}

/// Names each constant after the last segment of its path.
macro_rules! constants {
    ($($($parent:ident)? :: $name:ident),* $(,)?) => {
        vec![$((stringify!($name).to_owned(), $($parent::)? $name as u32)),*]
    };
}

/// `ORDER` and `EmitFirst` give `ORDER_EMIT_FIRST`.
fn variant_name(prefix: &str, variant: &str) -> String {
    let spell = |c: char| c.is_uppercase().then_some('_').into_iter().chain(c.to_uppercase());
    prefix.chars().chain(variant.chars().flat_map(spell)).collect()
}

#[rustfmt::skip]
pub(crate) fn wgsl() -> String {
    let constants = [
        constants![::NONE, ::PAGE, ::BLOCK, ::FOLDED_WIDTH, ::MERGED_POOLS, ::QUADS_PER_BLOCK, ::SORT_TILE, ::DIGITS, ::FALLBACK_BLOCK, ::ACCUM_TILE, ::FIRST_OUTLINE_VERTEX, ::REDRAWN_TILE],
        constants![::WIDEST_SHARED_SEARCH, ::FEWEST_SHARED_BUCKETS],
        constants![flags::BORN, flags::DIED, flags::COLLIDED, flags::TOUCHING, flags::FROZEN, flags::EXPIRING, flags::BURIED, flags::ARRIVED],
        constants![limits::BIRTHS_PER_STEP, limits::CARRIED_STEPS, limits::CROWD, limits::WORLD_FIELDS, limits::WORLD_COLLIDERS, limits::VIEW_LIGHTS],
        constants![PopulationState::ON_CARRIER, PopulationState::CLEARS_OLDER, PopulationState::CLEARS_ALL, InstanceFrame::REPLAY, InstanceFrame::FIELDS_GO_ON, Correction::JUMPED, Particle::OWN_POPULATION],
        constants![TriggerDesc::NOTIFIES, TriggerDesc::STOPS, GpuAction::AT_EVENT, CollisionMap::DEPTHS, CollisionMap::HEIGHTS, FieldState::ANCHOR_SIMULATION],
        vec![("MAX_EMITTERS".into(), limits::PARTS as u32), ("LAST_PARAMETER".into(), limits::PARAMETERS as u32 - 1), ("MAX_CONSTANTS".into(), limits::CONSTANTS as u32)],
        variants!(SPACE, Space: World, WorldAxes, WorldUnscaled, Local),
        variants!(FOLLOWS, FollowKind: Nothing, Point, VaryingPoint),
        variants!(ORDER, StepOrder: Timed, EmitFirst, EmitLast),
        variants!(CLOCK, Clock: System, Random),
        variants!(CURVE, CurveKind: Absent, Linear, Spline, Sine, Square),
        variants!(EMISSION, EmissionMode: Burst, Distance, LaggedRate, LaggedBurst, SingleBurst),
        variants!(INHERITED, Inherited: Position, Normal, Velocity, ScaledVelocity, Life, Mass, Orientation, Cell, Colour, Width, Height, Depth),
        variants!(COMPARE, CompareOp: Absent, Below, Above, At),
        variants!(SCOPE, TriggerScope: Template, Either, Emptiness),
        variants!(ACTION, ActionKind: Spawn, Emitter, Affector, Trigger, Template),
        variants!(REGION, RegionKind: None, Sphere, Box, Cylinder),
        variants!(ANCHOR, Anchor: World, Instance),
        variants!(COLLIDER, ColliderKind: Plane, Sphere, Box, Capsule, Volume),
        variants!(LISTING, Listing: Unlisted, WholeBatch, EachRecord),
        variants!(PLACED, Placing: ByDepth, ByDistance, Together),
        variants!(OVERLAY, OverlayMode: Mix, Add, Subtract),
        variants!(POINTING, Pointing: Orientation, Backwards, Normal),
        variants!(ALIGNMENT, Alignment: Orientation, Velocity, Camera),
        variants!(FACING, Facing: Motion, Upright, Leaf, AlongDirection, AlongVelocity, AlongOrientation, AcrossDirection, AcrossVelocity, Normal),
    ];
    let constants = constants.concat().into_iter().map(|(name, value)| format!("const {name} = {value}u;\n"));
    let slack = format!("const SLACK = {:?};\nconst MAGNITUDE = {:?};\n", InstanceFrame::SLACK, limits::MAGNITUDE);
    STRUCTS.iter().map(StructLayout::declaration).chain(constants).chain([slack]).collect()
}
