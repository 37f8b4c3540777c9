//! The largest inputs that motes accepts. Past one of these it refuses with a message.
//! Where only the host's calls take an effect past a limit on carriers or copies, births are dropped and counted.

/// Bytes in one script file.
pub const SCRIPT_BYTES: usize = 16 << 20;
/// Depth of nested blocks in a script.
pub const NESTING: usize = 32;
/// Files that one script imports, directly or not.
pub const IMPORTS: usize = 256;
/// Length of a chain of bases, or of variables that name each other.
pub const CHAIN: usize = 64;
/// Words that bases and variables add to one system or material. Every 32 bytes of a long word
/// count as one more.
pub const EXPANDED_WORDS: usize = 200_000;
/// Words that bases and variables add to all the systems of one file.
pub const EXPANDED_FILE: usize = 10_000_000;
/// Pixels along either side of an image.
pub const IMAGE_SIDE: u32 = 8192;
/// Bytes in one image file.
pub const IMAGE_BYTES: usize = 256 << 20;
/// Frames in one animated texture.
pub const TEXTURE_FRAMES: usize = 256;
/// Textures combined in one pass of a material.
pub const TEXTURE_LAYERS: usize = 3;
/// Modifiers in one material.
pub const MODIFIERS: usize = 32;
/// Textures that a material's modifiers read. With its layers and the scene's, they fit WebGPU's 16.
pub const MODIFIER_TEXTURES: usize = 8;
/// Rows of four numbers for a material's fixed values. A colour takes one, and a gradient's key two.
pub const MODIFIER_ROWS: usize = 128;
/// Point and spot lights that a host gives one view.
pub const HOST_LIGHTS: usize = 32;
/// Cascades of the sun's shadow map that a view reads.
pub const CASCADES: usize = 4;
/// Lights that fall on a view's lit particles: the host's, and then the strongest of the particles'.
pub const VIEW_LIGHTS: usize = 64;
/// Magnitude of any number in an effect, so that products of a few of them stay finite.
pub const MAGNITUDE: f32 = 1e12;
/// Templates or fields in an effect; emitters, affectors or renderers of a template; passes in a
/// material.
pub const PARTS: usize = 64;
/// Four-number constants in a template, which fill one uniform binding. A curve point takes one
/// and a colour key three.
pub const CONSTANTS: usize = 4096;
/// Particles of one template alive in one instance.
pub const QUOTA: u32 = 32_000_000;
/// The same where emission is by distance and no capacity is given. Further births are dropped.
pub const DISTANCE_QUOTA: u32 = 1_000_000;
/// Quads in one particle's trail or beam. One GPU thread makes those of eight particles.
pub const TRAIL_QUADS: u32 = 256;
/// Fields that the host has added to an engine.
pub const WORLD_FIELDS: usize = 128;
/// Colliders that the host has added to an engine.
pub const WORLD_COLLIDERS: usize = 128;

/// Numbers in an effect's parameters. Each emission, start, duration or pause that is an expression takes one too.
pub const PARAMETERS: usize = 64;
/// Attributes that a template declares.
pub const ATTRIBUTES: usize = 16;
/// Numbers in those. They are stored in rows of four, and no attribute spans two rows.
pub const ATTRIBUTE_NUMBERS: usize = 32;
/// Numbers in the attributes that an effect's particles inherit, stored in the same way.
pub const INHERITED_NUMBERS: usize = 12;
/// Numbers of a particle that a renderer's modifiers and fragment functions read, stored in the same way.
pub const FRAGMENT_NUMBERS: usize = 24;
/// Bytes in one expression.
pub const EXPRESSION_BYTES: usize = 2048;
/// Textures of the host's that one template uses as volumes.
pub const HOST_VOLUMES: usize = 4;
/// Cells along the longest side of a distance field that is baked.
pub const BAKED_CELLS: std::ops::RangeInclusive<u32> = 8..=240;
/// Pixels along a side of an image that particles take their places or colours from. A larger one is shrunk.
pub const EMITTING_IMAGE_SIDE: u32 = 1024;
/// Points that are kept of a point cloud.
pub const CLOUD_POINTS: usize = 1_000_000;
/// Joints of a mesh.
pub const JOINTS: usize = 4096;

/// Numbers that a custom affector or fragment function is given.
pub const CUSTOM_NUMBERS: usize = 8;

/// Bytes in one piece of custom WGSL.
pub const CODE_BYTES: usize = 1 << 20;
/// Operations in one call of custom WGSL, as the reference stepper runs it. A loop that goes past this counts as endless.
pub const CODE_OPERATIONS: u64 = 5_000_000;

/// Bursts that the host asks for between two updates.
pub const BURSTS: usize = 65_536;

/// What an instance's or an emitter's rate, speed, life, size or tint is multiplied by.
pub const FACTOR: f32 = 60.0;

/// Points in the grids and shapes of one template, and in all of the host's. Four distances count as one.
pub const GRID_POINTS: usize = 1 << 22;
/// An effect's time scale.
pub const TIME_SCALE: std::ops::RangeInclusive<f32> = 0.001..=1000.0;
/// Steps in a warm-up.
pub const WARM_UP_STEPS: u32 = 100_000;
/// Steps of a carried system's warm-up that it takes in one of its instance's.
pub const CARRIED_WARM_UP: u32 = 16;

/// Steps that a carried system takes in one of its instance's steps, with those of its warm-up.
pub const CARRIED_STEPS: u32 = 64;

/// Seconds in a timeline.
pub const TIMELINE: std::ops::RangeInclusive<f32> = 0.01..=100_000.0;
/// Triggers of a template.
pub const TRIGGERS: usize = 32;
/// Events of one template of an instance in one step, and events that wait for the host to take them.
pub const EVENTS: u32 = 1 << 19;
/// Events that the host hears of in one update.
pub const NOTICES: u32 = 65_536;
/// Actions that reach one template, with those of every carried copy counted.
pub const ACTIONS: usize = 4096;
/// Templates in one instance, with every carried copy counted.
pub const COPIES: usize = 2048;
/// Affectors of a template that sway, and those that the host attaches.
pub const STATEFUL_AFFECTORS: usize = 4;
/// Particles of a template with a chain, in one instance. One GPU thread pulls them all.
pub const CHAIN_QUOTA: u32 = 16_384;
/// Particles in one cell of the neighbour grid that are all looked at. Of more, a random sample of
/// about this many stands for the rest, which keeps the work linear.
pub const CROWD: u32 = 32;
/// Octaves of noise.
pub const OCTAVES: u32 = 16;
/// Particles in one walk along a line, at its mean pace.
pub const WALK: u32 = 4096;
/// Cells that a billboard lists.
pub const CELLS: usize = 256;
/// Triangles in one mesh.
pub const TRIANGLES: usize = 500_000;
/// Corners of a face in an OBJ file. Large faces share the limit: the squares of their counts add up
/// to at most the square of this.
pub const FACE_CORNERS: usize = 16_384;
/// Bytes in one file of a mesh, a point cloud or a volume.
pub const MESH_BYTES: usize = 256 << 20;
/// Carriers of one template alive in one instance. One GPU thread plans them all.
pub const CARRIER_QUOTA: u32 = 5000;
/// Particles per second from one emitter.
pub const RATE: f32 = 1e9;
/// Particles from one emitter in one step: every count up to this is exact as an `f32`.
pub const BIRTHS_PER_STEP: u32 = 1 << 24;
/// Seconds in the shortest fixed step.
pub const SHORTEST_STEP: f32 = 1e-4;
/// Seconds in the longest fixed step.
pub const LONGEST_STEP: f32 = 3600.0;
/// Seconds that one update catches up, unless a single step is longer. The rest is dropped, so
/// that a slow frame does not make the next one slower.
pub const CATCH_UP: f32 = 0.25;
/// Steps in one update. The rest are dropped.
pub const STEPS_PER_UPDATE: u32 = 256;

/// Bytes that an engine may [reserve](crate::Usage::reserved_bytes), until the host sets another budget. That is
/// about twice what 16 million particles take.
pub const MEMORY_BUDGET: u64 = 4 << 30;
