//! Bounds, culling, the host's order and pipelines, lighting, fog and multisampling.

use motes::glam::{Quat, Vec3, Vec4, vec3, vec4};
use motes::wgpu::{self, TextureFormat};
use motes::*;

use crate::support::*;

const MIDDLE: [usize; 2] = [8, 8];
/// An untextured material that is blended by its alpha.
const PLAIN: &str =
    "material: (passes: [(blend: (source: SourceAlpha, target: OneMinusSourceAlpha))])";

/// One still particle of size 8 with this renderer.
fn square(renderer: &str, emitter: &str) -> Effect {
    ron(&format!(
        "colour_space: Encoded, templates: [(size: 8, speed: 0, renderers: [{renderer}])], emitters: [(emission: Burst(1), {emitter})]"
    ))
}

fn show(particles: &mut Particles, effect: &Effect, places: &[Vec3]) -> (EffectId, Vec<Instance>) {
    let id = particles.add(effect).unwrap();
    let instances =
        places.iter().map(|place| particles.spawn(id, Transform::at(*place)).unwrap()).collect();
    advance(particles, 0.02);
    (id, instances)
}

fn bounds(particles: &mut Particles) -> Vec<(Instance, Bounds)> {
    GPU.submit(|encoder| particles.read_bounds(encoder)).unwrap().wait().unwrap()
}

#[test]
fn bounds_hold_every_vertex_from_every_side() {
    let wanted =
        ["native/facings", "native/trails", "native/renderers", "native/hosted", "pu/placed"];
    let mut particles = engine();
    let mut view = particles.view(plain_target()).unwrap();
    let cases: Vec<_> = conform::suite()
        .unwrap()
        .into_iter()
        .filter(|case| wanted.contains(&&*case.name))
        .collect();
    assert!(cases.len() >= 4);
    for case in cases {
        let id = particles.add(&case.effect).unwrap();
        let instance = particles.spawn(id, uneven_transform()).unwrap();
        particles.set_size(instance, 2.0).unwrap();
        (0..3).for_each(|_| advance(&mut particles, 0.21));
        let [(_, Bounds { min, max })] = bounds(&mut particles)[..] else {
            panic!("{}", case.name)
        };
        for eye in [vec3(0.0, 0.0, 90.0), vec3(-40.0, 70.0, 3.0)] {
            let shown =
                quads(&mut particles, &mut view, &Camera::look_at(eye, Vec3::ZERO, [16, 16]));
            let outside = shown
                .iter()
                .flat_map(|quad| quad.corners)
                .find(|corner| corner.clamp(min, max) != *corner);
            assert!(
                shown.len() > 9 && outside.is_none(),
                "{}: {outside:?} is not within {min} and {max}",
                case.name
            );
        }
        particles.remove(id).unwrap();
    }
}

#[test]
fn bounds_are_close_and_each_instances_own() {
    let mut particles = engine();
    let places = [Vec3::X * -50.0, vec3(3.0, 2.0, 1.0)];
    let (id, instances) = show(&mut particles, &square("Billboard()", ""), &places);
    particles.spawn(id, Transform::IDENTITY).unwrap();
    let found = bounds(&mut particles);
    assert_eq!(found.iter().map(|entry| entry.0).collect::<Vec<_>>(), instances);
    for ((_, Bounds { min, max }), place) in found.into_iter().zip(places) {
        // Half the quad's width and half its height.
        assert_near3(min, place - 8.0, 0.02);
        assert_near3(max, place + 8.0, 0.02);
    }
}

#[test]
fn an_orbit_looks_the_same_with_culling_and_culling_changes_no_state() {
    let effect = ron(
        "templates: [(size: 2, affectors: [Collide(position: (0, -1, 0))], renderers: [Billboard(sorting: Depth, material: (blend: Alpha)), Trail(), Model(), Light()])],
         emitters: [(emission: Rate(40), angle: 180, speed: 4, colour: (min: (0, 0, 0), max: (1, 1, 1)))]",
    );
    let mut particles = engine();
    let [mut whole, mut culled] = [plain_target(), plain_target().with_culling()]
        .map(|target| particles.view(target).unwrap());
    let id = particles.add(&effect).unwrap();
    let ring = |nth: u32| Quat::from_rotation_y(nth as f32 * 0.5) * Vec3::Z * 15.0;
    let instances: Vec<_> = (0..12)
        .map(|nth| particles.spawn_seeded(id, Transform::at(ring(nth)), 1).unwrap())
        .collect();
    for turn in 0..12 {
        advance(&mut particles, 0.07);
        let camera = Camera::look_at(Vec3::ZERO, ring(turn) + Vec3::X, [16, 16]);
        let pictures =
            [&mut culled, &mut whole].map(|view| draw_all(&mut particles, view, &camera));
        assert!(pictures[0] == pictures[1] && pictures[0].lit() > 0, "turn {turn}");
        let [some, all] =
            [&mut culled, &mut whole].map(|view| quads(&mut particles, view, &camera).len());
        assert!(some * 2 < all, "{some} of {all}");
        let lights =
            GPU.submit(|encoder| particles.read_lights(encoder, &culled)).unwrap().wait().unwrap();
        assert_eq!(lights.len() as u64, counts(&particles).live);
    }
    let velocities = instances.iter().map(|instance| {
        read(&mut particles, *instance).iter().map(|p| p.velocity.y).collect::<Vec<_>>()
    });
    assert!(velocities.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]));
}

#[test]
fn the_host_draws_single_instances_in_its_own_order_each_sorted_within_itself() {
    let mut effect = square(
        &format!("Billboard(sorting: Depth, {PLAIN})"),
        "position: (0, 0, 1), colour: (1, 1, 1, 0.5)",
    );
    effect
        .emitters
        .push(square("", "position: (0, 0, -1), colour: (0, 0, 0, 0.5)").emitters.remove(0));
    let mut particles = engine();
    let (_, instances) = show(&mut particles, &effect, &[Vec3::Z * 0.5, Vec3::ZERO]);
    instances
        .iter()
        .zip([vec4(1.0, 0.0, 0.0, 1.0), vec4(0.0, 1.0, 0.0, 1.0)])
        .for_each(|(instance, tint)| particles.set_tint(*instance, tint).unwrap());
    advance(&mut particles, 0.0);
    let [mut together, mut apart] = [plain_target(), plain_target().with_separate_instances()]
        .map(|target| particles.view(target).unwrap());
    draw_all(&mut particles, &mut together, &flat_camera()).expect(MIDDLE, [0.5, 0.25, 0.0]);
    for (order, expected) in
        [(&[0][..], [0.5, 0.0, 0.0]), (&[0, 1], [0.125, 0.5, 0.0]), (&[1, 0], [0.5, 0.125, 0.0])]
    {
        let picture =
            draw_picture(&mut particles, &mut apart, &flat_camera(), |particles, pass, view| {
                order.iter().for_each(|&nth| {
                    particles
                        .draw_only(pass, view, Selection::ALL.instance(instances[nth]))
                        .unwrap()
                });
            });
        picture.expect(MIDDLE, expected);
    }
    draw_picture(&mut particles, &mut together, &flat_camera(), |particles, pass, view| {
        assert!(matches!(
            particles.draw_only(pass, view, Selection::ALL.instance(instances[0])),
            Err(Error::InvalidArgument(_))
        ));
    });
}

#[test]
fn the_host_draws_layers_phases_and_effects_apart() {
    let adding = |layer: i32, colour: &str| {
        square(
            &format!("Billboard(layer: {layer}, material: (passes: [()]))"),
            &format!("colour: {colour}"),
        )
    };
    let mut particles = engine();
    let mut view = particles.view(plain_target()).unwrap();
    let ids = [adding(-1, "(1, 0, 0)"), adding(0, "(0, 1, 0)"), adding(3, "(0, 0, 1)")]
        .map(|effect| show(&mut particles, &effect, &[Vec3::ZERO]).0);
    for (selection, expected) in [
        (Selection::ALL.layers(..0), [1.0, 0.0, 0.0]),
        (Selection::ALL.layers(0..=3).phase(Phase::Blended), [0.0, 1.0, 1.0]),
        (Selection::ALL.effect(ids[2]), [0.0, 0.0, 1.0]),
        (Selection::ALL.phase(Phase::Opaque), [0.0; 3]),
    ] {
        draw_picture(&mut particles, &mut view, &flat_camera(), |particles, pass, view| {
            particles.draw_only(pass, view, selection).unwrap()
        })
        .expect(MIDDLE, expected);
    }
}

#[test]
fn the_host_draws_the_expanded_buffers_with_its_own_pipeline() {
    let mut particles = engine();
    let mut view = particles.view(plain_target()).unwrap();
    for renderer in
        ["Billboard(material: (passes: []))", "Model(material: (passes: []), light: (0, 0, 0))"]
    {
        let effect = square(renderer, "colour: (0, 0, 0.5)");
        let (id, _) = show(&mut particles, &effect, &[Vec3::X * 4.0]);
        let expanded = particles.expanded(id, 0, 0).unwrap();
        // motes's own shaders use these names too.
        let source = format!(
            "{} struct Vertex {{ @builtin(position) clip: vec4f, @location(0) colour: vec4f }}
             @vertex fn vertex(@builtin(vertex_index) v: u32, @builtin(instance_index) i: u32) -> Vertex {{
                 let corner = motes_vertex(v, i);
                 return Vertex(corner.clip, corner.colour + vec4f(corner.centre / 4.0, 0.0));
             }}
             @fragment fn unit(in: Vertex) -> @location(0) vec4f {{ return in.colour; }}",
            expanded.wgsl()
        );
        let module = &GPU.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let layout = GPU.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(expanded.layout())],
            ..Default::default()
        });
        let pipeline = GPU.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(TextureFormat::Rgba8Unorm.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        assert_eq!(draw_all(&mut particles, &mut view, &flat_camera()).lit(), 0);
        let picture =
            draw_picture(&mut particles, &mut view, &flat_camera(), |particles, pass, view| {
                pass.set_pipeline(&pipeline);
                particles.draw_expanded(pass, view, &expanded, Selection::ALL).unwrap();
                particles.replace(id, &effect).unwrap();
                assert_eq!(
                    particles.draw_expanded(pass, view, &expanded, Selection::ALL),
                    Err(Error::StaleHandle)
                );
            });
        assert_eq!(picture.lit(), 64);
        picture.expect([12, 8], [1.0, 0.0, 0.5]);
        assert!(particles.expanded(id, 0, 1).is_err());
    }
}

#[test]
fn light_falls_on_meshes_by_their_normals_and_on_lit_quads_as_on_a_ball() {
    let mut particles = engine();
    let mut view = particles.view(plain_target()).unwrap();
    let encoded = |light: Vec3| light.powf(1.0 / 2.2).to_array();
    let (ambient, sun) = (vec3(0.1, 0.0, 0.2), vec3(0.5, 0.8, 0.0));
    let direction = vec3(3.0, 0.0, 4.0) / 5.0;
    let (mesh, _) = show(&mut particles, &square("Model()", ""), &[Vec3::ZERO]);
    view.set_lighting(Some(Lighting::new(ambient, direction * 7.0, sun))).unwrap();
    draw_all(&mut particles, &mut view, &flat_camera())
        .expect(MIDDLE, encoded(ambient + sun * 0.8));
    particles.remove(mesh).unwrap();
    show(
        &mut particles,
        &square("Billboard(material: (passes: [(lit: true)]))", ""),
        &[Vec3::ZERO],
    );
    let picture = draw_all(&mut particles, &mut view, &flat_camera());
    for x in [5, 8, 11] {
        let side = (x as f32 + 0.5 - 8.0) / 4.0;
        let normal = vec3(side, -0.125, (1.0 - side * side - 0.125f32.powi(2)).sqrt());
        picture.expect([x, 8], encoded(ambient + sun * (normal.dot(direction) * 0.5 + 0.5)));
    }
    view.set_lighting(None).unwrap();
    draw_all(&mut particles, &mut view, &flat_camera()).expect(MIDDLE, [1.0; 3]);
    assert!(view.set_lighting(Some(Lighting::new(-ambient, direction, sun))).is_err());
}

#[test]
fn fog_tints_what_covers_and_fades_what_adds() {
    let mut particles = engine();
    let mut view = particles.view(plain_target().with_fog()).unwrap();
    // The particle is red and 10 away, and the fog is blue.
    let falloffs = [
        (FogFalloff::Linear(4.0, 28.0), 0.75),
        (FogFalloff::Exponential(0.05), (-0.5f32).exp()),
        (FogFalloff::ExponentialSquared(0.05), (-0.25f32).exp()),
    ];
    for (material, fades, covers) in [
        (PLAIN, 1.0, 1.0),
        ("material: (passes: [()])", 1.0, 0.0),
        ("material: (passes: [(fogged: false)])", 0.0, 0.0),
    ] {
        let (id, _) = show(
            &mut particles,
            &square(&format!("Billboard({material})"), "colour: (1, 0, 0)"),
            &[Vec3::ZERO],
        );
        for (falloff, left) in falloffs {
            view.set_fog(Some(Fog::new(Vec3::Z, falloff))).unwrap();
            draw_all(&mut particles, &mut view, &flat_camera())
                .expect(MIDDLE, [1.0 - (1.0 - left) * fades, 0.0, (1.0 - left) * covers]);
        }
        particles.remove(id).unwrap();
    }
    assert!(view.set_fog(Some(Fog::new(Vec3::Z, FogFalloff::Linear(2.0, 1.0)))).is_err());
    assert!(
        particles
            .view(plain_target())
            .unwrap()
            .set_fog(Some(Fog::new(Vec3::Z, falloffs[0].0)))
            .is_err()
    );
    let script = [
        ("a.particle", &b"particle_system A { material M\n emitter Point { } }"[..]),
        ("a.material", b"material M { technique { pass { fog_override true none } } }"),
    ];
    assert!(!billboard(&mut load_clean(&script)).material.passes[0].fogged);
}

#[test]
fn a_multisampled_float_target_keeps_light_beyond_one_and_softens_against_its_depth() {
    let mut effect = square(
        "Billboard(material: (passes: [()], soft: (distance: 4)))",
        "colour: (8, 2, 0), position: (0.5, 0, 0)",
    );
    effect.colour_space = effect::ColourSpace::Linear;
    let mut particles = engine();
    show(&mut particles, &effect, &[Vec3::ZERO]);
    let (format, depth) = (TextureFormat::Rgba16Float, depth_texture(0.6, 4));
    let mut view = particles
        .view(Target::new(format).with_samples(4).with_depth(depth.format()).with_scene_depth(4))
        .unwrap();
    view.set_scene_depth(&depth).unwrap();
    let (samples, resolved) = (square_texture(format, 4, 16), attachment(format));
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let buffer = GPU.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 256 * 16,
        usage,
        mapped_at_creation: false,
    });
    let (done, mapped) = std::sync::mpsc::channel();
    GPU.submit(|encoder| {
        particles.prepare(encoder, &mut view, &flat_camera()).unwrap();
        let [samples, target, depth] =
            [&samples, &resolved, &depth].map(|texture| texture.create_view(&Default::default()));
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &samples,
                depth_slice: None,
                resolve_target: Some(&target),
                ops: Default::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: None,
                stencil_ops: None,
            }),
            ..Default::default()
        });
        particles.draw_only(&mut pass, &view, Selection::ALL.phase(Phase::Blended)).unwrap();
        drop(pass);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
        encoder.copy_texture_to_buffer(
            resolved.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            resolved.size(),
        );
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
            done.send(result).unwrap()
        });
    });
    GPU.wait().unwrap();
    mapped.recv().unwrap().unwrap();
    let bytes = buffer.get_mapped_range(..).unwrap();
    let half = |at: usize| {
        f32::from_bits(u32::from(u16::from_le_bytes([bytes[at], bytes[at + 1]])) << 13)
            * 2f32.powi(112)
    };
    let pixel = |x: usize| {
        Vec4::from([0, 2, 4, 6].map(|channel| half(8 * 256 + x * 8 + channel))).truncate()
    };
    // The scene is 2 behind the quad, whose edge covers half of a pixel.
    assert_near3(pixel(8), vec3(4.0, 1.0, 0.0), 0.02);
    assert_near3(pixel(12), vec3(2.0, 0.5, 0.0), 0.02);
}

#[test]
fn equal_depths_keep_their_order_through_births_and_deaths() {
    let effect = ron("templates: [(speed: 0, life: (min: 0.05, max: 0.4), renderers: [Billboard(sorting: Depth)])],
                      emitters: [(emission: Rate(300), position: ((clock: System, linear: [(0, 0), (9, 90)]), 0, 0))]");
    on_both(&effect, 0.02, |run| {
        for frame in [20, 21, 40] {
            let shown = run.play_to(frame).quads(&flat_camera());
            assert!(shown.len() > 30 && shown.is_sorted_by_key(|quad| quad.corners[0].x));
        }
    });
}

#[test]
fn a_view_shows_the_instances_whose_masks_share_a_bit_with_its_own() {
    let additive = r#"Billboard(material: (texture: "motes:white", blend: Add))"#;
    for (renderer, splats) in [
        (additive, Splats::Never),
        (additive, Splats::Always),
        ("Model()", Splats::Never),
        ("Trail(width: 2)", Splats::Never),
    ] {
        let effect = ron(&format!(
            "templates: [(size: 3, speed: 20, life: 9, renderers: [{renderer}])], emitters: [(emission: Burst(1), position: (0, -3, 0))]"
        ));
        let mut particles = engine();
        let (id, instances) = show(&mut particles, &effect, &[Vec3::X * -4.0, Vec3::X * 4.0]);
        particles.set_view_mask(instances[0], 0b011).unwrap();
        particles.set_view_mask(instances[1], 0b110).unwrap();
        advance(&mut particles, 0.15);
        let mut view = particles.view(plain_target().with_masks().with_splats(splats)).unwrap();
        for (mask, expected) in
            [(0b1, [true, false]), (0b10, [true; 2]), (0b100, [false, true]), (0b1000, [false; 2])]
        {
            view.set_mask(mask).unwrap();
            let picture = draw_all(&mut particles, &mut view, &flat_camera());
            let shown = [4, 12].map(|x| picture.at(x, 8).truncate() != Vec3::ZERO);
            assert_eq!(shown, expected, "{renderer} with the mask {mask:b}");
            assert_eq!(particles.has_draws(&view, Selection::ALL), expected != [false; 2]);
        }
        particles.remove(id).unwrap();
    }
    assert!(engine().view(plain_target()).unwrap().set_mask(1).is_err());
}

#[test]
fn a_view_for_ranges_of_depths_splats_only_while_it_draws_none() {
    let effect = square(r#"Billboard(material: (texture: "motes:white", blend: Add))"#, "");
    let mut particles = engine();
    let (id, _) = show(&mut particles, &effect, &[Vec3::ZERO]);
    let mut view =
        particles.view(plain_target().with_depth_ranges().with_splats(Splats::Always)).unwrap();
    for uses_ranges in [true, false, true] {
        view.set_uses_depth_ranges(uses_ranges);
        let picture =
            draw_picture(&mut particles, &mut view, &flat_camera(), |particles, pass, view| {
                assert_eq!(
                    particles.draw_only(pass, view, Selection::ALL.depths(..5.0)).is_ok(),
                    uses_ranges
                );
                particles.draw(pass, view).unwrap();
            });
        picture.expect(MIDDLE, [1.0; 3]);
        assert_eq!(view.usage().screen_bytes == 0, uses_ranges);
    }
    particles.remove(id).unwrap();
}

#[test]
fn a_viewport_at_an_offset_is_splatted_and_distorted_in_its_place() {
    let lens = r#"renderers: [Billboard(material: (texture: "motes:white", modifiers: [Distort(texture: "right.png", distance: 3)]))]"#;
    let patch =
        r#"size: 4, renderers: [Billboard(material: (texture: "motes:white", blend: Add))]"#;
    let mut effect = still_life(&[lens, patch], "");
    effect.emitters[1].position = (Vec3::Z * -4.0).into();
    let mut particles = engine();
    let (id, _) = show(&mut particles, &effect, &[Vec3::ZERO]);
    let target = plain_target().with_depth(TextureFormat::Depth32Float).with_scene_depth(1);
    let mut view = particles.view(target.with_splats(Splats::Always)).unwrap();

    // The scene hides everything, except in the viewport, which is the bottom right quarter.
    let [colour, depth, scene] =
        [TextureFormat::Rgba8Unorm, TextureFormat::Depth32Float, TextureFormat::R32Float]
            .map(|format| square_texture(format, 1, 32));
    let depths: Vec<_> = (0..32 * 32)
        .flat_map(|nth| f32::from(nth % 32 >= 16 && nth / 32 >= 16).to_le_bytes())
        .collect();
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(32 * 4), ..Default::default() };
    GPU.queue.write_texture(scene.as_image_copy(), &depths, layout, scene.size());
    view.set_scene_depth(&scene).unwrap();
    let [colour_view, depth_view] =
        [&colour, &depth].map(|texture| texture.create_view(&Default::default()));
    GPU.submit(|encoder| {
        particles.prepare(encoder, &mut view, &flat_camera().with_offset([16, 16])).unwrap();
        let attachment = wgpu::RenderPassColorAttachment {
            view: &colour_view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            depth_stencil_attachment: Some(cleared(&depth_view, 1.0)),
            ..Default::default()
        });
        pass.set_viewport(16.0, 16.0, 16.0, 16.0, 0.0, 1.0);
        particles.draw(&mut pass, &view).unwrap();
        drop(pass);
        particles.distort(encoder, &mut view, &colour_view).unwrap();
    });
    let image = GPU.read_image(&colour).unwrap();
    let lit: Vec<_> = (0..32 * 32)
        .filter(|nth| image.rgba()[4 * nth] > 127)
        .map(|nth| [nth % 32, nth / 32])
        .collect();
    // The patch covers columns and rows 6 to 9 of the viewport, and the lens shifts it three to the left.
    let expected: Vec<_> = (22..26).flat_map(|y| (19..23).map(move |x| [x, y])).collect();
    assert_eq!(lit, expected);
    assert!(
        quads(&mut particles, &mut view, &flat_camera().with_offset([16, 16])).len() == 1,
        "only the lens is a quad"
    );
    particles.remove(id).unwrap();
}
