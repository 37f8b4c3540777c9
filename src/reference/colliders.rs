//! Twin of `shaders/colliders.wgsl`.

use glam::{Quat, Vec3, Vec4};

use super::scene::consider_scene;
use super::value::Moment;
use super::{Scene, Step};
use crate::abi::{Particle, flags};
use crate::compile::Body;
use crate::effect::Response;
use crate::math::{dot3, random, rotate, unit};

pub(super) struct Collider {
    pub centre: Vec3,
    pub body: Body,
    pub size: Vec3,
    pub hollow: bool,
    pub rotation: Quat,
    pub bounce: f32,
    pub friction: f32,
    pub radius: f32,
    pub leeway: f32,
    pub velocity: Vec3,
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub t: f32,
    depth: f32,
    normal: Vec3,
}

/// The axis on which `v` is least. Ties go to X, and then to Y.
fn least_axis(v: Vec3) -> Vec3 {
    Vec3::AXES[v.min_position()]
}

impl Collider {
    pub fn new([place, shape, rotation, surface]: [Vec4; 4]) -> Self {
        Self {
            centre: place.truncate(),
            body: [Body::Plane, Body::Sphere, Body::Box][place.w as usize],
            size: shape.truncate(),
            hollow: shape.w != 0.0,
            rotation: Quat::from_vec4(rotation),
            bounce: surface.x,
            friction: surface.y,
            radius: surface.z,
            leeway: 0.0,
            velocity: Vec3::ZERO,
        }
    }

    pub fn at(step: Step, at: u32) -> Self {
        let rows = [0, 1, 2, 3].map(|row| step.template.constants[(at + row) as usize]);
        let own = Self::new(rows);
        if rows[3].w != 0.0 { own } else { Self { centre: step.site_of(own.centre), ..own } }
    }

    fn overlaps(&self, q: Vec3, half: Vec3, sized: bool) -> bool {
        let (height, gap) = (dot3(self.size, q), (q.abs() - half).max(Vec3::ZERO));
        match self.body {
            Body::Plane if sized => height.abs() <= dot3(self.size.abs(), half),
            Body::Plane => height <= 0.0,
            Body::Sphere => (dot3(gap, gap) <= self.size.x * self.size.x) != self.hollow,
            Body::Box => gap.cmple(self.size).all() != self.hollow,
        }
    }

    pub fn rebound(
        &self,
        p: &mut Particle,
        m: &Moment,
        step: Step,
        sized: bool,
        response: Response,
        draw: u32,
    ) {
        let ahead = p.velocity * (step.template.velocity_scale() * m.dt);
        let half = if sized { p.size.abs() * 0.5 } else { Vec3::ZERO };
        let mut q = p.position - self.centre;
        if self.overlaps(q, half, sized) {
            p.position -= ahead;
        } else {
            q += ahead;
            if !self.overlaps(q, half, sized) {
                return;
            }
        }
        let kept = if random(m.key, draw) < 0.5 { -1.0 } else { 1.0 } * (1.0 - self.friction);
        p.spin_speed *= kept;
        p.tumble.w *= kept;
        let normal = match self.body {
            Body::Plane => self.size,
            Body::Sphere => unit(q),
            Body::Box => least_axis(self.size - q.abs()),
        };
        let v = p.velocity;
        p.strike(p.position, if dot3(v, normal) > 0.0 { -normal } else { normal });
        match (response, self.body) {
            (Response::Bounce, _) => {
                p.velocity = self.bounce * (v - normal * (2.0 * v.dot(normal)))
            }
            (Response::Flow, Body::Plane) => p.position += normal * v.length() * m.dt,
            (Response::Flow, Body::Sphere) => p.position = self.centre + normal * self.size.x,
            (Response::Flow, Body::Box) => p.velocity = v * (1.0 - normal) * (1.0 - self.friction),
            (Response::Pass, _) => {}
        }
    }

    fn hit_plane(&self, q: Vec3, travel: Vec3) -> Hit {
        let height = self.size.dot(q) - self.radius;
        Hit {
            t: height.max(0.0) / (-self.size.dot(travel)).max(1e-30),
            depth: -height,
            normal: self.size,
        }
    }

    fn hit_sphere(&self, q: Vec3, travel: Vec3) -> Hit {
        let side = if self.hollow { -1.0 } else { 1.0 };
        let radius = self.size.x + self.radius * side;
        let height = (q.length() - radius) * side;
        let excess = height.max(0.0) * side * (q.length() + radius);
        let outwards = q.dot(travel);
        let square = outwards * outwards - travel.length_squared() * excess;
        let rest = square.max(0.0).sqrt() - outwards;
        let t = if self.hollow { rest / travel.length_squared() } else { excess / rest.max(1e-30) };
        let normal = unit(q + travel * t.min(1.0)) * side;
        Hit { t: if square < 0.0 { 2.0 } else { t }, depth: -height, normal }
    }

    fn hit_box(&self, q: Vec3, travel: Vec3) -> Hit {
        let way = Vec3::select(travel.cmplt(Vec3::ZERO), Vec3::NEG_ONE, Vec3::ONE);
        let speed = travel.abs().max(Vec3::splat(1e-20));
        let half = self.size + if self.hollow { -self.radius } else { self.radius };
        let leaves = (half - q * way) / speed;
        if self.hollow {
            let axis = least_axis(leaves);
            let depth = (q * way - half).dot(axis);
            return Hit { t: leaves.min_element().max(0.0), depth, normal: -way * axis };
        }
        let enters = (-half - q * way) / speed;
        let (axis, t) = (least_axis(-enters), enters.max_element().max(0.0));
        let t = if t < leaves.min_element() && (q * way).dot(axis) < 0.0 { t } else { 2.0 };
        Hit { t, depth: (half + q * way).dot(axis), normal: -way * axis }
    }

    pub fn first_hit(&self, start: Vec3, travel: Vec3) -> Option<Hit> {
        let [q, travel] =
            [start - self.centre, travel].map(|v| rotate(self.rotation.conjugate(), v));
        let hit = match self.body {
            Body::Plane => self.hit_plane(q, travel),
            Body::Sphere => self.hit_sphere(q, travel),
            Body::Box => self.hit_box(q, travel),
        };
        let buried = !self.hollow && hit.depth > self.leeway + 1e-3 + start.length() * 1e-5;
        let counts = hit.t <= 1.0 && !buried && travel.dot(hit.normal) < -1e-5 * travel.length();
        counts.then(|| Hit {
            t: hit.t,
            depth: hit.depth.max(0.0),
            normal: rotate(self.rotation, hit.normal),
        })
    }
}

fn respond(v: Vec3, normal: Vec3, bounce: f32, friction: f32) -> Vec3 {
    let push = (-v.dot(normal)).max(0.0) * (1.0 + bounce);
    let sliding = v - normal * v.dot(normal);
    v + normal * push - sliding * (friction * push / sliding.length().max(1e-20)).min(1.0)
}

/// Takes a particle that has just moved from `before` along that way again, against the colliders.
pub(super) fn sweep(p: &mut Particle, m: &Moment, step: Step, scene: &Scene, before: &Particle) {
    const BOUNCES: u32 = 4;
    let (scale, (at, gates)) = (step.template.velocity_scale(), &step.template.colliders);
    let (seconds, gained) = (m.dt * scale, p.velocity - before.velocity);
    let (mut start, mut carried) = (before.position, p.drift * m.dt);
    let (mut travel, mut used, mut bounces) = (p.velocity * seconds + carried, 0.0, 0);
    while bounces < BOUNCES && (bounces == 0 || travel != Vec3::ZERO) {
        let felt = gates.iter().zip(0..).filter(|(gate, _)| scene.admits(gate, before));
        let colliders = felt.map(|(_, index)| Collider::at(step, at + index * 4));
        let hits = colliders.filter_map(|c| Some((c.first_hit(start, travel)?, c)));
        let mut first = hits.min_by(|a, b| a.0.t.total_cmp(&b.0.t));
        if let Some((sweep, _)) =
            step.template.scene.iter().find(|(_, gate)| scene.admits(gate, before))
        {
            first =
                consider_scene(first, sweep, step, [start, travel], [(1.0 - used) * m.dt, m.dt]);
        }
        let Some((hit, c)) = first else { break };
        start += travel * hit.t + hit.normal * hit.depth;
        used += (1.0 - used) * hit.t;
        carried = respond(carried * (1.0 - hit.t), hit.normal, 0.0, 0.0);
        let surface = c.velocity / scale.max(1e-9);
        let rests = (p.velocity - surface).dot(hit.normal) >= 2.5 * gained.dot(hit.normal).min(0.0);
        if !rests || !before.has(flags::TOUCHING) {
            p.strike(start - hit.normal * c.radius, hit.normal);
        }
        p.flags |= flags::TOUCHING;
        p.tumble.w *= (1.0 - c.friction).clamp(0.0, 1.0);
        let (lag, bounce) = if rests { (Vec3::ZERO, 0.0) } else { (gained, c.bounce) };
        let leaving = surface
            + respond(p.velocity - surface + lag * (used - 0.5), hit.normal, bounce, c.friction);
        p.velocity = leaving - lag * (used - 0.5);
        travel = (leaving + lag * (1.0 - used) * 0.5) * (1.0 - used) * seconds + carried;
        bounces += 1;
    }
    if bounces > 0 {
        p.position = start + if bounces == BOUNCES { Vec3::ZERO } else { travel };
        p.drift = (p.position - before.position) / m.dt.max(1e-9) - p.velocity * scale;
    }
}
