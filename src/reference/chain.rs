//! Twin of `shaders/chain.wgsl`.

use glam::{Quat, Vec3, Vec4};

use super::{Scene, Step};
use crate::abi::{Particle, flags};
use crate::compile::{Post, Stage};
use crate::math::{magnitude, ratio, unit};

/// All chains are pulled before anything is aligned.
pub(super) fn run(particles: &mut [Particle], Step { template, frame, .. }: Step, scene: &Scene) {
    for aligns in [false, true] {
        for call in template.chain.iter().filter(|call| is_carried(call.gate.post, scene)) {
            let line =
                particles.iter_mut().filter(|p| p.lingering == 0 && scene.admits(&call.gate, p));
            match (call.stage, aligns) {
                (Stage::Chain { at }, false) => {
                    chain(line, frame.length, template.constants[at as usize])
                }
                (Stage::Align { resize }, true) => align(line, resize),
                _ => {}
            }
        }
    }
}

/// True too for one that needs no carrier.
fn is_carried(post: Post, scene: &Scene) -> bool {
    let Post::Carriers(emitters) = post else { return true };
    scene.own().carriers.iter().any(|carrier| emitters >> carrier.emitter & 1 != 0)
}

fn chain<'a>(line: impl Iterator<Item = &'a mut Particle>, dt: f32, lengths: Vec4) {
    let mut leader = None;
    for p in line {
        if let Some(leader) = leader.filter(|_| !p.has(flags::FROZEN)) {
            let offset: Vec3 = p.position - leader;
            let gap = magnitude(offset);
            if gap > lengths.x && gap < lengths.y {
                let pulled: Vec3 = offset * ratio(lengths.x, gap) + leader;
                p.drift += (pulled - p.position) / dt;
                p.position = pulled;
            }
        }
        leader = Some::<Vec3>(p.position);
    }
}

fn align<'a>(line: impl Iterator<Item = &'a mut Particle>, resize: bool) {
    let mut leader = None;
    for p in line {
        let offset = leader.replace(p.position).map_or(Vec3::ZERO, |leader| leader - p.position);
        p.orientation = Quat::from_vec4(unit(offset).extend(p.orientation.w));
        if resize {
            p.size.y = offset.length();
        }
    }
}
