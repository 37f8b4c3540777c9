//! `.ron` effects, from their text to their compiled form.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| motes_fuzz::check([("a.ron", bytes)]));
