//! Holds every op of the conformance suite to what it declares. Storage and derivation rely on that.

use std::collections::BTreeSet;

use bytemuck::cast_slice_mut;
use glam::{Quat, Vec3};

use super::{
    Birth, EvalContext, Globals, Inputs, Neighbours, Op, Origin, Predicate, Replay, run_ops_on,
};
use crate::abi::attribute::RANK;
use crate::abi::{
    ATTRIBUTES, AttributeRow, Attributes, InstanceFrame, NeighbourEntry, Particle, StorageRule,
};
use crate::compile::compile;
use crate::conform::suite;
use crate::effect::Vertex;
use crate::math::random;

/// Gives an attribute a value that depends on `seed`: a fraction, or a small whole number.
fn scramble(p: &mut Particle, row: &AttributeRow, seed: u32) {
    let all: &mut [u32] = cast_slice_mut(std::slice::from_mut(p));
    for (at, word) in all.iter_mut().enumerate().skip(row.offset).take(row.words) {
        let value = 0.1 + 0.8 * random(seed, at as u32);
        *word = if row.is_float() { value.to_bits() } else { (value * 3.0) as u32 };
    }
}

/// The attributes that an op reads or writes without saying so, for the particle that `seed` gives.
fn undeclared(op: &Op, globals: &Globals, seed: u32) -> Vec<String> {
    let eval = EvalContext {
        dt: 0.4,
        time: 0.7,
        age: 0.4,
        life: 0.3,
        step_key: seed,
        particle_key: !seed,
    };
    let mut op = op.clone();
    op.predicate = Predicate::default();
    let run = |mut p: Particle| {
        run_ops_on(std::slice::from_ref(&op), &mut p, eval, globals);
        p
    };
    let mut start = Particle::default();
    ATTRIBUTES.iter().for_each(|row| scramble(&mut start, row, seed));
    start.parent_population = 0;
    let result = run(start);

    let is_changed = |row: &&AttributeRow| row.read(&start) != row.read(&result);
    let unwritten = ATTRIBUTES.iter().filter(|row| !op.writes.contains(row.set));
    let mut faults: Vec<_> =
        unwritten.filter(is_changed).map(|row| format!("writes {}", row.name)).collect();

    let always_there = Attributes::matching(|row| {
        matches!(row.storage, StorageRule::Core | StorageRule::Transient)
    }) - RANK;
    for row in ATTRIBUTES.iter().filter(|row| !(op.reads | always_there).contains(row.set)) {
        let mut other_start = start;
        scramble(&mut other_start, row, seed + 1000);
        let other = run(other_start);
        // An op may leave a word alone that it could have written.
        let depends = |output: &AttributeRow| {
            let [a, b, a_start, b_start] =
                [&result, &other, &start, &other_start].map(|p| output.read(p));
            (0..output.words)
                .any(|at| a[at] != b[at] && (a[at], b[at]) != (a_start[at], b_start[at]))
        };
        let accumulates = row.set.only_if(op.replay != Replay::Exact);
        faults.extend(
            (op.writes - accumulates).rows().any(depends).then(|| format!("reads {}", row.name)),
        );
    }
    faults
}

#[test]
fn ops_read_and_write_only_what_they_declare() {
    let frame = InstanceFrame {
        rotation: Quat::IDENTITY,
        scale: Vec3::ONE,
        length: 0.4,
        rate: 2.5,
        ..Default::default()
    };
    let inputs = Inputs { points: &[Vertex::default()], ..Default::default() };
    let (mut faults, mut checked) = (BTreeSet::new(), BTreeSet::new());
    for template in
        suite().unwrap().iter().flat_map(|case| compile(&case.effect).unwrap().templates)
    {
        let entry = NeighbourEntry {
            position: Vec3::splat(0.5),
            mass: 1.0,
            radius: 1.0,
            ..Default::default()
        };
        let mut neighbours = Neighbours::default();
        if template.neighbours.grid {
            neighbours.build_grid(template.config, &[(entry, 0.0)]);
        }
        let globals = Globals {
            frame: &frame,
            round: 0,
            inputs: &inputs,
            space: template.space,
            order: template.order,
            velocity_scale: 1.0,
            stored: template.layout.stored(),
            grids: &template.grids,
            state: Default::default(),
            attachments: Default::default(),
            all_neighbours: &[neighbours],
            population: 0,
            origin: Origin::after(&frame, 0),
            host_volumes: &template.host_volumes,
            birth: None,
        };
        let birth = Birth { pose: frame, ..Default::default() };
        let at_birth = Globals { birth: Some(&birth), ..globals };
        let births = template
            .emitters
            .iter()
            .chain([&template.ops.birth])
            .flatten()
            .map(|op| (op, &at_birth));
        let steps =
            template.ops.step.iter().chain(&template.ops.after_move).map(|op| (op, &globals));
        for (op, globals) in births.chain(steps) {
            let found = (0..8).flat_map(|seed| undeclared(op, globals, seed));
            faults.extend(
                found.map(|fault| format!("`{}` {fault} without declaring it", op.function)),
            );
            checked.insert(op.function.clone());
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(checked.len() > 50);
}
