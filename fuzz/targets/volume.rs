//! The readers of `.sdf`, `.fga` and `.vf` files.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["a.sdf", "a.fga", "a.vf"] {
        let distances =
            format!(r#"(version: 2, emitters: [(shape: Volume(distances: "{name}"))])"#);
        let vectors = format!(
            r#"(version: 2, emitters: [(fields: ["f"])], fields: [(name: "f", force: VectorField(vectors: "{name}"))])"#
        );
        motes_fuzz::check([
            ("a.ron", distances.as_bytes()),
            ("b.ron", vectors.as_bytes()),
            (name, bytes),
        ]);
    }
});
