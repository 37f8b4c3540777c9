//! What an image's file declares, and what filtering must keep out of the picture.

use image::{ImageEncoder, ImageFormat};
use motes::glam::{Vec3, vec4};
use motes::wgpu::TextureFormat;
use motes::{Effect, Splats};

use crate::support::*;

const CLEAR_WHITE: [u8; 4] = [255, 255, 255, 0];

/// The first pixel of a file, as a layer with these fields gets it in a pass with this blend.
fn first_pixel_with(name: &str, bytes: &[u8], source: &str, layer: &str) -> [u8; 4] {
    let pass = format!(
        r#"blend: (source: {source}, target: OneMinusSourceAlpha), layers: [(frames: ["{name}"], {layer})]"#
    );
    let text = format!(
        "(version: 1, templates: [(renderers: [Billboard(material: (passes: [({pass})]))])], emitters: [()])"
    );
    let mut effect = load_clean(&[("a.ron", text.as_bytes()), (name, bytes)]);
    let image =
        billboard(&mut effect).material.passes[0].layers[0].frames[0].image.clone().unwrap();
    *image.rgba().first_chunk().unwrap()
}

fn first_pixel(name: &str, bytes: &[u8]) -> [u8; 4] {
    first_pixel_with(name, bytes, "SourceAlpha", "")
}

#[track_caller]
fn assert_within_one(found: [u8; 4], expected: [u8; 4]) {
    assert!(
        found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1),
        "{found:?}, not {expected:?}"
    );
}

fn encoded(light: f32) -> u8 {
    (linear_to_srgb(light) * 255.0).round() as u8
}

/// A DDS file of 4 by 4 pixels. `format` is the pixel format's flags, code, bits and four masks.
fn dds(format: [u32; 7], extension: &[u32], data: &[u8]) -> Vec<u8> {
    let header =
        [&[124, 0x1007, 4, 4][..], &[0; 14], &[32], &format, &[0x1000, 0, 0, 0, 0], extension]
            .concat();
    b"DDS "
        .iter()
        .copied()
        .chain(header.into_iter().flat_map(u32::to_le_bytes))
        .chain(data.to_vec())
        .collect()
}

fn four_cc(code: &[u8; 4]) -> [u32; 7] {
    [4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0]
}

fn dx10(dxgi_format: u32, alpha_mode: u32, data: &[u8]) -> Vec<u8> {
    dds(four_cc(b"DX10"), &[dxgi_format, 3, 0, 1, alpha_mode], data)
}

#[test]
fn only_bc1_has_a_three_colour_mode() {
    // The first colour is black and the second white, and every texel has index 3.
    let colours = [0, 0, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff];
    let (explicit, ramp) =
        ([[0xff; 8], colours].concat(), [[255, 255, 0, 0, 0, 0, 0, 0], colours].concat());
    assert_eq!(first_pixel("t.dds", &dds(four_cc(b"DXT1"), &[], &colours)), [0; 4]);
    for (code, block) in
        [(b"DXT2", &explicit), (b"DXT3", &explicit), (b"DXT4", &ramp), (b"DXT5", &ramp)]
    {
        assert_eq!(first_pixel("t.dds", &dds(four_cc(code), &[], block)), [170, 170, 170, 255]);
    }
    assert_eq!(first_pixel("t.dds", &dx10(78, 0, &ramp)), [170, 170, 170, 255]);
    assert_eq!(first_pixel("t.dds", &dds(four_cc(b"RXGB"), &[], &ramp)), [255, 170, 170, 255]);
    assert_eq!(first_pixel("t.dds", include_bytes!("../faults/images/white_dxt5.dds")), [255; 4]);
}

#[test]
fn a_dds_files_masks_say_what_its_channels_are() {
    let (alpha, alpha_only, rgb, grey) = (0x1, 0x2, 0x40, 0x2_0000);
    for (format, pixel, expected) in [
        ([grey | alpha, 0, 16, 0xff, 0, 0, 0xff00], &[100, 200][..], [100, 100, 100, 200]),
        ([grey | alpha, 0, 8, 0xff, 0, 0, 0xff00], &[100, 200], [100, 100, 100, 200]),
        ([rgb | alpha, 0, 16, 0xff, 0, 0, 0xff00], &[100, 200], [100, 100, 100, 200]),
        ([grey | alpha, 0, 8, 0xf, 0, 0, 0xf0], &[0xc3], [0x33, 0x33, 0x33, 0xcc]),
        ([grey, 0, 16, 0xffff, 0, 0, 0], &[0x40, 0x40], [0x40, 0x40, 0x40, 255]),
        ([alpha_only, 0, 8, 0, 0, 0, 0xff], &[90], [255, 255, 255, 90]),
        ([rgb, 0, 32, 0xff, 0xff00, 0xff_0000, 0], &[1, 2, 3, 0], [1, 2, 3, 255]),
        ([rgb, 0, 16, 0x7c00, 0x3e0, 0x1f, 0], &[0x1f, 0x7c], [255, 0, 255, 255]),
        ([rgb, 0, 8, 0xe0, 0x1c, 0x3, 0], &[0xe1], [255, 0, 85, 255]),
    ] {
        assert_eq!(
            first_pixel("t.dds", &dds(format, &[], &pixel.repeat(16))),
            expected,
            "{format:x?}"
        );
    }
    assert_eq!(first_pixel("t.dds", &dx10(65, 0, &[90; 16])), [255, 255, 255, 90]);
    let file = include_bytes!("../faults/images/grey_alpha.dds");
    assert_eq!(first_pixel("t.dds", file), [255; 4]);

    let effect = br#"(version: 1, templates: [(renderers: [Billboard(material: (texture: "t.dds"))])], emitters: [()])"#;
    let cut_short = library(&[("a.ron", effect), ("t.dds", &file[..140])]).load(None).unwrap();
    assert!(cut_short.diagnostics[0].to_string().contains("it ends before its pixels do"));
}

/// A TGA 2.0 file with one pixel, and this gamma and type of alpha in its extension area.
fn tga(pixel: [u8; 4], gamma: u16, alpha_type: u8) -> Vec<u8> {
    let (image, mut area) = (encode(ImageFormat::Tga, 1, &[pixel]), [0; 495]);
    area[..2].copy_from_slice(&495u16.to_le_bytes());
    area[478..482].copy_from_slice(&[gamma, gamma.min(1)].map(u16::to_le_bytes).concat());
    area[494] = alpha_type;
    [&image[..], &area, &(image.len() as u64).to_le_bytes(), b"TRUEVISION-XFILE.\0"].concat()
}

#[test]
fn a_declared_alpha_mode_is_converted_to_what_the_blend_needs() {
    let stored = [51, 20, 0, 102];
    let (rgba, rgba_srgb) =
        (|mode| dx10(28, mode, &stored.repeat(16)), |mode| dx10(29, mode, &stored.repeat(16)));
    for (name, file) in [("t.dds", rgba(2)), ("t.tga", tga(stored, 0, 4))] {
        assert_within_one(first_pixel(name, &file), [128, 50, 0, 102]);
        assert_eq!(first_pixel_with(name, &file, "One", ""), stored);
        assert_eq!(first_pixel_with(name, &file, "SourceAlpha", "raw: true"), stored);
    }
    // An sRGB format is multiplied by alpha before it is encoded.
    let [red, green] = [51.0, 20.0].map(|value| encoded(srgb_to_linear(value / 255.0) / 0.4));
    assert_within_one(first_pixel("t.dds", &rgba_srgb(2)), [red, green, 0, 102]);
    for (name, file, alpha) in [
        ("t.dds", rgba(1), 102),
        ("t.dds", rgba(3), 255),
        ("t.tga", tga(stored, 0, 3), 102),
        ("t.tga", tga(stored, 0, 1), 255),
    ] {
        assert_eq!(first_pixel(name, &file), [51, 20, 0, alpha]);
    }
}

#[test]
fn a_declared_colour_space_is_converted_to_srgb_except_for_scripts() {
    let stored = [51, 102, 0, 77];
    let with_gamma = |gamma| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_source_gamma(png::ScaledFloat::new(gamma));
        encoder.write_header().unwrap().write_image_data(&stored).unwrap();
        bytes
    };
    let with_profile = |profile: Vec<u8>, pixel: &[u8], layout| {
        let mut bytes = Vec::new();
        let mut encoder = image::codecs::png::PngEncoder::new(&mut bytes);
        encoder.set_icc_profile(profile).unwrap();
        encoder.write_image(pixel, 1, 1, layout).unwrap();
        bytes
    };
    let rgba_with = |profile: moxcms::ColorProfile| {
        with_profile(profile.encode().unwrap(), &stored, image::ExtendedColorType::Rgba8)
    };
    let from_linear = [encoded(0.2), encoded(0.4), 0, 77];
    let floats = [0.2, 0.4, 0.0, 77.0 / 255.0].map(f32::to_le_bytes).concat().repeat(16);
    assert_within_one(first_pixel("t.png", &with_gamma(1.0)), from_linear);
    assert_within_one(first_pixel("t.tga", &tga(stored, 1, 3)), from_linear);
    assert_within_one(first_pixel("t.dds", &dx10(2, 0, &floats)), from_linear);
    let linear_grey = moxcms::ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    let grey = with_profile(linear_grey, &[51, 77], image::ExtendedColorType::La8);
    assert_within_one(first_pixel("t.png", &grey), [encoded(0.2), encoded(0.2), encoded(0.2), 77]);
    // The rows of the matrix from linear Display P3 to linear sRGB, as far as red and green reach.
    let [r, g] = [0.2, 0.4].map(srgb_to_linear);
    let from_p3 = [encoded(1.2249 * r - 0.2249 * g), encoded(1.0421 * g - 0.0421 * r), 0, 77];
    assert_within_one(
        first_pixel("t.png", &rgba_with(moxcms::ColorProfile::new_display_p3())),
        from_p3,
    );

    let broken = with_profile(vec![7; 200], &stored, image::ExtendedColorType::Rgba8);
    for unchanged in [with_gamma(0.45455), rgba_with(moxcms::ColorProfile::new_srgb()), broken] {
        assert_eq!(first_pixel("t.png", &unchanged), stored);
    }
    let mut script = load_clean(&[
        ("a.particle", &lines("particle_system A { material M|emitter Point { } }")),
        ("a.material", b"material M { technique { pass { texture_unit { texture t.png } } } }"),
        ("t.png", &with_gamma(1.0)),
    ]);
    let layer = &billboard(&mut script).material.passes[0].layers[0];
    assert!(layer.raw && layer.frames[0].image.as_ref().unwrap().rgba() == stored);
}

/// One still particle of `size` pixels, whose renderer may draw `t.png` and call `s.wgsl`.
fn particle(size: f32, template: &str, renderer: &str, image: &[u8], code: &str) -> Effect {
    let text = format!(
        "(version: 1, templates: [(speed: 0, size: {size}, {template} renderers: [{renderer}])],
          emitters: [(emission: Burst(1), position: (0.3, 0.2, 0))])"
    );
    load_clean(&[("a.ron", text.as_bytes()), ("t.png", image), ("s.wgsl", code.as_bytes())])
}

/// Draws to an encoded and to a linear target, as quads and as splats, with each of the `effects`.
fn each_picture(effects: &[Effect], check: impl Fn(&Picture, String)) {
    let mut offscreen = Offscreen::new();
    offscreen.scene_depth = Some(1.0);
    for (format, splats) in [
        (TextureFormat::Rgba8Unorm, Splats::Never),
        (TextureFormat::Rgba8UnormSrgb, Splats::Never),
        (TextureFormat::Rgba8UnormSrgb, Splats::Always),
    ] {
        (offscreen.format, offscreen.splats) = (format, splats);
        for (nth, effect) in effects.iter().enumerate() {
            check(&offscreen.render(effect), format!("effect {nth}, {format:?}, {splats:?}"));
        }
    }
}

/// The greatest red, green and blue in a picture.
fn brightest(picture: &Picture) -> Vec3 {
    (0..256).map(|nth| picture.at(nth % 16, nth / 16).truncate()).fold(Vec3::ZERO, Vec3::max)
}

#[test]
fn colour_under_clear_texels_never_shows() {
    // A red disc on clear white. Its side is odd, so its mipmaps do not halve it evenly.
    let disc = |side: i32| {
        let inside = |nth: i32| {
            (2 * (nth % side) - side + 1).pow(2) + (2 * (nth / side) - side + 1).pow(2)
                < side * side / 2
        };
        png(
            side as u32,
            &Vec::from_iter(
                (0..side * side)
                    .map(|nth| if inside(nth) { [255, 0, 0, 255] } else { CLEAR_WHITE }),
            ),
        )
    };
    let mut effects = Vec::new();
    for (side, size) in [(5, 15.0), (75, 14.0), (75, 2.5)] {
        for renderer in [
            "Billboard(material: (texture: \"t.png\"))",
            "Billboard(material: (texture: \"t.png\", blend: Alpha))",
        ] {
            effects.push(particle(size, "", renderer, &disc(side), ""));
        }
    }
    for renderer in [
        "Billboard(material: (texture: \"t.png\", blend: Cutout))",
        "Model(material: (texture: \"t.png\", blend: Alpha))",
    ] {
        effects.push(particle(12.0, "", renderer, &disc(5), ""));
    }
    each_picture(&effects, |picture, what| {
        let most = brightest(picture);
        assert!(most.x > 0.2 && most.y + most.z == 0.0, "{what}: {most}");
    });
    let black = include_bytes!("../faults/images/black_on_clearwhite.png");
    let effects = [3.0, 13.0].map(|size| {
        particle(size, "", "Billboard(material: (texture: \"t.png\", blend: Alpha))", black, "")
    });
    each_picture(&effects, |picture, what| assert_eq!(picture.lit(), 0, "{what}"));
}

/// The middle of a picture that a checkerboard of two texels fills, far too small to see.
fn checkerboard(format: TextureFormat, texels: [[u8; 4]; 2], source: &str, layer: &str) -> Picture {
    let checks: Vec<_> = (0..64 * 64).map(|nth| texels[(nth + nth / 64) % 2]).collect();
    let pass = format!(
        r#"blend: (source: {source}, target: One), layers: [(frames: ["t.png"], {layer})]"#
    );
    let mut offscreen = Offscreen::new();
    offscreen.format = format;
    offscreen.render(&particle(
        16.0,
        "",
        &format!("Billboard(material: (passes: [({pass})]))"),
        &png(64, &checks),
        "",
    ))
}

#[test]
fn a_mipmap_gives_the_mean_of_what_its_texels_would_show() {
    use TextureFormat::{Rgba8Unorm, Rgba8UnormSrgb};
    let (red_and_faint_blue, black_and_white) =
        ([[255, 0, 0, 255], [0, 0, 255, 51]], [[0, 0, 0, 255], [255; 4]]);
    checkerboard(Rgba8Unorm, red_and_faint_blue, "SourceAlpha", "").expect([8, 8], [0.5, 0.0, 0.1]);
    checkerboard(Rgba8UnormSrgb, black_and_white, "SourceAlpha", "")
        .expect([8, 8], [linear_to_srgb(0.5); 3]);
    // A blend that ignores alpha shows clear texels.
    checkerboard(Rgba8Unorm, [[255, 0, 0, 255], CLEAR_WHITE], "One", "")
        .expect([8, 8], [1.0, 0.5, 0.5]);
    // Ogre averages each channel by itself.
    checkerboard(Rgba8Unorm, red_and_faint_blue, "SourceAlpha", "raw: true")
        .expect([8, 8], [0.3, 0.0, 0.3]);
}

/// A red sheet with one green cell, which has the texels whose centres are in `area`.
fn sheet([width, height]: [u32; 2], [u, v, across, down]: [f32; 4]) -> Vec<u8> {
    let texel = |nth: u32| {
        let (x, y) = (
            ((nth % width) as f32 + 0.5) / width as f32,
            ((nth / width) as f32 + 0.5) / height as f32,
        );
        if (u..u + across).contains(&x) && (v..v + down).contains(&y) {
            [0, 255, 0, 255]
        } else {
            [255, 0, 0, 255]
        }
    };
    png(width, &Vec::from_iter((0..width * height).map(texel)))
}

#[test]
fn sampling_stays_within_a_sheets_cell_at_every_size() {
    let (material, third) = (r#"material: (texture: "t.png")"#, 1.0 / 3.0);
    let mut effects = Vec::new();
    // The sizes run from magnified to below the last mipmap, and the cells are not all whole texels.
    for (pixels, size) in
        [([6, 6], 15.0), ([96, 96], 13.0), ([100, 70], 5.3), ([100, 70], 2.2), ([301, 200], 1.0)]
    {
        let middle = sheet(pixels, [third; 4]);
        effects.push(particle(
            size,
            "cell: (4, 4),",
            &format!("Billboard(sheet: (3, 3), {material})"),
            &middle,
            "",
        ));
        let listed = sheet(pixels, [0.19, 0.31, 0.5, 0.43]);
        effects.push(particle(
            size,
            "cell: (1, 1),",
            &format!("Billboard(cells: [(0, 0, 1, 1), (0.19, 0.31, 0.5, 0.43)], {material})"),
            &listed,
            "",
        ));
    }
    let middle = sheet([48, 48], [third; 4]);
    let spun = format!("Billboard(sheet: (3, 3), spinning: Texture, {material})");
    effects.push(particle(12.0, "cell: (4, 4), spin: 45,", &spun, &middle, ""));
    let shaded =
        r#"Billboard(sheet: (3, 3), material: (texture: "t.png", shader: (code: "s.wgsl")))"#;
    let code = "fn shade(in: Fragment) -> vec4f { return texel(in.uv + 0.1); }";
    effects.push(particle(12.0, "cell: (4, 4),", shaded, &middle, code));
    each_picture(&effects, |picture, what| assert_eq!(brightest(picture), Vec3::Y, "{what}"));
}

#[test]
fn a_cross_fade_keeps_each_of_its_two_cells_apart_from_the_rest() {
    let image = png(4, &[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 0, 0, 255]]);
    // After one step, the particle is halfway from cell 1 to cell 2.
    let template = "affectors: [Flipbook(first: 1, count: 2, playback: Seconds(0.066667))],";
    let renderer = r#"Billboard(sheet: (4, 1), blend_frames: true, material: (texture: "t.png"))"#;
    let picture = Offscreen::new().render(&particle(15.0, template, renderer, &image, ""));
    [[1, 8], [8, 8], [15, 8]].into_iter().for_each(|at| picture.expect(at, [0.0, 0.5, 0.5]));
}

#[test]
fn a_cell_is_filtered_as_the_same_image_is_by_itself() {
    let pattern = |x: u32, y: u32| {
        [x * 8, (x / 4 + y / 4) % 2 * 255, y * y / 4, 255].map(|value| value as u8)
    };
    let image = |width: u32| {
        png(width, &Vec::from_iter((0..width * 32).map(|nth| pattern(nth % 32, nth / width))))
    };
    let mut offscreen = Offscreen::new();
    for size in [40.0, 16.0, 11.3, 4.0] {
        let mut draw = |sheet: &str, width| {
            let renderer = format!(r#"Billboard({sheet} material: (texture: "t.png"))"#);
            offscreen.render(&particle(size, "", &renderer, &image(width), ""))
        };
        let (alone, in_sheet) = (draw("", 32), draw("sheet: (2, 1),", 64));
        // Drivers may approximate the level of detail, by up to a tenth of a level.
        let margin = if size == 11.3 { 0.1 } else { 2.0 / 255.0 };
        for (x, y) in (0..256).map(|nth| (nth % 16, nth / 16)) {
            assert_near3(in_sheet.at(x, y).truncate(), alone.at(x, y).truncate(), margin);
        }
    }
}

#[test]
fn sampling_in_a_branch_uses_the_right_mipmap_up_to_the_branchs_edge() {
    let checks: Vec<_> =
        (0..64 * 64).map(|nth| [[0, 0, 0, 255], [255; 4]][(nth / 2 + nth / 128) % 2]).collect();
    // Each group of four pixels is split between the branches.
    let code = "fn shade(in: Fragment) -> vec4f {
        if u32(in.pixel.x + in.pixel.y - 0.5) % 2u == 0u { return texel(in.uv); }
        return vec4f(1.0, 0.0, 0.0, 1.0);
    }";
    let renderer = r#"Billboard(material: (texture: "t.png", shader: (code: "s.wgsl")))"#;
    let picture = Offscreen::new().render(&particle(16.0, "", renderer, &png(64, &checks), code));
    for x in 1..15 {
        let expected = if x % 2 == 0 { vec4(0.5, 0.5, 0.5, 1.0) } else { vec4(1.0, 0.0, 0.0, 1.0) };
        picture.expect([x, 8], expected.truncate().into());
    }
}

#[test]
fn a_built_in_texture_looks_the_same_with_either_kind_of_alpha() {
    let mut offscreen = Offscreen::new();
    let [straight, premultiplied] = ["Alpha", "Premultiplied"].map(|blend| {
        offscreen.render(&ron(&format!(
            r#"templates: [(speed: 0, size: 16, renderers: [Billboard(material: (texture: "motes:disc", blend: {blend}))])],
               emitters: [(emission: Burst(1))]"#
        )))
    });
    assert!(straight.at(8, 8).x > 0.5 && straight.at(0, 0).x == 0.0);
    for at in 0..16 {
        premultiplied.expect([at, at], straight.at(at, at).truncate().into());
    }
}

#[test]
fn a_compressed_file_stays_compressed_and_shows_its_pixels() {
    let (red, clear_right) = ([0, 0xf8, 0, 0, 0, 0, 0, 0], [0xff, 0, 0xff, 0, 0xff, 0, 0xff, 0]);
    // The colour is black where the index is 1, which is under the clear half.
    let red_and_black = [0, 0xf8, 0, 0, 0x50, 0x50, 0x50, 0x50];
    // The alpha ramp runs from 255 to 0, and has index 1 on the right.
    let ramp = [255, 0, 0x40, 0x02, 0x24, 0x40, 0x02, 0x24];
    // This is BC7's mode 6 with both ends (255, 1, 1, 255).
    let red_bc7 = (1u128 << 6 | 0x3fff << 7 | 0xffff << 49).to_le_bytes();
    for (file, bytes, edge) in [
        (dds(four_cc(b"DXT1"), &[], &red), 24, 1.0),
        (dds(four_cc(b"DXT3"), &[], &[clear_right, red_and_black].concat()), 48, 0.625),
        (dds(four_cc(b"DXT5"), &[], &[ramp, red_and_black].concat()), 48, 0.625),
        (dx10(98, 0, &red_bc7), 48, 1.0),
    ] {
        let effect = br#"(version: 2, colour_space: Encoded, emitters: [(emission: Burst(1))],
            templates: [(speed: 0, size: 16, renderers: [Billboard(material: (texture: "t.dds", blend: Alpha))])])"#;
        let effect = load_clean(&[("a.ron", effect), ("t.dds", &file)]);
        let mut particles = engine();
        let mut view = particles.view(plain_target()).unwrap();
        let id = particles.add(&effect).unwrap();
        particles.spawn(id, motes::Transform::IDENTITY).unwrap();
        advance(&mut particles, 1.0 / 60.0);
        // Each of the three levels is one block.
        assert_eq!(particles.usage().texture_bytes, bytes);
        let picture = draw_all(&mut particles, &mut view, &flat_camera());
        picture.expect([1, 8], [1.0, 0.0, 0.0]);
        // This pixel is three eighths of the way to the first clear texel, whose black must not show.
        picture.expect([7, 8], [edge, 0.0, 0.0]);
    }
}

#[test]
fn a_host_can_give_a_material_its_own_texture() {
    let effect = ron(r#"colour_space: Encoded, emitters: [(emission: Burst(1))],
        templates: [(speed: 0, size: 4, renderers: [Billboard(material: (texture: "host:video"))])]"#);
    let texture = attachment(motes::wgpu::TextureFormat::Rgba8Unorm);
    let size = texture.size();
    let layout =
        motes::wgpu::TexelCopyBufferLayout { bytes_per_row: Some(64), ..Default::default() };
    GPU.queue.write_texture(texture.as_image_copy(), &[0, 255, 51, 255].repeat(256), layout, size);
    for splats in [motes::Splats::Never, motes::Splats::Always] {
        let mut particles = engine();
        let mut view = particles.view(plain_target().with_splats(splats)).unwrap();
        let id = particles.add(&effect).unwrap();
        particles.spawn(id, motes::Transform::IDENTITY).unwrap();
        advance(&mut particles, 1.0 / 60.0);
        for (given, expected) in
            [(None, [1.0; 3]), (Some(&texture), [0.0, 1.0, 0.2]), (None, [1.0; 3])]
        {
            let given = given.map(|texture| texture.create_view(&Default::default()));
            particles.set_texture("host:video", given.as_ref()).unwrap();
            draw_all(&mut particles, &mut view, &flat_camera()).expect([8, 8], expected);
        }
        let depths = depth_texture(0.0, 1).create_view(&Default::default());
        assert!(particles.set_texture("host:video", Some(&depths)).is_err());
    }
}

#[test]
fn a_cutout_does_not_vanish_in_the_distance() {
    for size in [1.2, 2.0, 3.0] {
        let effect = ron(&format!(
            r#"templates: [(speed: 0, size: {size}, renderers: [Billboard(material: (texture: "motes:disc", blend: Cutout))])],
               emitters: [(emission: Burst(1), position: (0.5, 0.5, 0))]"#
        ));
        assert!(Offscreen::new().render(&effect).at(8, 7).x > 0.5, "{size} pixels");
    }
}
