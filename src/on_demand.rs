//! Functions that a web page downloads only when an effect needs them. `src/parts.rs` explains the feature `on-demand`.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard};

use crate::sync::lock;

/// A part of motes that many effects do not need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CodePart {
    /// The readers of `.particle`, `.pu` and `.material` scripts.
    Scripts,
    /// The decoders of JPEG, TGA, BMP and DDS images, and of colour profiles. A PNG with no profile needs no part.
    Images,
    /// The readers of meshes, volumes and point clouds.
    Meshes,
    /// The compiler of expressions and of custom code.
    Wgsl,
    /// The upgrade from format 1, and the decoder of text that is not UTF-8.
    OldFiles,
}

#[derive(Debug, thiserror::Error)]
#[error("motes' part `{0:?}` has not been downloaded")]
pub(crate) struct MissingPart(CodePart);

impl From<MissingPart> for String {
    fn from(missing: MissingPart) -> Self {
        missing.to_string()
    }
}

pub(crate) struct LinkedParts {
    /// The pointer of each linked function, by its name.
    functions: BTreeMap<&'static str, Box<dyn Any + Send>>,
    /// The parts that have been needed and were not linked.
    pub missing: BTreeSet<CodePart>,
}

pub(crate) fn linked_parts() -> MutexGuard<'static, LinkedParts> {
    static LINKED: Mutex<LinkedParts> =
        Mutex::new(LinkedParts { functions: BTreeMap::new(), missing: BTreeSet::new() });
    lock(&LINKED)
}

/// A function of a [`CodePart`]. Declare it as a `const`, and list it in `src/parts.rs`. A `static` would keep the function
/// in the first download.
pub(crate) struct OnDemand<F> {
    part: CodePart,
    /// No two functions may have the same name.
    name: &'static str,
    function: F,
}

impl<F: Any + Copy + Send> OnDemand<F> {
    pub const fn new(part: CodePart, name: &'static str, function: F) -> Self {
        Self { part, name, function }
    }

    /// Without the feature `on-demand`, this never fails. It is inlined so that its caller does not refer to the function.
    #[inline(always)]
    pub fn get(self) -> Result<F, MissingPart> {
        if cfg!(feature = "on-demand") { find(self.part, self.name) } else { Ok(self.function) }
    }

    pub fn link(self) {
        linked_parts().functions.insert(self.name, Box::new(self.function));
    }
}

fn find<F: Any + Copy>(part: CodePart, name: &str) -> Result<F, MissingPart> {
    let mut linked = linked_parts();
    let found = linked.functions.get(name).and_then(|function| function.downcast_ref()).copied();
    linked.missing.extend(found.is_none().then_some(part));
    found.ok_or(MissingPart(part))
}
