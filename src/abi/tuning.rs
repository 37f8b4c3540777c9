//! The choices that depend on the kind of GPU. None of them changes a particle.

/// Which set of choices an engine is tuned with. [`Pipelines`](crate::Pipelines) picks one by the adapter's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tuning {
    /// For a driver that runs on the CPU, such as lavapipe.
    Software,
    /// For a real GPU.
    Hardware,
}

/// One row of the table in `docs/performance.md`, which gives the reasons.
#[derive(Clone, Copy)]
pub(crate) struct TuningRow {
    /// The threads of the workgroup that takes a page. It must divide 64.
    pub threads_per_page: u32,
    /// The threads of a workgroup in which each takes one row of a table, such as a population.
    pub rows_per_group: u32,
    /// A pool of up to this many pages is dispatched whole, and a larger one by the GPU's own count.
    pub most_direct_pages: u32,
    /// The longest side, in pixels, of a quad that is drawn as one triangle.
    pub longest_trimmed: u32,
    /// Quads are cut to their outlines if the view has this many pixels for each slot of their pool.
    pub pixels_per_outline: u64,
    /// `Splats::Auto` splats a template that has a slot for every so many pixels.
    pub pixels_per_splat: u64,
    /// The pixels across the largest particle that `Splats::Auto` splats.
    pub widest_splat: u32,
}

impl Tuning {
    pub(crate) fn row(self) -> TuningRow {
        match self {
            Self::Software => TuningRow {
                threads_per_page: 8,
                rows_per_group: 1,
                most_direct_pages: 64,
                longest_trimmed: 6,
                pixels_per_outline: 64,
                pixels_per_splat: 16,
                widest_splat: 6,
            },
            Self::Hardware => TuningRow {
                threads_per_page: 64,
                rows_per_group: 64,
                most_direct_pages: 256,
                longest_trimmed: 3,
                pixels_per_outline: 16,
                pixels_per_splat: 16,
                widest_splat: 6,
            },
        }
    }

    /// The declarations that shaders import from `package::generated`.
    pub(crate) fn wgsl(self) -> String {
        let TuningRow { threads_per_page, rows_per_group, longest_trimmed, .. } = self.row();
        format!(
            "const THREADS_PER_PAGE = {threads_per_page}u;\nconst ROWS_PER_GROUP = {rows_per_group}u;\n\
             const LONGEST_TRIMMED = {longest_trimmed}.0;\n"
        )
    }
}
