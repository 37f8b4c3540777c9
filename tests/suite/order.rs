//! Near covers far, across all effects.

use motes::effect::Image;
use motes::glam::camera::{lh, rh};
use motes::glam::{Mat4, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles, vec3};
use motes::wgpu::{self, TextureFormat};
use motes::*;

use crate::support::*;

const SIDE: u32 = 64;
const DT: f32 = 1.0 / 60.0;

/// A colour's alpha tells the painter how it is blended.
const COVERS: (&str, f32) = ("(source: SourceAlpha, target: OneMinusSourceAlpha)", 0.6);
const ADDS: (&str, f32) = ("(source: SourceAlpha, target: One)", 0.2);
const PREMULTIPLIED: (&str, f32) = ("(source: One, target: OneMinusSourceAlpha)", 0.4);
const OPAQUE: (&str, f32) = ("(source: One, target: Zero)", 1.0);

/// An effect with a template of 8 particles for each renderer. `#` in a renderer stands for its material.
fn effect(renderers: &[(&str, (&str, f32))]) -> Effect {
    let (mut templates, mut emitters) = (String::new(), String::new());
    for (nth, (renderer, (blend, alpha))) in renderers.iter().enumerate() {
        let pass = format!("(blend: {blend}, cull: Back, depth_write: {})", *alpha == 1.0);
        let renderer = renderer.replace('#', &format!("material: (passes: [{pass}])"));
        let (green, size) = (0.9 - 0.4 * nth as f32, if *alpha == 1.0 { 0.7 } else { 2.5 });
        templates += &format!(
            r#"(name: "{nth}", life: 9, speed: 4, size: {size}, colour: (0.4, {green}, 0.3, {alpha}), renderers: [{renderer}]),"#
        );
        emitters += &format!(
            r#"(template: "{nth}", emission: Burst(8), shape: Sphere(radius: 2), angle: 180),"#
        );
    }
    ron(&format!("colour_space: Encoded, templates: [{templates}], emitters: [{emitters}]"))
}

struct Random(u32);

impl Random {
    fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        (((self.0 >> 15) ^ self.0).wrapping_mul(277_803_737) >> 8) as f32 / (1 << 24) as f32
    }

    fn below(&mut self, count: usize) -> usize {
        (self.unit() * count as f32) as usize
    }

    fn vector(&mut self) -> Vec3 {
        vec3(self.unit(), self.unit(), self.unit())
    }
}

/// The `nth` of eight kinds of camera, and whether its depth is reversed.
fn camera(nth: usize, eye: Vec3, forward: Vec3) -> (Camera, bool) {
    macro_rules! of {
        ($hand:ident) => {{
            use $hand::proj::directx::*;
            let projections = [
                perspective(0.15, 1.0, 1.0, 200.0),
                perspective_infinite_reverse(0.15, 1.0, 1.0),
                orthographic(-5.0, 5.0, -5.0, 5.0, 0.0, 200.0),
                orthographic(-5.0, 5.0, -5.0, 5.0, 200.0, 0.0),
            ];
            ($hand::view::look_to_mat4(eye, forward, Vec3::Y), projections[nth % 4])
        }};
    }
    let (view, projection) = if nth % 8 < 4 { of!(rh) } else { of!(lh) };
    (Camera::new(view, projection, [SIDE; 2]), nth % 2 == 1)
}

/// Draws each selection in turn. `reversed` is `None` for no depth attachment.
fn picture(
    particles: &mut Particles,
    target: Target,
    reversed: Option<bool>,
    camera: &Camera,
    selections: &[Selection],
) -> Image {
    let format = TextureFormat::Depth32Float;
    let target = match reversed {
        Some(true) => target.with_reversed_depth(format),
        Some(false) => target.with_depth(format),
        None => target,
    };
    let mut view = particles.view(target).unwrap();
    let [colour, depth] =
        [TextureFormat::Rgba8Unorm, format].map(|format| square_texture(format, 1, SIDE));
    let [colour_view, depth_view] =
        [&colour, &depth].map(|texture| texture.create_view(&Default::default()));
    GPU.submit(|encoder| {
        particles.prepare(encoder, &mut view, camera).unwrap();
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &colour_view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            depth_stencil_attachment: reversed
                .map(|reversed| cleared(&depth_view, f32::from(!reversed))),
            ..Default::default()
        });
        selections
            .iter()
            .for_each(|&selection| particles.draw_only(&mut pass, &view, selection).unwrap());
    });
    GPU.read_image(&colour).unwrap()
}

fn rgb(image: &Image) -> Vec<Vec3> {
    image
        .rgba()
        .chunks(4)
        .map(|pixel| Vec3::from([0, 1, 2].map(|c| f32::from(pixel[c]) / 255.0)))
        .collect()
}

/// Blends quads in the order given. A pixel whose centre is on an edge is `None`.
fn paint(quads: &[Quad], camera: &Camera) -> Vec<Option<Vec3>> {
    let mut pixels = vec![Some(Vec3::ZERO); (SIDE * SIDE) as usize];
    for quad in quads {
        let clip = |corner| (camera.projection * camera.view).project_point3(quad.corners[corner]);
        let corners = [0, 1, 3, 2]
            .map(|corner| (clip(corner).xy() * Vec2::new(0.5, -0.5) + 0.5) * SIDE as f32);
        let sides =
            [0, 1, 2, 3].map(|side| (corners[(side + 1) % 4] - corners[side]).normalize_or_zero());
        let (source, alpha) = (quad.colours[0].xyz(), quad.colours[0].w);
        let is = |(_, own): (&str, f32)| (alpha - own).abs() < 0.01;
        let light = if is(PREMULTIPLIED) { source } else { source * alpha };
        let kept = if is(ADDS) { 1.0 } else { 1.0 - alpha };
        for (pixel, nth) in pixels.iter_mut().zip(0..) {
            let centre = Vec2::new((nth % SIDE) as f32, (nth / SIDE) as f32) + 0.5;
            let edges =
                Vec4::from([0, 1, 2, 3].map(|side| sides[side].perp_dot(centre - corners[side])));
            // A box's far faces wind the other way, and cover the same pixels as its near ones.
            let inside = edges.min_element().max(-edges.max_element());
            if inside > -0.03 {
                *pixel = pixel
                    .filter(|_| inside > 0.03)
                    .map(|under| (light + under * kept).min(Vec3::ONE));
            }
        }
    }
    pixels
}

#[test]
fn random_scenes_match_a_painters_algorithm() {
    let trail =
        "Trail(#, spacing: 9, width: 0.5, colour: (clock: Life, linear: [(0, (1, 1, 1, 1))]))";
    // The first four are clouds, which may overlap.
    let effects = [
        effect(&[("Billboard(#)", COVERS)]),
        effect(&[("Billboard(#, layer: 3)", PREMULTIPLIED)]),
        effect(&[("Billboard(#, layer: -2)", COVERS)]),
        effect(&[("Billboard(#)", PREMULTIPLIED), ("Billboard(#)", COVERS)]),
        effect(&[("Billboard(#, sorting: None)", COVERS)]),
        effect(&[("Billboard(#, layer: 5)", ADDS)]),
        effect(&[
            ("Billboard(#, layer: 1)", ADDS),
            ("Billboard(#)", COVERS),
            ("Billboard(#, layer: 2, sorting: Distance)", COVERS),
        ]),
        effect(&[("Billboard(#, sorting: None)", PREMULTIPLIED), ("Billboard(#)", ADDS)]),
        effect(&[(trail, COVERS)]),
        effect(&[("Model(#, light: (0, 0, 0), layer: 9)", OPAQUE)]),
    ];
    let mut particles = engine();
    let ids = effects.each_ref().map(|effect| particles.add(effect).unwrap());
    for scene in 0..48 {
        let random = &mut Random(scene as u32);
        let (eye, forward) = (random.vector() * 99.0, (random.vector() - 0.5).normalize());
        let (camera, reversed) = camera(scene, eye, forward);
        let (mut quads, mut instances) = (Vec::new(), Vec::new());
        // Groups lie apart. Each has one instance of any effect, or three clouds that pass through each other.
        let mut groups =
            [20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 80.0].map(|depth| (random.unit(), depth));
        groups.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, depth) in groups {
            let (overlaps, mut group, mut is_cloud) = (random.below(4) == 0, Vec::new(), false);
            for _ in 0..if overlaps { 3 } else { 1 } {
                let chosen = random.below(if overlaps { 4 } else { effects.len() });
                is_cloud = chosen < 4;
                let place = Transform::at(eye + forward * depth + random.vector() * 2.0 - 1.0);
                let (seed, tint) = (random.0, (random.vector() * 0.9 + 0.1).extend(1.0));
                // The reference has this instance alone, so it decides nothing between instances.
                let mut alone = Reference::new();
                let id = alone.add(&effects[chosen]).unwrap();
                alone
                    .spawn_seeded(id, place, seed)
                    .and_then(|instance| alone.set_tint(instance, tint))
                    .unwrap();
                alone.update(6.0 * DT).unwrap();
                group.extend(alone.quads(&camera).unwrap());
                instances.push(particles.spawn_seeded(ids[chosen], place, seed).unwrap());
                particles.set_tint(instances[instances.len() - 1], tint).unwrap();
            }
            if is_cloud {
                group.sort_by(|a, b| {
                    b.corners[0].dot(forward).total_cmp(&a.corners[0].dot(forward))
                });
            }
            quads.push((depth, group));
        }
        quads.sort_by(|a, b| b.0.total_cmp(&a.0));
        let expected =
            paint(&quads.into_iter().flat_map(|(_, group)| group).collect::<Vec<_>>(), &camera);
        assert!(expected.iter().flatten().filter(|colour| **colour != Vec3::ZERO).count() > 500);

        advance(&mut particles, 6.0 * DT);
        let (target, depth) = match scene / 8 % 2 {
            0 => (plain_target().with_splats(Splats::Always), None),
            _ => (plain_target().with_culling(), Some(reversed)),
        };
        let found = rgb(&picture(&mut particles, target, depth, &camera, &[Selection::ALL]));
        for (nth, (found, expected)) in found.into_iter().zip(expected).enumerate() {
            // Each of up to a dozen blends rounds to half a step of 1/255.
            let matches = expected.is_none_or(|expected| found.abs_diff_eq(expected, 6.0 / 255.0));
            assert!(matches, "scene {scene}, pixel {nth}: {found} is not {expected:?}");
        }
        instances.into_iter().for_each(|instance| particles.kill(instance).unwrap());
    }
}

/// An effect of `count` puffs that cover the picture, from z = 0 back to z = −`length`.
fn puffs(colour: &str, count: u32, length: f32, renderer: &str) -> Effect {
    ron(&format!(
        "colour_space: Encoded, templates: [(life: 9, speed: 0, size: 99, colour: {colour}, renderers: [Billboard({renderer})])],
        emitters: [(emission: Burst({count}), position: (0, 0, {}), shape: Box(size: (0, 0, {length})))]",
        -length / 2.0
    ))
}

const ALPHA: &str =
    "material: (passes: [(blend: (source: SourceAlpha, target: OneMinusSourceAlpha))])";

/// An engine with an instance of each effect at each of its z.
fn scene(effects: &[(Effect, &[f32])]) -> Particles {
    let mut particles = engine();
    for (effect, places) in effects {
        let id = particles.add(effect).unwrap();
        for z in *places {
            particles.spawn(id, Transform::at(Vec3::Z * *z)).unwrap();
        }
    }
    advance(&mut particles, DT);
    particles
}

/// The colour that a camera at z = 100 sees.
fn colour_of(particles: &mut Particles, target: Target, selections: &[Selection]) -> Vec3 {
    let (camera, _) = camera(2, Vec3::Z * 100.0, Vec3::NEG_Z);
    rgb(&picture(particles, target, None, &camera, selections))[0]
}

#[test]
fn instances_that_lie_apart_keep_their_order_when_slices_run_out() {
    let mut particles = scene(&[
        (puffs("(1, 0, 0, 0.5)", 1, 0.0, ALPHA), &[30.0, 10.0]),
        (puffs("(0, 0, 1, 0.5)", 1, 0.0, ALPHA), &[20.0]),
        (puffs("(0, 0, 0, 0.5)", 1500, 9.0, ALPHA), &[0.0]),
        (puffs("(0, 0, 0, 0.5)", 1500, 9.0, ALPHA), &[0.0]),
    ]);
    let colour = colour_of(&mut particles, plain_target().with_slices(8), &[Selection::ALL]);
    assert_near3(colour, vec3(0.625, 0.0, 0.25), 0.01);
}

#[test]
fn more_effects_than_slices_are_in_order_whatever_the_order_of_adding() {
    // Each nearer puff is greener, and the nearest is added first.
    let green = |nth: u32| 1.0 - (nth % 4) as f32 / 3.0;
    let places: Vec<_> = (0..40).map(|nth| [-(nth as f32)]).collect();
    let puff = |nth| puffs(&format!("(0, {}, 0, 0.5)", green(nth)), 1, 0.0, ALPHA);
    let effects: Vec<_> = (0..).zip(&places).map(|(nth, z)| (puff(nth), &z[..])).collect();
    let expected = (0..40).rev().fold(0.0, |under, nth| green(nth).midpoint(under));
    assert_near3(
        colour_of(&mut scene(&effects), plain_target(), &[Selection::ALL]),
        Vec3::Y * expected,
        0.01,
    );
}

/// Each instance shows in the picture, since it is the nearest one in one of the ranges of depth.
#[test]
fn many_instances_of_many_effects_are_in_order_by_default() {
    let (mut particles, random) = (engine(), &mut Random(7));
    let mut effects = Vec::new();
    for nth in 0..30 {
        // Every third effect adds light over its smoke.
        let glow = format!(
            "{ALPHA}), Billboard(layer: 1, {}",
            ALPHA.replace("OneMinusSourceAlpha", "One")
        );
        let renderers = if nth % 3 == 0 { &glow } else { ALPHA };
        effects.push(particles.add(&puffs("(1, 1, 1, 0.5)", 1, 0.0, renderers)).unwrap());
    }
    let mut layers = Vec::new();
    for nth in 0..300 {
        let (effect, tint) = (random.below(30), random.vector() * 0.5);
        let instance = particles.spawn(effects[effect], Transform::at(Vec3::Z * 0.25 * nth as f32));
        particles.set_tint(instance.unwrap(), tint.extend(1.0)).unwrap();
        layers.push((tint, effect % 3 == 0));
    }
    advance(&mut particles, DT);
    let target = plain_target().with_depth_ranges();
    for shown in (4..=300).step_by(4) {
        let paint = |under: Vec3, &(tint, glows): &(Vec3, bool)| {
            (under.midpoint(tint) + tint * 0.5 * f32::from(glows)).min(Vec3::ONE)
        };
        let expected = layers[..shown].iter().fold(Vec3::ZERO, paint);
        let selection = Selection::ALL.depths(100.125 - 0.25 * shown as f32..);
        assert_near3(colour_of(&mut particles, target, &[selection]), expected, 0.01);
    }
}

#[test]
fn ranges_of_depth_divide_trails_and_meshes() {
    let pass = "material: (passes: [(blend: (source: One, target: One), cull: None)])";
    let trail =
        format!("Trail({pass}, spacing: 99, colour: (clock: Life, linear: [(0, (1, 1, 1))]))");
    for renderer in [trail, format!("Model({pass}, light: (0, 0, 0))")] {
        let effect = ron(&format!(
            r#"colour_space: Encoded, templates: [(speed: 60, size: 4, renderers: [{renderer}])], emitters: [
                (emission: Burst(1), colour: (1, 0, 0), position: (0, -0.7, 20)), (emission: Burst(1), colour: (0, 1, 0), position: (0, -0.7, 0)),
            ]"#
        ));
        let mut particles = scene(&[(effect, &[0.0])]);
        advance(&mut particles, DT);
        let (camera, _) = camera(2, Vec3::Z * 100.0, Vec3::NEG_Z);
        for (selection, expected) in
            [(Selection::ALL.depths(..90.0), Vec3::X), (Selection::ALL.depths(90.0..), Vec3::Y)]
        {
            let pixels = rgb(&picture(
                &mut particles,
                plain_target().with_depth_ranges(),
                None,
                &camera,
                &[selection],
            ));
            assert_eq!(pixels.into_iter().fold(Vec3::ZERO, Vec3::max), expected, "{renderer}");
        }
    }
}

#[test]
fn soft_particles_fade_alike_for_cameras_of_either_hand() {
    let mut particles = scene(&[(
        puffs("(1, 1, 1)", 1, 0.0, "material: (passes: [()], soft: (distance: 4))"),
        &[0.0],
    )]);
    let mut view = particles.view(plain_target().with_scene_depth(1)).unwrap();
    // The particle is 100 away, and the scene 101 of 200.
    view.set_scene_depth(&depth_texture(0.505, 1)).unwrap();
    for nth in [2, 6] {
        let (mut camera, _) = camera(nth, Vec3::Z * 100.0, Vec3::NEG_Z);
        camera.viewport = [16; 2];
        draw_all(&mut particles, &mut view, &camera).expect([8, 8], [0.25; 3]);
    }
}

#[test]
fn layers_hold_in_an_effect_with_more_ranks_than_a_view_tells_apart() {
    let template = |name: &str, colour: &str, z: f32, first_layer: i32| {
        let renderers: String = (first_layer..first_layer + 40)
            .map(|layer| format!("Billboard(layer: {layer}, {ALPHA}),"))
            .collect();
        (
            format!(
                r#"(name: "{name}", speed: 0, size: 99, colour: {colour}, renderers: [{renderers}]),"#
            ),
            format!(r#"(template: "{name}", emission: Burst(1), position: (0, 0, {z})),"#),
        )
    };
    // The far template has the last layers, so it covers the near one.
    let (templates, emitters): (String, String) =
        [template("far", "(1, 0, 0)", -2.0, 40), template("near", "(0, 1, 0)", 2.0, 0)]
            .into_iter()
            .unzip();
    let effect =
        ron(&format!("colour_space: Encoded, templates: [{templates}], emitters: [{emitters}]"));
    let mut particles =
        scene(&[(puffs("(0, 0, 1, 0.5)", 1, 0.0, ALPHA), &[20.0]), (effect, &[0.0])]);
    assert_near3(
        colour_of(&mut particles, plain_target(), &[Selection::ALL]),
        vec3(0.5, 0.0, 0.5),
        0.01,
    );
}

#[test]
fn every_pass_of_a_far_instance_comes_before_a_near_one() {
    let passes = "material: (passes: [(blend: (source: SourceAlpha, target: OneMinusSourceAlpha), colour: (0, 0, 0, 0.5)), (colour: (0.5, 0, 0, 1))])";
    let mut particles = scene(&[(puffs("(1, 1, 1)", 1, 0.0, passes), &[9.0, 0.0])]);
    assert_near3(
        colour_of(&mut particles, plain_target(), &[Selection::ALL]),
        Vec3::X * 0.75,
        0.01,
    );
}

#[test]
fn layers_and_then_the_order_of_adding_decide_at_equal_depths() {
    let mut particles = scene(&[
        (puffs("(1, 0, 0, 0.5)", 1, 0.0, &format!("layer: 1, {ALPHA}")), &[5.0]),
        (puffs("(0, 1, 0, 0.5)", 1, 0.0, ALPHA), &[5.0]),
        (puffs("(0, 0, 1, 0.5)", 1, 0.0, &format!("sorting: None, {ALPHA}")), &[5.0]),
    ]);
    assert_near3(
        colour_of(&mut particles, plain_target(), &[Selection::ALL]),
        vec3(0.5, 0.125, 0.25),
        0.01,
    );
}

#[test]
fn selections_draw_layers_and_ranges_of_depth() {
    let mut particles = scene(&[
        (puffs("(1, 0, 0, 0.5)", 1, 0.0, &format!("layer: 1, {ALPHA}")), &[0.0, 20.0]),
        (puffs("(0, 1, 0, 0.5)", 1, 0.0, ALPHA), &[10.0, 30.0]),
    ]);
    let (all, target) = (Selection::ALL, plain_target().with_depth_ranges());
    for (selections, expected) in [
        (&[all][..], [0.3125, 0.625]),
        (&[all.depths(80.0..), all.depths(..80.0)], [0.3125, 0.625]),
        (&[all.depths(80.0..=90.0)], [0.5, 0.25]),
        (&[all.depths(..80.0)], [0.0, 0.5]),
        (&[all.layers(..1), all.layers(1..)], [0.75, 0.1875]),
    ] {
        assert_near3(
            colour_of(&mut particles, target, selections),
            Vec2::from(expected).extend(0.0),
            0.01,
        );
    }
    let mut view = particles.view(plain_target()).unwrap();
    draw_picture(&mut particles, &mut view, &flat_camera(), |particles, pass, view| {
        let error = particles.draw_only(pass, view, all.depths(..1.0)).unwrap_err();
        assert!(error.to_string().contains("with_depth_ranges"), "{error}");
    });
}

#[test]
fn more_batches_than_one_digit_counts_stay_in_order() {
    let hidden = puffs("(0, 1, 0, 0.5)", 1, 0.0, ALPHA);
    let mut many = hidden.clone();
    many.templates[0].renderers = vec![hidden.templates[0].renderers[0].clone(); 60];
    let mut effects = vec![(puffs("(1, 0, 0, 1)", 1, 0.0, ALPHA), &[10.0][..])];
    effects.extend([(); 5].map(|()| (many.clone(), &[0.0][..])));
    effects.push((puffs("(0, 0, 1, 0.5)", 1, 0.0, ALPHA), &[5.0, 20.0]));
    let colour = colour_of(&mut scene(&effects), plain_target().with_slices(4), &[Selection::ALL]);
    assert_near3(colour, vec3(0.5, 0.0, 0.5), 0.01);
}

#[test]
fn dispatches_and_draws_do_not_grow_with_instances_nor_sorts_with_effects() {
    let usage = |effects: usize, instances: usize| {
        let places = vec![0.0; instances];
        let mut particles = scene(&vec![(puffs("(1, 1, 1)", 9, 1.0, ALPHA), &places[..]); effects]);
        let mut view = particles.view(plain_target()).unwrap();
        GPU.submit(|encoder| particles.prepare(encoder, &mut view, &flat_camera())).unwrap();
        (view.usage().dispatches, view.usage().draws)
    };
    assert_eq!(usage(2, 1), usage(2, 500));
    // A further effect has only its expansion, and many small ones share that.
    assert_eq!([usage(3, 1).0 - 1, usage(30, 1).0 + 1], [usage(2, 1).0; 2]);
}

#[test]
fn a_left_handed_camera_sees_the_mirror_image_as_a_right_handed_one_sees_the_effect() {
    let textured = r#"material: (passes: [(blend: (source: SourceAlpha, target: OneMinusSourceAlpha), cull: Back, layers: [(frames: ["motes:leaves"])])])"#;
    let renderers = [
        "",
        "facing: Motion,",
        "accurate_facing: true,",
        "facing: AlongVelocity,",
        "facing: Upright,",
    ]
    .map(|facing| format!("Billboard({facing} {textured})"));
    let model = r#"Model(light: (0, 0, 0), material: (passes: [(blend: (source: One, target: Zero), cull: Back, layers: [(frames: ["motes:leaves"])])]))"#;
    for renderer in
        renderers.into_iter().chain([format!("Trail({textured}, spacing: 0.5)"), model.into()])
    {
        let effect = ron(&format!(
            "templates: [(speed: 20, size: 2, renderers: [{renderer}])], emitters: [(emission: Burst(6), angle: 180)]"
        ));
        let [right, left] = [1.0, -1.0].map(|mirror| {
            let (mut particles, scale) = (engine(), vec3(1.0, 1.0, mirror));
            let id = particles.add(&effect).unwrap();
            particles.spawn(id, Transform { scale, ..Transform::IDENTITY }).unwrap();
            advance(&mut particles, 9.0 * DT);
            let (mut camera, _) = camera(0, Vec3::Z * 70.0, Vec3::NEG_Z);
            let flip = Mat4::from_scale(scale);
            (camera.view, camera.projection) =
                (flip * camera.view * flip, camera.projection * flip);
            rgb(&picture(&mut particles, plain_target(), None, &camera, &[Selection::ALL]))
        });
        assert!(right.iter().filter(|colour| colour.x > 0.1).count() > 50, "{renderer}");
        let differing = right.iter().zip(left).filter(|(a, b)| !a.abs_diff_eq(*b, 2.0 / 255.0));
        assert_eq!(differing.count(), 0, "{renderer}");
    }
}

#[test]
fn only_format_2_sorts_unasked() {
    for (version, is_sorted) in [(1, false), (2, true)] {
        let text = format!(
            "(version: {version}, templates: [(speed: 0, renderers: [Billboard(material: (blend: Alpha))])],
            emitters: [(emission: Burst(20), shape: Box(size: (0, 0, 9)))])"
        );
        on_both(&load_clean(&[("a.ron", text.as_bytes())]), DT, |run| {
            assert_eq!(run.play_to(1).centres().is_sorted_by_key(|centre| centre.z), is_sorted);
        });
    }
}

#[test]
fn sorted_smoke_keeps_its_true_depth_beside_far_flung_sparks() {
    let smoke_and_sparks = ron(&format!(
        r#"colour_space: Encoded, templates: [
            (name: "smoke", life: 9, speed: 0, size: 99, colour: (1, 0, 0, 0.5), renderers: [Billboard({ALPHA})]),
            (name: "sparks", life: 9, speed: 0, size: 0.1),
        ], emitters: [
            (template: "smoke", emission: Burst(1), position: (0, 0, 3)), (template: "smoke", emission: Burst(1), position: (0, 0, -3)),
            (template: "sparks", emission: Burst(50), shape: Box(size: (0, 0, 60))),
        ]"#
    ));
    let mut particles =
        scene(&[(smoke_and_sparks, &[0.0]), (puffs("(0, 0, 1, 0.5)", 1, 0.0, ALPHA), &[2.0])]);
    assert_near3(
        colour_of(&mut particles, plain_target(), &[Selection::ALL]),
        vec3(0.625, 0.0, 0.25),
        0.01,
    );
}

#[test]
fn unsorted_clouds_side_by_side_do_not_swap_as_particles_come_and_go() {
    let chimney = |colour| {
        let renderer = format!("Billboard(sorting: None, {ALPHA})");
        ron(&format!(
            "colour_space: Encoded, templates: [(life: 0.5, speed: 3, size: 99, colour: {colour}, renderers: [{renderer}, {renderer}])],
            emitters: [(emission: Rate(60), angle: 180)]"
        ))
    };
    let mut particles = scene(&[(chimney("(1, 0, 0)"), &[0.0]), (chimney("(0, 1, 0)"), &[0.0])]);
    for _ in 0..20 {
        advance(&mut particles, 0.25);
        assert_eq!(colour_of(&mut particles, plain_target(), &[Selection::ALL]), Vec3::Y);
    }
}

#[test]
fn instances_in_different_segments_of_a_pool_are_in_order() {
    // Each instance has room for 6,000 long trails, so two do not fit in one binding.
    let effect = ron(&format!(
        "colour_space: Encoded, emitters: [(emission: Rate(60))], templates: [(life: 100, speed: 0, size: 99,
            renderers: [Billboard({ALPHA}), Trail(nodes: 250, material: (passes: []))])]"
    ));
    let mut particles = engine();
    let id = particles.add(&effect).unwrap();
    for (z, tint) in [(9.0, Vec3::X), (0.0, Vec3::Y)] {
        let instance = particles.spawn(id, Transform::at(Vec3::Z * z)).unwrap();
        particles.set_tint(instance, tint.extend(1.0)).unwrap();
    }
    advance(&mut particles, 2.0 * DT);
    assert_eq!(colour_of(&mut particles, plain_target(), &[Selection::ALL]), Vec3::X);
    assert_eq!(
        colour_of(&mut particles, plain_target().with_slices(0), &[Selection::ALL]),
        Vec3::Y
    );
}
