//! The reader of `.ply` point clouds.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let effect = br#"(version: 2, emitters: [(shape: Cloud(points: "a.ply"))])"#;
    motes_fuzz::check([("a.ron", &effect[..]), ("a.ply", bytes)]);
});
