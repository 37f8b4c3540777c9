//! Turns particles into quads for one view. Twin of `shaders/render/expand.wgsl` and `shaders/render/shown.wgsl`.

use glam::{Vec3, Vec4};

use super::Trails;
use super::ribbon::RibbonNode;
use super::trail_record::Span;
use crate::Quad;
use crate::abi::{InstanceData, InstanceFrame, Particle, ViewUniform};
use crate::compile::{CompiledRenderer, CompiledTemplate, Geometry};
use crate::effect::{Sorting, Space};
use crate::math::{dot3, linear_to_srgb, normalise, normalise_or, ratio, srgb_to_linear};
use crate::ops::{Context, EvalContext, Globals, Inputs};

/// Expands one instance's particles for one renderer and one view.
#[derive(Clone, Copy)]
pub(crate) struct Expander<'a> {
    pub template: &'a CompiledTemplate,
    pub renderer: &'a CompiledRenderer,
    pub view_uniform: &'a ViewUniform,
    /// The data of the instance that the particles belong to.
    pub instance_data: &'a InstanceData,
}

/// What one particle is drawn as.
pub(crate) struct Expansion {
    /// This is empty if the particle is hidden.
    pub quads: Vec<Quad>,
    /// What the renderer sorts by. Larger is further away.
    pub sort_distance: f32,
    /// The distance along the view direction.
    pub depth: f32,
    /// Whether the particle counts towards its instance's range of depths.
    pub is_shown: bool,
}

impl Expander<'_> {
    /// Expands a population's particles, which are in the order of their records.
    pub fn expand(
        &self,
        particles: &[Particle],
        trails: &Trails,
        frame: &InstanceFrame,
    ) -> Vec<Expansion> {
        let nodes: Vec<_> = match &self.renderer.geometry {
            Geometry::Ribbon(ribbon) => {
                particles.iter().map(|p| self.ribbon_node(ribbon, p, frame)).collect()
            }
            _ => Vec::new(),
        };
        particles
            .iter()
            .enumerate()
            .map(|(nth, p)| self.expand_one(p, (&nodes, nth), trails, frame))
            .collect()
    }

    /// For a ribbon, `p` is the `nth` of the `nodes`.
    fn expand_one(
        &self,
        p: &Particle,
        (nodes, nth): (&[RibbonNode], usize),
        trails: &Trails,
        frame: &InstanceFrame,
    ) -> Expansion {
        let shown = self.rewind_particle(*p, frame);
        let centre = self.in_world(shown.position, frame);
        let (centre, mut quads): (_, Vec<Quad>) = match &self.renderer.geometry {
            Geometry::Billboard(billboard) => {
                let (centre, quad) = self.make_quad(billboard, shown, frame);
                (centre, quad.into_iter().collect())
            }
            Geometry::Trail(trail) => {
                let span = Span::new(self, trail, &trails.paths[&p.identity()], frame, &shown);
                (self.in_world(p.position, frame), span.quads(p))
            }
            Geometry::Beam(beam) => {
                (centre, trails.beams[&p.identity()].quads(self, beam, &shown, frame))
            }
            Geometry::Model(model) => (centre, self.model(model, &shown, frame)),
            Geometry::Ribbon(ribbon) => (centre, self.join_ribbon(ribbon, nodes, nth)),
            Geometry::Ring(ring) => (centre, self.ring(ring, &shown, frame)),
            Geometry::Decal(decal) => (centre, self.decal(decal, &shown, frame)),
            Geometry::Light(_) => (centre, Vec::new()),
        };
        quads
            .iter_mut()
            .flat_map(|quad| &mut quad.corners)
            .for_each(|corner| *corner += self.view_uniform.origin);
        let offset = centre - self.view_uniform.eye;
        // Adding zero turns −0 into 0.
        let depth = dot3(offset, self.view_uniform.forward) + 0.0;
        let by_distance = self.renderer.sorting == Sorting::Distance;
        let is_shown = match self.renderer.geometry {
            Geometry::Trail(_) | Geometry::Beam(_) | Geometry::Model(_) => {
                quads.iter().any(|quad| !quad.is_spare())
            }
            Geometry::Ribbon(_) => !self.is_absent(&shown, frame),
            _ => !quads.is_empty(),
        };
        Expansion {
            quads,
            sort_distance: if by_distance { dot3(offset, offset) } else { depth },
            depth,
            is_shown,
        }
    }

    /// Returns the particle at the frame's time, moved back along its path in the last step.
    pub(super) fn rewind_particle(&self, mut p: Particle, frame: &InstanceFrame) -> Particle {
        let CompiledTemplate { order, config, layout, space, .. } = self.template;
        if frame.rewind > 0.0 {
            p.restore_age(*order, frame, config.linger_seconds);
        }
        let (seconds, velocity) = (p.seconds_to_frame(*order, frame), p.velocity);
        p.position += p.total_velocity(config.velocity_scale) * seconds;
        if seconds != 0.0 {
            p.interpolate(
                &layout.interpolated,
                seconds / if p.was_born_midstep(*order) { p.timer.max(1e-9) } else { frame.length },
            );
        }
        if *space != Space::Local && seconds != 0.0 {
            let travel = p.travel_direction * p.travel_speed
                + (p.velocity - velocity) * config.velocity_scale;
            p.travel_speed = travel.length();
            if p.travel_speed > 1e-4 {
                p.travel_direction = normalise(travel);
            }
        }
        p.size *= p.size_factor * self.size_multiplier(&p);
        p.spin += p.spin_offset;
        p
    }

    /// Calls `read` with the context of a particle's values at the frame's time.
    pub(super) fn with_context<T>(
        &self,
        p: &Particle,
        frame: &InstanceFrame,
        read: impl FnOnce(&Context) -> T,
    ) -> T {
        let age = (p.age(self.template.order) - frame.rewind).max(0.0);
        let time = frame.time_after(frame.due) - frame.rewind;
        let eval = EvalContext {
            dt: frame.length,
            age,
            life: ratio(age.min(p.lifetime), p.lifetime),
            ..EvalContext::at(time, p.key, p.key)
        };
        let inputs = &Inputs { instance_data: *self.instance_data, ..Inputs::default() };
        read(&Context { eval, globals: &Globals::at_frame(frame, inputs, self.template.space) })
    }

    /// A particle is not drawn if it is an invisible carrier, has died, is born after the frame's time, or belongs to a
    /// hidden population.
    pub(super) fn is_absent(&self, p: &Particle, frame: &InstanceFrame) -> bool {
        !p.is_alive_at(self.template.order, frame.rewind)
            || self.template.unseen >> p.emitter & 1 != 0
            || frame.hidden != 0
    }

    /// Converts a particle's position to the world, measured from the view's origin so that it stays precise.
    pub(super) fn in_world(&self, position: Vec3, frame: &InstanceFrame) -> Vec3 {
        let local = self.template.space == Space::Local;
        self.simulation_origin(frame)
            + if local { frame.point_to_world(position) } else { position }
    }

    /// The origin of simulation space, measured from the view's.
    pub(super) fn simulation_origin(&self, frame: &InstanceFrame) -> Vec3 {
        frame.origin - self.view_uniform.origin
    }

    /// Returns the unit direction from the camera to a point in world space.
    pub(super) fn view_direction_at(&self, point: Vec3) -> Vec3 {
        let view_uniform = self.view_uniform;
        if view_uniform.orthographic != 0 {
            view_uniform.forward
        } else {
            normalise(point - view_uniform.eye)
        }
    }

    pub(super) fn size_multiplier(&self, p: &Particle) -> f32 {
        self.instance_data.size
            * if self.template.config.numerous != 0 { self.instance_data.size_gain } else { 1.0 }
            * self.instance_data.frame.effect_scale(self.template.space)
            * p.spawn_tint.size()
    }

    pub(super) fn tinted(&self, p: &Particle, colour: Vec4) -> Vec4 {
        self.for_target(colour * (self.instance_data.tint * p.spawn_tint.tint()))
    }

    /// Clamps an effect's colour, and converts it to the target's colour space, which is linear or sRGB.
    fn for_target(&self, colour: Vec4) -> Vec4 {
        let (linear, wanted) = (self.renderer.billboard.linear != 0, self.view_uniform.linear != 0);
        let c = colour.clamp(Vec4::ZERO, Vec4::splat(if linear { 65504.0 } else { 1.0 }));
        let convert = |c: f32| match (linear, wanted) {
            (false, true) => srgb_to_linear(c),
            (true, false) => linear_to_srgb(c),
            _ => c,
        };
        c.truncate().map(convert).extend(c.w.min(1.0))
    }
}

impl Particle {
    /// The unit normal that the particle last struck, or else was born on, in the space that it moves in.
    pub(super) fn shown_normal(&self) -> Vec3 {
        normalise_or(
            normalise(if self.normal == Vec3::ZERO { self.birth_normal } else { self.normal }),
            Vec3::Y,
        )
    }
}
