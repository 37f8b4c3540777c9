//! Twin of `shaders/facing.wgsl`.

use glam::{Vec3, vec3};

use super::Expander;
use crate::abi::{InstanceFrame, Particle};
use crate::compile::CompiledBillboard;
use crate::effect::Facing;
use crate::math::{
    circle_point, direction_weight, in_xz_plane, normalise, normalise_or, random, rotate,
};

/// The random draw for a leaf's yaw.
const YAW: u32 = 0x7fff_fffe;

/// The camera and the billboard's vectors, in the space that the quad is made in.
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
    fn camera_basis(&self, compiled: &CompiledBillboard, frame: &InstanceFrame) -> CameraBasis {
        let (v, billboard) = (self.view_uniform, self.renderer.billboard);
        let (mut eye, mut camera) = (v.eye, [v.right, v.up, v.forward]);
        let mut own = [billboard.direction, billboard.up, Vec3::Y];
        if compiled.made_locally {
            eye = frame.point_to_local(eye);
            camera = camera.map(|axis| frame.direction_to_local(axis));
        } else if compiled.local_axes {
            own = own.map(|axis| rotate(frame.rotation, axis));
        }
        let ([right, up, forward], [direction, common_up, vertical]) = (camera, own);
        CameraBasis { eye, right, up, forward, direction, common_up, vertical }
    }

    /// The quad's right and up axes.
    pub(super) fn facing_axes(
        &self,
        compiled: &CompiledBillboard,
        p: &Particle,
        frame: &InstanceFrame,
    ) -> (Vec3, Vec3) {
        let o = self.camera_basis(compiled, frame);
        let view_direction =
            if compiled.accurate_facing { normalise(p.position - o.eye) } else { o.forward };
        let heading = normalise(p.velocity);
        match compiled.facing {
            Facing::Motion => {
                let across = self.view_direction_at(p.position).cross(p.travel_direction);
                (
                    normalise_or(across, o.right),
                    o.up + (p.travel_direction - o.up) * direction_weight(across),
                )
            }
            Facing::Upright => {
                let up = normalise_or(o.vertical * vec3(1.0, 1.0, compiled.keep_z.into()), Vec3::Y);
                let eye = normalise_or(o.right.cross(up), -o.forward);
                (normalise_or(up.cross(eye), o.right), up)
            }
            Facing::Leaf => (in_xz_plane(circle_point(random(p.key, YAW))), Vec3::Y),
            Facing::AlongDirection => (normalise(view_direction.cross(o.direction)), o.direction),
            Facing::AlongVelocity => (normalise(view_direction.cross(heading)), heading),
            Facing::AlongOrientation => {
                let up = normalise(p.orientation.xyz());
                (normalise(view_direction.cross(up)), up)
            }
            Facing::AcrossDirection => {
                let right = o.common_up.cross(o.direction);
                (right, o.direction.cross(right))
            }
            Facing::AcrossVelocity => {
                let right = normalise(o.common_up.cross(heading));
                (right, heading.cross(right))
            }
            Facing::Camera if compiled.accurate_facing => {
                let right = normalise(view_direction.cross(o.up));
                (right, right.cross(view_direction))
            }
            Facing::Camera => (o.right, o.up),
        }
    }
}
