//! What every fuzz target requires of the files that it makes.

use motes::{Error, Library, LoadOptions, Memory, Reference, Severity};

/// Loads every system in `files`. A system must either give an error that can be printed, or compile and convert to
/// a `.ron` file that loads.
pub fn check<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) {
    let add = |memory: Memory, (path, bytes): (&str, &[u8])| memory.with(path, bytes.to_vec());
    let files = files.into_iter().fold(Memory::default(), add);
    let library = Library::from_resources(files, &LoadOptions::default());
    for checked in library.check() {
        for diagnostic in &checked.diagnostics {
            assert!(diagnostic.line > 0 && !diagnostic.to_string().is_empty());
        }
        let failed = checked.diagnostics.iter().any(|d| d.severity == Severity::Error);
        for (name, effect) in checked.systems {
            let Some(effect) = effect else {
                assert!(failed, "`{name}` failed without an error");
                continue;
            };
            match Reference::new().add(&effect) {
                Ok(_) | Err(Error::MemoryBudget { .. }) => {}
                Err(error) => panic!("`{name}` loads, but cannot be added: {error}"),
            }
            if let Ok(text) = effect.to_ron()
                && let Err(error) = library.load_ron("converted.ron", &text)
            {
                panic!("`{name}` loads, but not once it is converted: {error}");
            }
        }
    }
}
