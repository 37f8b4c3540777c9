//! Compiles a billboard renderer into its uniform and the flags that specialise its shaders.

use glam::{Vec3, Vec4};

use super::CompileError;
use super::resolve::ResolvedTemplate;
use crate::abi::RendererUniform;
use crate::effect::{Axes, Facing, Space, Spinning, StepOrder};
use crate::ops::{Scalars, Values, at_most, in_range};
use crate::{effect, limits};

impl RendererUniform {
    pub(super) fn new(billboard: &effect::Billboard, linear: bool) -> Result<Self, CompileError> {
        let effect::Billboard { origin, stretch, sheet, .. } = *billboard;
        let [direction, up] = [&billboard.direction, &billboard.up]
            .map(|vector| vector.as_fixed().unwrap_or_default());
        in_range([direction, up, origin.extend(stretch)].iter().flat_map(Vec3::to_array))?;
        let [columns, rows] = sheet.map(|side| side.max(1));
        at_most("the sheet's longer side", columns.max(rows), 255)
            .map_err(|error| error.at("sheet"))?;
        let listed = &billboard.cells;
        at_most("the number of cells", listed.len(), limits::CELLS)
            .and(in_range(listed.iter().flat_map(Vec4::to_array)))
            .map_err(|error| error.at("cells"))?;
        let (columns, rows) =
            if listed.is_empty() { (columns, rows) } else { (listed.len() as u32, 1) };
        let cells = std::array::from_fn(|index| listed.get(index).copied().unwrap_or_default());
        Ok(Self { direction, columns, up, rows, origin, linear: linear.into(), stretch, cells })
    }
}

/// What the shaders of a billboard are specialised for.
#[derive(Clone, Debug)]
pub(crate) struct CompiledBillboard {
    pub facing: Facing,
    /// The `direction` and the `up`, if either varies. Otherwise the uniform has them.
    pub vectors: Option<[Scalars; 2]>,
    pub accurate_facing: bool,
    pub keep_z: bool,
    /// Whether the billboard's axes are in the instance's space.
    pub local_axes: bool,
    /// Whether the quad is built in the instance's space, and then moved by the instance's whole transform.
    pub made_locally: bool,
    /// Whether the spin turns the quad or its texture. `None` if no particle can have a spin.
    pub spinning: Option<Spinning>,
    /// Whether a record stores the quad's axes. Otherwise the quad uses the camera's.
    pub own_axes: bool,
    /// Whether a record stores a cell of the sheet.
    pub sheet: bool,
    pub lists_cells: bool,
    pub blends_frames: bool,
    pub culls: bool,
    /// Whether some records may be marked as hidden, so that drawing must skip them.
    pub hides: bool,
    pub points: bool,
}

impl CompiledBillboard {
    pub(super) fn new(
        billboard: &effect::Billboard,
        resolved: &ResolvedTemplate,
        spins: bool,
        values: &mut Values,
    ) -> Result<Self, CompileError> {
        let effect::Billboard { facing, accurate_facing, keep_z, points, .. } = *billboard;
        let template = resolved.authored;
        let spinning = spins.then_some(billboard.spinning);
        let moves_locally = template.space == Space::Local;
        let local_axes =
            billboard.axes.map_or(matches!(template.space, Space::World | Space::Local), |axes| {
                axes == Axes::Local
            });
        let faces_in_world = matches!(facing, Facing::Motion | Facing::Upright | Facing::Leaf);
        let made_locally = moves_locally && local_axes && !faces_in_world;
        let has_motion_vectors = billboard
            .material
            .modifiers
            .iter()
            .any(|modifier| matches!(modifier, effect::Modifier::MotionVectors(_)));
        let lists_cells = !billboard.cells.is_empty();
        let sheet = lists_cells || billboard.sheet.iter().any(|side| *side > 1);
        let vectors = [&billboard.direction, &billboard.up];
        let varies = vectors.iter().any(|vector| vector.as_fixed().is_none());
        let vectors =
            varies.then(|| vectors.map(|vector| values.vector_aside(vector).per_particle()));
        vectors.iter().flatten().for_each(|vector| values.admit(vector));
        values.end_part()?;
        Ok(Self {
            facing,
            vectors,
            accurate_facing,
            keep_z,
            local_axes,
            made_locally,
            spinning,
            own_axes: facing != Facing::Camera
                || accurate_facing
                || spinning == Some(Spinning::Quad)
                || made_locally,
            sheet,
            lists_cells,
            blends_frames: sheet && (billboard.blend_frames || has_motion_vectors) && !points,
            culls: billboard.cull_each,
            hides: billboard.cull_each
                || template.order == StepOrder::Timed
                || !template.shows_carriers
                || template.freezes
                || resolved.timing.warm_steps > 0
                || resolved.trail().is_some(),
            points,
        })
    }
}
