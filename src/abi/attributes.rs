//! The table of a particle's attributes.
//!
//! Each row gives a field of [`Particle`] in Rust and in WGSL, and a constant with which ops declare what they read and
//! write. `src/compile/layout.rs` works out from those declarations what the GPU stores.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};

use super::{SpawnTint, WgslType, gpu_struct};

/// When the GPU keeps an attribute from one step to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StorageRule {
    /// Always. Any op may read the attribute without declaring it.
    Core,
    /// Never. The attribute has a value only within one kernel.
    Transient,
    /// If something writes the attribute and something reads it after birth.
    IfRead,
    /// If something writes the attribute, because it is drawn or reported.
    IfWritten,
}

/// Attributes that are stored or derived together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Derivable {
    Colour,
    Size,
    SizeFactor,
    Spin,
    SpinOffset,
    Cell,
}

/// One row of the table.
#[derive(Debug)]
pub(crate) struct AttributeRow {
    /// The set with this attribute alone.
    pub set: Attributes,
    /// The name of the attribute's field in [`Particle`].
    pub name: &'static str,
    pub wgsl_type: fn() -> String,
    /// The attribute's offset in a [`Particle`] and its size, both in 32-bit words.
    pub offset: usize,
    pub words: usize,
    pub storage: StorageRule,
    /// The attribute's group, if it can be derived from the birth and the age instead of being stored.
    pub derivable: Option<Derivable>,
}

impl AttributeRow {
    /// The attribute's words in a particle, padded with zeros.
    pub fn read(&self, p: &Particle) -> [u32; 4] {
        let words: &[u32] = bytemuck::cast_slice(std::slice::from_ref(p));
        std::array::from_fn(|at| if at < self.words { words[self.offset + at] } else { 0 })
    }

    pub fn is_float(&self) -> bool {
        (self.wgsl_type)().contains('f')
    }
}

/// A set of attributes, with a bit for each row of the table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Attributes(u128);

macro_rules! attributes {
    ($($(#[$doc:meta])* $constant:ident, $field:ident: $type:ty, $storage:ident $(, $group:ident)?;)*) => {
        gpu_struct! {
            /// A particle as ops see it. Vectors are in its template's space.
            #[derive(Default, Pod, Zeroable)]
            struct Particle { $($(#[$doc])* $field: $type,)* }
        }

        /// A set for each attribute.
        pub(crate) mod attribute {
            #[expect(non_camel_case_types)]
            enum Row { $($field),* }
            $(pub(crate) const $constant: super::Attributes = super::Attributes(1 << Row::$field as u32);)*
        }

        pub(crate) const ATTRIBUTES: &[AttributeRow] = &[$(AttributeRow {
            set: attribute::$constant,
            name: stringify!($field),
            wgsl_type: <$type>::wgsl_name,
            offset: std::mem::offset_of!(Particle, $field) / 4,
            words: size_of::<$type>() / 4,
            storage: StorageRule::$storage,
            derivable: [$(Some(Derivable::$group),)? None][0],
        }),*];
    };
}

// The attributes that every step touches come first, to share cache lines in the reference stepper. A vector must start
// at a multiple of four words.
attributes! {
    POSITION, position: Vec3, Core;
    /// Seconds of age in the timed order, which stays precise in a long life. In the scripts' orders,
    /// seconds left to live.
    TIMER, timer: f32, Core;
    /// Units per second.
    VELOCITY, velocity: Vec3, Core;
    /// The whole lifetime, in seconds.
    LIFETIME, lifetime: f32, Core;
    COLOUR, colour: Vec4, IfWritten, Colour;
    /// Width, height and depth, before `size_factor`.
    SIZE, size: Vec3, IfWritten, Size;
    /// Radians, before `spin_offset`.
    SPIN, spin: f32, IfWritten, Spin;
    /// The hash of the seed, the emitter and the birth number. All the particle's random numbers come from it.
    KEY, key: u32, Core;
    /// The number of older particles in the population. The GPU keeps the rank up to date only if something reads it.
    RANK, rank: u32, Core;
    /// Whether the particle is newborn and not yet updated. After a host's burst this lasts until the next step.
    AWAITS_STEP, awaits_step: u32, Core;
    /// Whether the particle was born in the last step.
    JUST_BORN, just_born: u32, Core;
    /// Whether the particle has died, and keeps its slot only to be drawn. `timer` then counts the seconds left of that.
    LINGERING, lingering: u32, Core;
    /// The bits of [`flags`].
    FLAGS, flags: u32, IfRead;
    /// Radians per second.
    SPIN_SPEED, spin_speed: f32, IfRead, Spin;
    /// The index of the particle's emitter in its template.
    EMITTER, emitter: u32, Core;
    /// The last step's motion beyond `velocity`, in units per second.
    DRIFT, drift: Vec3, IfWritten;
    /// The sheet cell that `cell` is fading into.
    NEXT_CELL, next_cell: u32, IfWritten, Cell;
    BIRTH_COLOUR, birth_colour: Vec4, IfRead, Colour;
    /// Multiplies the size that is drawn.
    SIZE_FACTOR, size_factor: Vec3, IfWritten, SizeFactor;
    /// Radians that are added to the spin that is drawn.
    SPIN_OFFSET, spin_offset: f32, IfWritten, SpinOffset;
    /// The unit direction in which the particle was launched.
    HEADING, heading: Vec3, IfRead;
    /// The cell of the renderer's sheet that is drawn.
    CELL, cell: u32, IfWritten, Cell;
    /// The offset by which the effect's fields have shaken the particle from its path.
    SHAKE, shake: Vec3, IfRead;
    /// How far `cell` has faded into `next_cell`, from 0 to 1.
    CELL_BLEND, blend: f32, IfWritten, Cell;
    /// The drift from the world fields, which have a buffer of their own.
    WORLD_DRIFT, world_drift: Vec3, Core;
    /// How many times the `Animate` affector has advanced the cell.
    TICKS, ticks: u32, IfRead, Cell;
    /// The shake from the world fields.
    WORLD_SHAKE, world_shake: Vec3, Core;
    /// The birth number: how many births the emitter had before this one.
    NUMBER, number: u32, Core;
    /// The unit direction in which the particle last moved, in world space.
    TRAVEL_DIRECTION, travel_direction: Vec3, IfRead;
    /// The speed along `travel_direction`, in units per second.
    TRAVEL_SPEED, travel_speed: f32, IfRead;
    ORIENTATION, orientation: Quat, IfWritten;
    /// The unit axis of tumbling in `xyz`, and radians per second in `w`.
    TUMBLE, tumble: Vec4, IfRead;
    /// The last known position of the particle's parent.
    PARENT_POSITION, parent_position: Vec3, IfRead;
    PARENT_KEY, parent_key: u32, IfRead;
    /// The point that `Crackle` moves the particle about: where it was born, or the nearest point of its line.
    REST_POSITION, rest_position: Vec3, IfRead;
    /// The offset to the parent's population plus [`Particle::OWN_POPULATION`], or 0 if there is no parent.
    PARENT_POPULATION, parent_population: u32, IfRead;
    /// Where the particle first hit something in this step.
    CONTACT, contact: Vec3, IfRead;
    /// The parent's slot in `parent_population`.
    PARENT_SLOT, parent_slot: u32, IfRead;
    /// The normal of the surface at `contact`.
    CONTACT_NORMAL, normal: Vec3, IfRead;
    /// The speed at the start of this step, in units per second.
    LAST_SPEED, last_speed: f32, IfRead;
    /// Marks the slots in use, in a readback.
    ALIVE, alive: u32, Transient;
    MASS, mass: f32, IfRead;
    /// At birth, how many births the spawner has had since it last started.
    SERIAL, serial: u32, Transient;
    /// At birth, the random key of the spawner's walk along a line.
    WALK_KEY, walk_key: u32, Transient;
    /// At birth, the share of the emitter's velocity that the particle inherits.
    INHERITED_SHARE, inherited_share: f32, Transient;
    /// A bit for each trigger that has fired for the particle.
    FIRED, fired: u32, IfRead;
    SPAWN_TINT, spawn_tint: SpawnTint, Core;
    /// The colour before the last step. This attribute and the next six are those of [`HISTORY`].
    LAST_COLOUR, last_colour: Vec4, IfRead;
    LAST_ORIENTATION, last_orientation: Quat, IfRead;
    LAST_SIZE, last_size: Vec3, IfRead;
    LAST_SPIN, last_spin: f32, IfRead;
    LAST_SIZE_FACTOR, last_size_factor: Vec3, IfRead;
    LAST_SPIN_OFFSET, last_spin_offset: f32, IfRead;
    LAST_VELOCITY, last_velocity: Vec3, IfRead;
    /// Whether the particle was born wherever its instance then was, and not at a parent, an event or a burst.
    BORN_ON_PATH, born_on_path: u32, Core;
    /// Where the particle was born. It moves with whatever the particle follows.
    BIRTH_POSITION, birth_position: Vec3, IfRead;
    /// The length of the particle's path so far, in the effect's units.
    DISTANCE, distance: f32, IfRead;
    /// The shape's normal at the birth position. It may have any length.
    BIRTH_NORMAL, birth_normal: Vec3, IfRead;
    /// A bit for each `Home` that has brought the particle to its target.
    ARRIVALS, arrivals: u32, IfRead;
    /// Where the particle's place on its emitter's shape now is. This vector and the next two are in the instance's space.
    SURFACE_POSITION, surface_position: Vec3, IfRead;
    /// The index of the mesh's triangle that has that place.
    SURFACE_TRIANGLE, surface_triangle: u32, IfRead;
    SURFACE_NORMAL, surface_normal: Vec3, IfRead;
    SURFACE_U, surface_u: f32, IfRead;
    SURFACE_VELOCITY, surface_velocity: Vec3, IfRead;
    SURFACE_V, surface_v: f32, IfRead;
    SURFACE_COLOUR, surface_colour: Vec4, IfRead;
    /// The weights of the triangle's corners, in `xyz`.
    SURFACE_WEIGHTS, surface_weights: Vec4, IfRead;
    /// In `xyz`, where the particle's parent had the emitter at birth, in the instance's space.
    SURFACE_ANCHOR, surface_anchor: Vec4, IfRead;
    /// Makes a particle a whole number of cache lines, so that a step of the reference touches two of them and not three.
    PADDING, padding: Vec4, IfRead;
    /// This row and the next seven hold the attributes that the template declares.
    DECLARED_0, declared_0: Vec4, IfWritten;
    DECLARED_1, declared_1: Vec4, IfWritten;
    DECLARED_2, declared_2: Vec4, IfWritten;
    DECLARED_3, declared_3: Vec4, IfWritten;
    DECLARED_4, declared_4: Vec4, IfWritten;
    DECLARED_5, declared_5: Vec4, IfWritten;
    DECLARED_6, declared_6: Vec4, IfWritten;
    DECLARED_7, declared_7: Vec4, IfWritten;
}

/// Each attribute that drawing interpolates, with the one that keeps its value from before the last step.
pub(crate) const HISTORY: [[Attributes; 2]; 7] = {
    use attribute::*;
    [
        [COLOUR, LAST_COLOUR],
        [ORIENTATION, LAST_ORIENTATION],
        [SIZE, LAST_SIZE],
        [SPIN, LAST_SPIN],
        [SIZE_FACTOR, LAST_SIZE_FACTOR],
        [SPIN_OFFSET, LAST_SPIN_OFFSET],
        [VELOCITY, LAST_VELOCITY],
    ]
};

/// The rows of one pair of [`HISTORY`].
pub(crate) type HistoryRows = [&'static AttributeRow; 2];

/// The bits of a particle's `flags`. All but `FROZEN` and `EXPIRING` last for one step.
pub(crate) mod flags {
    pub const BORN: u32 = 1;
    pub const DIED: u32 = 2;
    pub const COLLIDED: u32 = 4;
    /// The particle rests on a collider, or has just bounced off one.
    pub const TOUCHING: u32 = 8;
    pub const FROZEN: u32 = 16;
    /// The particle dies in its next step.
    pub const EXPIRING: u32 = 32;
    /// The particle is under the height map, and vanishes at once.
    pub const BURIED: u32 = 64;
    /// A `Home` has brought the particle to its target in this step.
    pub const ARRIVED: u32 = 128;
    /// This bit and each higher one put the particle, for one step, in a chain that a trigger applies.
    pub const LINKED: u32 = 256;
}

/// A particle's emitter and birth number, which are unique within its population.
pub(crate) type Identity = (u32, u32);

const _: () = assert!(size_of::<Particle>().is_multiple_of(64));

impl Particle {
    /// The `parent_population` of a particle whose parent is in its own population.
    pub const OWN_POPULATION: u32 = 1 << 31;
    const FIRST_DECLARED: usize = std::mem::offset_of!(Self, declared_0) / size_of::<Vec4>();

    /// Copies each attribute to the one that keeps its last value.
    pub fn remember(&mut self, history: &[HistoryRows]) {
        let words: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(self));
        for [now, last] in history {
            words.copy_within(now.offset..now.offset + now.words, last.offset);
        }
    }

    /// Carries each attribute on by `steps` of its last change. A negative number goes back towards its last value.
    pub fn interpolate(&mut self, history: &[HistoryRows], steps: f32) {
        let words: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(self));
        for [now, last] in history {
            for word in 0..now.words {
                words[now.offset + word] +=
                    (words[now.offset + word] - words[last.offset + word]) * steps;
            }
        }
    }

    /// The rows that hold the template's declared attributes.
    pub fn declared(&self) -> &[Vec4] {
        &bytemuck::cast_slice(std::slice::from_ref(self))[Self::FIRST_DECLARED..]
    }

    pub fn declared_mut(&mut self) -> &mut [Vec4] {
        &mut bytemuck::cast_slice_mut(std::slice::from_mut(self))[Self::FIRST_DECLARED..]
    }

    pub fn identity(&self) -> Identity {
        (self.emitter, self.number)
    }

    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }
}

impl Attributes {
    pub const NONE: Self = Self(0);

    pub const fn union(sets: &[Self]) -> Self {
        match sets {
            [] => Self::NONE,
            [first, rest @ ..] => Self(first.0 | Self::union(rest).0),
        }
    }

    /// The attributes for whose rows `wanted` is true.
    pub fn matching(wanted: impl Fn(&AttributeRow) -> bool) -> Self {
        ATTRIBUTES.iter().filter(|row| wanted(row)).map(|row| row.set).collect()
    }

    /// One of the rows of declared attributes.
    pub fn declared(row: u32) -> Self {
        Self(attribute::DECLARED_0.0 << row)
    }

    /// Colour, size, spin and cell, with every attribute that goes into them.
    pub fn appearance() -> Self {
        Self::matching(|row| row.derivable.is_some())
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn rows(self) -> impl Iterator<Item = &'static AttributeRow> {
        ATTRIBUTES.iter().filter(move |row| self.contains(row.set))
    }

    /// This set if `condition` holds, and otherwise the empty one.
    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Attributes {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Attributes {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Attributes {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Attributes {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Self> for Attributes {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}
