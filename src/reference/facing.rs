//! Twin of `shaders/facing.wgsl`.

use glam::{Vec3, vec3};

use super::Expander;
use crate::abi::{InstanceFrame, Particle};
use crate::compile::CompiledBillboard;
use crate::effect::Facing;
use crate::math::{circle, level, random, rotate, steadiness, steady, unit};

/// The random draw for a leaf's yaw.
const YAW: u32 = 0x7fff_fffe;

/// The camera and the billboard's vectors, in the space that the quad is made in.
struct Outlook {
    eye: Vec3,
    right: Vec3,
    up: Vec3,
    forward: Vec3,
    direction: Vec3,
    common_up: Vec3,
    vertical: Vec3,
}

impl Expander<'_> {
    fn outlook_of(&self, sprite: &CompiledBillboard, frame: &InstanceFrame) -> Outlook {
        let (v, billboard) = (self.view_uniform, self.renderer.billboard);
        let (mut eye, mut camera) = (v.eye, [v.right, v.up, v.forward]);
        let mut own = [billboard.direction, billboard.up, Vec3::Y];
        if sprite.made_locally {
            eye = frame.point_to_local(eye);
            camera = camera.map(|axis| frame.direction_to_local(axis));
        } else if sprite.local_axes {
            own = own.map(|axis| rotate(frame.rotation, axis));
        }
        let ([right, up, forward], [direction, common_up, vertical]) = (camera, own);
        Outlook { eye, right, up, forward, direction, common_up, vertical }
    }

    /// The quad's right and up axes.
    pub(super) fn facing_axes(
        &self,
        sprite: &CompiledBillboard,
        p: &Particle,
        frame: &InstanceFrame,
    ) -> (Vec3, Vec3) {
        let o = self.outlook_of(sprite, frame);
        let gaze = if sprite.accurate_facing { unit(p.position - o.eye) } else { o.forward };
        let heading = unit(p.velocity);
        match sprite.facing {
            Facing::Motion => {
                let across = self.gaze_at(p.position).cross(p.course);
                (steady(across, o.right), o.up + (p.course - o.up) * steadiness(across))
            }
            Facing::Upright => {
                let up = steady(o.vertical * vec3(1.0, 1.0, sprite.keep_z.into()), Vec3::Y);
                let eye = steady(o.right.cross(up), -o.forward);
                (steady(up.cross(eye), o.right), up)
            }
            Facing::Leaf => (level(circle(random(p.key, YAW))), Vec3::Y),
            Facing::AlongDirection => (unit(gaze.cross(o.direction)), o.direction),
            Facing::AlongVelocity => (unit(gaze.cross(heading)), heading),
            Facing::AlongOrientation => {
                let up = unit(p.orientation.xyz());
                (unit(gaze.cross(up)), up)
            }
            Facing::AcrossDirection => {
                let right = o.common_up.cross(o.direction);
                (right, o.direction.cross(right))
            }
            Facing::AcrossVelocity => {
                let right = unit(o.common_up.cross(heading));
                (right, heading.cross(right))
            }
            Facing::Camera if sprite.accurate_facing => {
                let right = unit(gaze.cross(o.up));
                (right, right.cross(gaze))
            }
            Facing::Camera => (o.right, o.up),
        }
    }
}
