//! The readers of Ogre's meshes, glTF and OBJ.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let name = match bytes {
        [0x00 | 0x10, ..] => "a.mesh",
        [b'{', ..] | [b'g', b'l', ..] => "a.gltf",
        _ => "a.obj",
    };
    // Only a `Surface` reads a glTF file's colours, joints and animations.
    for shape in [r#"Mesh(mesh: "@")"#, r#"Surface(mesh: "@", pose: Animation())"#] {
        let effect = format!("(version: 2, emitters: [(shape: {})])", shape.replace('@', name));
        motes_fuzz::check([("a.ron", effect.as_bytes()), (name, bytes)]);
    }
});
