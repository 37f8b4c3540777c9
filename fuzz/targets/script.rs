//! The brace grammar, with the vocabularies of Ogre, Particle Universe and materials.

#![no_main]

// A zero byte starts the next file, so that scripts can import and name each other.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let names = ["a.particle", "b.pu", "c.material"];
    motes_fuzz::check(names.into_iter().zip(bytes.splitn(names.len(), |&byte| byte == 0)));
});
