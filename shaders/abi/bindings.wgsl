// Every resource that a shader can bind. The Rust side binds those that an entry point uses, by these names. The
// binding numbers that draws use are also in src/render/layouts.rs.

import package::abi::{
    CollisionMap, Counters, DispatchArguments, DrawRow, EmitterDesc, FieldState, GpuAction, GpuCollider, GridPage,
    HostEvent, InspectedQuad, InstanceData, InstanceTiming, MergedBatch, MergedPool, NeighbourPage, Page, Particle,
    ParticleEvent, PassUniform, PoolRow, PopulationRow, RendererUniform, Round, SceneLights, SpawnerRow,
    TriggerCounters, TriggerDesc, ViewOrder, ViewUniform, MAX_CONSTANTS, MERGED_POOLS, WORLD_COLLIDERS, WORLD_FIELDS,
};

// The tables that all effects share.
@group(0) @binding(0) var<uniform> this_round: Round;
@group(0) @binding(1) var<storage> instances: array<InstanceData>;
@group(0) @binding(2) var<storage, read_write> populations: array<PopulationRow>;
@group(0) @binding(3) var<storage, read_write> spawners: array<SpawnerRow>;
@group(0) @binding(4) var<storage, read_write> pages: array<Page>;
// For each pool, the pages that hold any particle, as (page within the pool, instance).
@group(0) @binding(5) var<storage, read_write> in_use: array<vec2u>;
// For each pool, the slots that this step's births take.
@group(0) @binding(6) var<storage, read_write> free_slots: array<u32>;
@group(0) @binding(18) var<storage, read_write> events: array<ParticleEvent>;
@group(0) @binding(19) var<storage, read_write> trigger_counters: array<TriggerCounters>;
@group(0) @binding(20) var<storage> trigger_descs: array<TriggerDesc>;
@group(0) @binding(21) var<storage> actions: array<GpuAction>;
@group(0) @binding(22) var<storage, read_write> host_events: HostEventQueue;
@group(0) @binding(32) var<storage, read_write> neighbour_pages: array<NeighbourPage>;
@group(0) @binding(39) var<storage, read_write> pools: array<PoolRow>;
@group(0) @binding(40) var<storage, read_write> counters: array<Counters>;
@group(0) @binding(41) var<storage> emitter_descs: array<EmitterDesc>;
// The segments of the curves in `emitter_descs`, and the speeds of oscillators. A merged dispatch has the constants of
// its pools here, and may have no storage binding to spare.
@if(!MERGED) @group(0) @binding(42) var<storage> shared_constants: array<vec4f>;
@if(MERGED) @group(0) @binding(42) var<uniform> shared_constants: array<vec4f, MAX_CONSTANTS>;
@group(0) @binding(43) var<storage, read_write> arguments: array<DispatchArguments>;
// For each instance, bits for the templates that have yet to finish.
@group(0) @binding(44) var<storage, read_write> busy: array<atomic<u32>>;
@group(0) @binding(86) var<storage> timings: array<InstanceTiming>;
@group(0) @binding(87) var<storage, read_write> writable_instances: array<InstanceData>;

// The events on their way to the host. This struct ends in a runtime-sized array, so it has no Rust declaration.
struct HostEventQueue {
    // Events that found no room are counted too.
    count: atomic<u32>,
    capacity: u32,
    entries: array<HostEvent>,
}

// The pool that this thread works on. A kernel that serves many pools loads it.
@if(!MANY_POOLS) @group(0) @binding(15) var<uniform> pool: PoolRow;
@if(MANY_POOLS) var<private> pool: PoolRow;
// The pools of a merged dispatch, and the part of `pools` that has their rows.
@group(0) @binding(88) var<uniform> merged_pools: array<MergedPool, MERGED_POOLS>;
@group(0) @binding(89) var<uniform> merged_pool_rows: array<PoolRow, MERGED_POOLS>;
// The numbers that this kernel's generated code reads.
@group(0) @binding(8) var<uniform> constants: array<vec4f, MAX_CONSTANTS>;
@group(0) @binding(9) var<storage, read_write> columns: array<vec4u>;
// The columns of the layout that `convert_particles` copies them to.
@group(0) @binding(50) var<storage, read_write> converted: array<vec4u>;
// The drift and the shake from the world fields, for each slot. The buffer is empty until the host adds a field.
@group(0) @binding(28) var<storage, read_write> world_motion: array<vec4f>;
// The counting sort of the neighbour grid.
@group(0) @binding(81) var<storage, read_write> grid_pages: array<GridPage>;
// The vectors of fields' grids, and the points and triangles of emitters.
@group(0) @binding(29) var<storage> grids: array<vec4f>;

// The host's scene.
@group(0) @binding(45) var<uniform> world_fields: array<FieldState, WORLD_FIELDS>;
@group(0) @binding(23) var<uniform> colliders: array<GpuCollider, WORLD_COLLIDERS>;
@group(0) @binding(24) var<uniform> collision_maps: array<CollisionMap, 2>;
@group(0) @binding(25) var scene_depths: texture_2d<f32>;
@group(0) @binding(26) var scene_heights: texture_2d<f32>;
// The host's textures that the template uses as volumes.
@group(0) @binding(56) var host_volume_0: texture_3d<f32>;
@group(0) @binding(57) var host_volume_1: texture_3d<f32>;
@group(0) @binding(58) var host_volume_2: texture_3d<f32>;
@group(0) @binding(59) var host_volume_3: texture_3d<f32>;

// What all renderers share in one view.
@group(0) @binding(48) var<storage, read_write> draws: array<DrawRow>;
@if(!SIZING) @group(0) @binding(52) var<uniform> view_order: ViewOrder;
@if(SIZING) @group(0) @binding(52) var<storage, read_write> view_order: ViewOrder;
// The entries of the view's order, its instances' depth ranges, and fallback masks. src/render/order.rs has the layout.
@if(!DRAWING) @group(0) @binding(11) var<storage, read_write> order: array<vec2u>;
@if(DRAWING) @group(0) @binding(11) var<storage> order: array<vec2u>;
// The same buffer, for kernels in which several threads write one row.
@group(0) @binding(31) var<storage, read_write> order_atomics: array<array<atomic<u32>, 2>>;

// One renderer in one view. A merged dispatch loads `batch` and `billboard` from its tables.
@if(!MERGED) @group(0) @binding(7) var<uniform> batch: DrawRow;
@if(MERGED) var<private> batch: DrawRow;
@group(0) @binding(90) var<uniform> merged_draws: array<DrawRow, MERGED_POOLS>;
@group(0) @binding(91) var<uniform> merged_batches: array<MergedBatch, MERGED_POOLS>;
@if(!DRAWING) @group(0) @binding(10) var<storage, read_write> records: array<vec4u>;
@if(DRAWING) @group(0) @binding(10) var<storage> records: array<vec4u>;
@group(0) @binding(12) var<uniform> view_uniform: ViewUniform;
@if(!MERGED) @group(0) @binding(13) var<uniform> billboard: RendererUniform;
@if(MERGED) var<private> billboard: MergedBatch;
@group(0) @binding(14) var<uniform> shading: PassUniform;
// Two rows for each vertex of a mesh: its position and `u`, and its normal and `v`. The corners of the mesh's bounding
// box come first, and a readback reports them as the mesh's quads. A billboard has its outlines here.
@group(0) @binding(16) var<storage> vertices: array<vec4f>;
@if(!MULTISAMPLED_DEPTH) @group(0) @binding(17) var scene_depth: texture_2d<f32>;
@if(MULTISAMPLED_DEPTH) @group(0) @binding(17) var scene_depth: texture_multisampled_2d<f32>;
// For each instance, the bounding box of all that it draws.
@group(0) @binding(27) var<storage, read_write> bounds: array<array<atomic<u32>, 6>>;

// The light that splats add to each pixel.
@if(!DRAWING) @group(0) @binding(30) var<storage, read_write> accum: array<atomic<u32>>;
@if(DRAWING) @group(0) @binding(30) var<storage> accum: array<u32>;

// A pass's texture layers. A draw has them in the material's bind group, and the splat kernel in its only one.
@if(DRAWING) @group(1) @binding(33) var texture_0: texture_2d<f32>;
@if(DRAWING) @group(1) @binding(34) var sampler_0: sampler;
@if(DRAWING) @group(1) @binding(35) var texture_1: texture_2d<f32>;
@if(DRAWING) @group(1) @binding(36) var sampler_1: sampler;
@if(DRAWING) @group(1) @binding(37) var texture_2: texture_2d<f32>;
@if(DRAWING) @group(1) @binding(38) var sampler_2: sampler;
@if(!DRAWING) @group(0) @binding(33) var texture_0: texture_2d<f32>;
@if(!DRAWING) @group(0) @binding(34) var sampler_0: sampler;
@if(!DRAWING) @group(0) @binding(35) var texture_1: texture_2d<f32>;
@if(!DRAWING) @group(0) @binding(36) var sampler_1: sampler;
@if(!DRAWING) @group(0) @binding(37) var texture_2: texture_2d<f32>;
@if(!DRAWING) @group(0) @binding(38) var sampler_2: sampler;

// The textures of a material's modifiers.
@group(1) @binding(60) var map_0: texture_2d<f32>;
@group(1) @binding(61) var map_sampler_0: sampler;
@group(1) @binding(62) var map_1: texture_2d<f32>;
@group(1) @binding(63) var map_sampler_1: sampler;
@group(1) @binding(64) var map_2: texture_2d<f32>;
@group(1) @binding(65) var map_sampler_2: sampler;
@group(1) @binding(66) var map_3: texture_2d<f32>;
@group(1) @binding(67) var map_sampler_3: sampler;
@group(1) @binding(68) var map_4: texture_2d<f32>;
@group(1) @binding(69) var map_sampler_4: sampler;
@group(1) @binding(70) var map_5: texture_2d<f32>;
@group(1) @binding(71) var map_sampler_5: sampler;
@group(1) @binding(72) var map_6: texture_2d<f32>;
@group(1) @binding(73) var map_sampler_6: sampler;
@group(1) @binding(74) var map_7: texture_2d<f32>;
@group(1) @binding(75) var map_sampler_7: sampler;

// What lit passes read of their view.
@if(DRAWING) @group(2) @binding(76) var<storage> scene_lights: SceneLights;
@if(!DRAWING) @group(0) @binding(76) var<storage, read_write> scene_lights: SceneLights;
@if(!CASCADES) @group(2) @binding(77) var sun_shadow: texture_2d<f32>;
@if(CASCADES) @group(2) @binding(77) var sun_shadow: texture_2d_array<f32>;

// What distortion reads: each pixel's shift, the host's picture, and the particles that are in front of the distortion.
@group(0) @binding(78) var distortion_shifts: texture_2d<f32>;
@group(0) @binding(79) var undistorted_picture: texture_2d<f32>;
@group(0) @binding(80) var nearer_particles: texture_2d<f32>;

// For a readback: `window` has the first page and the instance, and `inspected` receives the particles or the quads.
@group(0) @binding(46) var<uniform> window: vec4u;
@if(!DRAWING) @group(0) @binding(47) var<storage, read_write> inspected: array<Particle>;
@if(DRAWING) @group(0) @binding(47) var<storage, read_write> inspected: array<InspectedQuad>;

// A row of the current template's constants.
@if(!MANY_POOLS) fn constant(at: u32) -> vec4f {
    return constants[at];
}

@if(MANY_POOLS) fn constant(at: u32) -> vec4f {
    return shared_constants[pool.first_constant + at];
}

// What a view at a reduced resolution reads: the marks of the step before, and the particles that it drew at that resolution.
@group(0) @binding(82) var marks: texture_2d<f32>;
@group(0) @binding(83) var reduced_particles: texture_2d<f32>;
// Whether each block of 2×2 pixels is drawn again at full resolution, and the squares of tiles that have no such block.
@group(3) @binding(84) var redrawn_blocks: texture_2d<f32>;
@group(3) @binding(85) var clear_squares: texture_2d<f32>;
