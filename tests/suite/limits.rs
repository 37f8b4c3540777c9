//! Input past a stated limit is refused with an error that names the limit. Large input within it loads.

use motes::limits;

use crate::support::*;

#[track_caller]
fn expect_refusal(files: &[(&str, &[u8])], mention: &str) {
    let message = library(files).load(Some("A")).map(drop).unwrap_err().to_string();
    assert!(message.contains(mention) && message.contains("a.particle:"), "{message}");
}

#[track_caller]
fn refuse(script: &str, mention: &str) {
    expect_refusal(&[("a.particle", &lines(script))], mention);
}

#[test]
fn numbers_and_parts_have_limits() {
    let flood = "A|{ quota 4000000000|emitter Point { emission_rate 1e8 } }";
    refuse(flood, &limits::QUOTA.to_string());
    let carriers = "emitter Point { emission_rate 2000|emit_emitter B }|emitter Point { name B }";
    let carriers = format!("A|{{ emit_emitter_quota 1e6|{carriers} }}");
    refuse(&carriers, &limits::CARRIER_QUOTA.to_string());
    refuse("A|{ emitter Point { emission_rate 1e10 } }", "the limit is 1000000000");
    refuse("A|{ iteration_interval 1e-9 }", "the least is 0.0001");
    refuse("A|{ texture_sheet_size 1 300 }", "255");
    refuse(&format!("A|{{ {} }}", "emitter Point { }|".repeat(65)), "the limit is 64");
}

#[test]
fn files_and_nesting_have_limits() {
    expect_refusal(&[("a.particle", &vec![b' '; limits::SCRIPT_BYTES + 1])], "the limit is 16 MiB");
    refuse(&format!("A|{}", "{ x ".repeat(200_000)), "more than 32 deep");
}

#[test]
fn expansion_has_limits() {
    let level =
        |i: usize, bases: &str| format!("abstract particle_system B{i} : {bases} {{ quota 1 }}|");
    let doubling: String = (0..40).map(|i| level(i, &format!("B{0} B{0}", i + 1))).collect();
    refuse(&format!("particle_system A : B0 {{ }}|{doubling}"), "too large");
    let chain: String = (0..100).map(|i| level(i, &format!("B{}", i + 1))).collect();
    refuse(&format!("particle_system A : B0 {{ }}|{chain}"), "more than 64 deep");
    let variables: String = (0..40).map(|i| format!("set $v{i} \"$v{0} $v{0}\"|", i + 1)).collect();
    refuse(&format!("{variables}set $v40 1|A|{{ quota $v0 }}"), "too large");

    let names: Vec<_> = (0..=limits::IMPORTS).map(|index| format!("{index}.inc")).collect();
    let imports: String = names.iter().map(|name| format!("import * from {name}\n")).collect();
    let mut files = vec![("a.particle", imports.as_bytes())];
    files.extend(names.iter().map(|name| (name.as_str(), &[][..])));
    let checked = library(&files).check().next().unwrap();
    assert!(checked.diagnostics[0].message.contains("more than 256 files"));
}

#[test]
fn an_oversized_image_is_refused_by_its_header() {
    let mut bmp = encode(image::ImageFormat::Bmp, 1, &[[0; 4]]);
    bmp[18..26].copy_from_slice(&[30_000u32.to_le_bytes(); 2].concat());
    let script = b"A\n{ affector ColourImage { image big.bmp } }";
    expect_refusal(
        &[("a.particle", script), ("big.bmp", &bmp)],
        "30000x30000 pixels, and the limit is 8192",
    );
}

#[test]
fn large_valid_files_load() {
    let system = |i| format!("particle_system S{i} : Base {{ quota {} }}\n", i + 1);
    let many = "abstract particle_system Base { emitter Point { } }\n".to_owned()
        + &(0..20_000).map(system).collect::<String>();
    let checked = library(&[("a.particle", many.as_bytes())]).check().next().unwrap();
    assert_eq!((checked.systems.len(), checked.diagnostics.len()), (20_000, 0));
    assert_eq!(checked.systems[19_999].1.as_ref().unwrap().templates[0].capacity, Some(20_000));

    let long = ogre(&format!("emitter Point {{ }}|{}quota 7", "quota 1|".repeat(300_000)));
    assert_eq!(long.templates[0].capacity, Some(7));
}

#[test]
fn a_flood_of_warnings_is_cut_short_but_hides_no_error() {
    let script =
        format!("A|{{ {} emitter Point {{ angle x }} }}", "affector Nope { }|".repeat(100_000));
    let checked = library(&[("a.particle", &lines(&script))]).check().next().unwrap();
    assert!(checked.diagnostics.len() <= 102 && checked.systems[0].1.is_none());
}
