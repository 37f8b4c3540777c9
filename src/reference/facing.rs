//! Computes the right and up axes of a billboard's quad. Twin of `shaders/render/facing.wgsl`.

use glam::{Vec3, vec3};

use super::Expander;
use crate::abi::{InstanceFrame, Particle};
use crate::compile::CompiledBillboard;
use crate::effect::Facing;
use crate::math::{
    circle_point, direction_weight, in_xz_plane, normalise, normalise_or, random, rotate,
    rotation_arc,
};

/// The random draw for a leaf's yaw.
const YAW: u32 = 0x7fff_fffe;

/// The camera and the billboard's vectors, in the space that the quad is made in. The camera's are right-handed.
struct CameraBasis {
    eye: Vec3,
    right: Vec3,
    up: Vec3,
    forward: Vec3,
    direction: Vec3,
    common_up: Vec3,
    vertical: Vec3,
}

impl Expander<'_> {
    /// `direction` and `common_up` are the billboard's vectors.
    fn camera_basis(
        &self,
        compiled: &CompiledBillboard,
        [direction, common_up]: [Vec3; 2],
        frame: &InstanceFrame,
    ) -> CameraBasis {
        let view = self.view_uniform;
        let (mut eye, mut camera) =
            (view.eye, [view.right * view.handedness, view.up, view.forward]);
        let mut fixed_axes = [direction, common_up, Vec3::Y];
        if compiled.made_locally {
            eye = frame.point_to_local(eye - self.simulation_origin(frame));
            camera = camera.map(|axis| frame.direction_to_local(axis));
        } else if compiled.local_axes {
            let mirror = if self.template.space == crate::effect::Space::World {
                frame.mirror()
            } else {
                Vec3::ONE
            };
            fixed_axes = fixed_axes.map(|axis| rotate(frame.rotation, axis * mirror));
        }
        let ([right, up, forward], [direction, common_up, vertical]) = (camera, fixed_axes);
        CameraBasis { eye, right, up, forward, direction, common_up, vertical }
    }

    /// The quad's right and up axes. A left-handed camera's quads are the mirror images of a right-handed one's.
    pub(super) fn facing_axes(
        &self,
        compiled: &CompiledBillboard,
        p: &Particle,
        vectors: [Vec3; 2],
        frame: &InstanceFrame,
    ) -> (Vec3, Vec3) {
        let (right, up) =
            self.right_handed_axes(compiled, p, &self.camera_basis(compiled, vectors, frame));
        // A quad that is fixed in the world must stay where it is in a reflection.
        let handedness = match compiled.facing {
            Facing::Leaf | Facing::AcrossDirection | Facing::AcrossVelocity | Facing::Normal => {
                self.view_uniform.projection_handedness
            }
            _ => self.view_uniform.handedness,
        };
        (right * handedness, up)
    }

    fn right_handed_axes(
        &self,
        compiled: &CompiledBillboard,
        p: &Particle,
        basis: &CameraBasis,
    ) -> (Vec3, Vec3) {
        let view_direction = if compiled.accurate_facing {
            normalise(p.position - basis.eye)
        } else {
            basis.forward
        };
        let heading = normalise(p.velocity);
        match compiled.facing {
            Facing::Motion => {
                let across = self.view_direction_at(p.position).cross(p.travel_direction);
                (
                    normalise_or(across, basis.right),
                    basis.up + (p.travel_direction - basis.up) * direction_weight(across),
                )
            }
            Facing::Upright => {
                let up =
                    normalise_or(basis.vertical * vec3(1.0, 1.0, compiled.keep_z.into()), Vec3::Y);
                let eye = normalise_or(basis.right.cross(up), -basis.forward);
                (normalise_or(up.cross(eye), basis.right), up)
            }
            Facing::Leaf => (in_xz_plane(circle_point(random(p.key, YAW))), Vec3::Y),
            Facing::AlongDirection => {
                (normalise(view_direction.cross(basis.direction)), basis.direction)
            }
            Facing::AlongVelocity => (normalise(view_direction.cross(heading)), heading),
            Facing::AlongOrientation => {
                let up = normalise(p.orientation.xyz());
                (normalise(view_direction.cross(up)), up)
            }
            Facing::AcrossDirection => {
                let right = basis.common_up.cross(basis.direction);
                (right, basis.direction.cross(right))
            }
            Facing::AcrossVelocity => {
                let right = normalise(basis.common_up.cross(heading));
                (right, heading.cross(right))
            }
            Facing::Normal => {
                let turn = rotation_arc(Vec3::Y, p.shown_normal(), Vec3::X);
                (rotate(turn, Vec3::X), rotate(turn, Vec3::NEG_Z))
            }
            Facing::Camera if compiled.accurate_facing => {
                let right = normalise(view_direction.cross(basis.up));
                (right, right.cross(view_direction))
            }
            Facing::Camera => (basis.right, basis.up),
        }
    }
}
