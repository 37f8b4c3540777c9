//! The readers of Ogre's meshes, glTF and OBJ.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let name = match bytes {
        [0x00 | 0x10, ..] => "a.mesh",
        [b'{', ..] | [b'g', b'l', ..] => "a.gltf",
        _ => "a.obj",
    };
    let effect = format!(r#"(version: 1, emitters: [(shape: Mesh(mesh: "{name}"))])"#);
    motes_fuzz::check([("a.ron", effect.as_bytes()), (name, bytes)]);
});
