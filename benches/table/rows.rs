//! What is measured, and against what.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Motes,
    /// This program, with one of the commands of `probe.rs`.
    Probe,
    /// The `motes` of the first release.
    FirstRelease,
    /// A Bevy app, with bevy_hanabi or bevy_motes.
    Bevy,
    Lampshade,
    Ogre,
}

/// A command that is run in `benches/workloads`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Run {
    pub program: Program,
    pub arguments: String,
    /// Whether the driver must compile every shader anew.
    pub uncached: bool,
    /// Whether the figure is the process's CPU time, as `cpu_ms`, and not something that it prints.
    pub timed: bool,
}

/// The sum of some numbers that a run prints, named by JSON pointers.
#[derive(Clone)]
pub struct Figure {
    pub run: Run,
    pub keys: &'static [&'static str],
}

pub struct Row {
    pub title: &'static str,
    pub motes: Figure,
    pub against: Option<(&'static str, Figure)>,
    /// Whether the ratio is shown as a speed-up, and not as a multiple of the time.
    pub as_speed_up: bool,
    /// Whether figures are divided by the live count. If not, the two counts must be equal.
    pub per_particle: bool,
    /// The unit's name, and the factor that converts figures to it.
    pub unit: (&'static str, f64),
}

impl Row {
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        [&self.motes].into_iter().chain(self.against.iter().map(|(_, figure)| figure))
    }

    fn new(title: &'static str, motes: Figure) -> Self {
        Self {
            title,
            motes,
            against: None,
            as_speed_up: false,
            per_particle: false,
            unit: ("ms", 1.0),
        }
    }

    fn against(self, name: &'static str, figure: Figure) -> Self {
        Self { against: Some((name, figure)), ..self }
    }

    fn speed_up(self) -> Self {
        Self { as_speed_up: true, ..self }
    }

    fn per_particle(self, unit: &'static str, scale: f64) -> Self {
        Self { per_particle: true, unit: (unit, scale), ..self }
    }
}

impl Program {
    fn with(self, arguments: &str) -> impl Fn(&'static [&'static str]) -> Figure + use<> {
        let run = Run { program: self, arguments: arguments.into(), uncached: false, timed: false };
        move |keys| Figure { run: run.clone(), keys }
    }
}

const STEP: &[&str] = &["/simulate_ms"];
const FRAME: &[&str] = &["/frame_ms"];
const STEP_AND_EXPANSION: &[&str] = &["/simulate_ms", "/expand_ms"];
const SORT: &[&str] = &["/passes_ms/count_digits", "/passes_ms/scan_digits", "/passes_ms/scatter"];

pub fn all() -> Vec<Row> {
    let bench = |arguments: &str| {
        Program::Motes.with(&format!("bench {arguments} --eye 0,3,14 --target 0,3,0 --json"))
    };
    let probe = |arguments: &str| Program::Probe.with(arguments);
    let million = probe("step fountain.pu Fountain1M --ceiling");
    let quads = bench("fountain.pu --system Fountain1M --splat off --frames 9");
    let splats = bench("fountain.pu --system Fountain1M --splat auto --frames 21");
    let [hanabi, bevy_quads, bevy_splats] = ["hanabi", "quads", "splats"]
        .map(|engine| Program::Bevy.with(&format!("{engine} 1000000 1")));
    let [many_hanabi, many_bevy] =
        ["hanabi", "splats"].map(|engine| Program::Bevy.with(&format!("{engine} 100 1000")));
    let in_bevy =
        |title, motes, hanabi| Row::new(title, motes).against("bevy_hanabi", hanabi).speed_up();
    let ogre =
        Program::Ogre.with("bench ogre.particle --system OgreFountain --warmup 160 --frames 31");
    let feature = |title, file: &str| {
        let [featured, plain] =
            [file, "plain.ron"].map(|file| probe(&format!("step {file} --expand")));
        Row::new(title, featured(STEP_AND_EXPANSION))
            .against("plain billboards", plain(STEP_AND_EXPANSION))
    };
    let variety = |title, arguments: &str| {
        Row::new(title, probe(arguments)(STEP_AND_EXPANSION)).against(
            "50 instances of the one with most features",
            probe("variety 1")(STEP_AND_EXPANSION),
        )
    };
    let first_frame = |title, uncached| {
        let mut figure = probe("first-frame explosion.ron")(FRAME);
        figure.run.uncached = uncached;
        Row::new(title, figure)
    };
    let cold_still = |program: Program| {
        let mut figure =
            program.with("render explosion.ron -o ../../target/still.png")(&["/cpu_ms"]);
        (figure.run.uncached, figure.run.timed) = (true, true);
        figure
    };
    let than_first_release = |title, arguments: &str, new_flags: &str, keys| {
        let arguments = format!("bench {arguments} --json");
        Row::new(title, Program::Motes.with(&format!("{arguments}{new_flags}"))(keys))
            .against("the first release", Program::FirstRelease.with(&arguments)(keys))
            .speed_up()
    };
    let smoke = "smoke.ron --warmup 2 --frames 3 --eye 0,0,20 --target 0,0,0";
    vec![
        Row::new("`Fountain1M`, a step", million(STEP))
            .against("the fastest plain kernel", million(&["/ceiling_ms"])),
        Row::new("`Fountain1M`, a step", million(STEP))
            .against("bevy_hanabi", hanabi(STEP))
            .speed_up(),
        Row::new("`Fountain1M`, a frame with quads", quads(FRAME))
            .against("bevy_hanabi", hanabi(FRAME))
            .speed_up(),
        Row::new("`Fountain1M`, a frame with splats", splats(FRAME))
            .against("bevy_hanabi", hanabi(FRAME))
            .speed_up(),
        Row::new(
            "1,000 × `Fountain100`, a step",
            bench("fountain.pu --system Fountain100 --instances 1000")(STEP),
        )
        .against("bevy_hanabi", many_hanabi(STEP))
        .speed_up(),
        Row::new(
            "`Fountain1M`, a frame with splats and a scene's depth",
            probe("fountain --splats --depth")(FRAME),
        )
        .against("bevy_hanabi", hanabi(FRAME))
        .speed_up(),
        in_bevy("`Fountain1M` in Bevy, a step", bevy_splats(STEP), hanabi(STEP)),
        in_bevy("`Fountain1M` in Bevy, a frame with quads", bevy_quads(FRAME), hanabi(FRAME)),
        in_bevy("`Fountain1M` in Bevy, a frame with splats", bevy_splats(FRAME), hanabi(FRAME)),
        in_bevy("1,000 × `Fountain100` in Bevy, a step", many_bevy(STEP), many_hanabi(STEP)),
        in_bevy("1,000 × `Fountain100` in Bevy, a frame", many_bevy(FRAME), many_hanabi(FRAME)),
        Row::new(
            "Ogre's fountain, step and expansion",
            probe("step ogre.particle --expand")(STEP_AND_EXPANSION),
        )
        .against("Ogre's update and vertices", ogre(&["/update_and_vertices_ms"]))
        .speed_up(),
        Row::new("Ogre's fountain, reference stepper", bench("ogre.particle --backend cpu")(STEP))
            .against("Ogre's update", ogre(&["/update_ms"])),
        Row::new("`Fountain16M`, a particle's step", probe("step fountain.pu Fountain16M")(STEP))
            .against("`Fountain1M`", probe("step fountain.pu Fountain1M")(STEP))
            .per_particle("ns", 1e6),
        Row::new("`Fountain10kSparse`, a step", probe("step fountain.pu Fountain10kSparse")(STEP))
            .against("`Fountain10k`", probe("step fountain.pu Fountain10k")(STEP)),
        Row::new("`Fountain1M`, a particle's memory", splats(&["/gpu_bytes"]))
            .per_particle("B", 1.0),
        Row {
            unit: ("MB", 1e-6),
            ..Row::new("`Fountain1M`, the screen's memory for splats", splats(&["/screen_bytes"]))
        },
        Row::new(
            "Sorting a million particles",
            bench("fountain.pu --system Fountain1MSorted --frames 1")(SORT),
        )
        .against("lampshade", Program::Lampshade.with("1000000")(&["/sort_ms"])),
        Row::new("30 sorted effects of 100, a frame", probe("clouds Alpha Depth")(FRAME))
            .against("unsorted", probe("clouds Alpha None")(FRAME)),
        Row::new("30 sorted effects of 100, a frame", probe("clouds Alpha Depth")(FRAME))
            .against("added, with no order at all", probe("clouds Add None")(FRAME)),
        Row::new("`Fountain1M` with a puff of smoke, quads", probe("fountain --smoke")(FRAME))
            .against("alone", probe("fountain")(FRAME)),
        Row::new(
            "`Fountain1M` with a puff of smoke, splats",
            probe("fountain --smoke --splats")(FRAME),
        )
        .against("alone", probe("fountain --splats")(FRAME)),
        Row::new(
            "A million with gravity and drag as expressions, a step",
            probe("step expressions.ron")(STEP),
        )
        .against("the built-in ones", probe("step forces.ron")(STEP)),
        than_first_release("`smoke.ron`, a frame", smoke, "", FRAME),
        than_first_release("`smoke.ron` at half resolution", smoke, " --resolution half", FRAME),
        than_first_release(
            "`smoke.ron` at quarter resolution",
            smoke,
            " --resolution quarter",
            FRAME,
        ),
        than_first_release(
            "`crowd.ron`, a step",
            "crowd.ron --warmup 2 --frames 7 --eye 0,3,14 --target 0,3,0",
            "",
            STEP,
        ),
        than_first_release(
            "`trails.ron`, step and expansion",
            "trails.ron --frames 7 --eye 0,3,14 --target 0,3,0",
            "",
            STEP_AND_EXPANSION,
        ),
        than_first_release(
            "10,000 instances that stand still, the host's time",
            "fountain.pu --system Fountain100 --instances 10000 --warmup 40 --frames 9 --eye 0,3,14 --target 0,3,0",
            "",
            &["/host_ms"],
        ),
        feature("100,000 trails, step and expansion", "trails.ron"),
        feature("100,000 with 833 events a step, likewise", "events.ron"),
        feature("100,000 in the neighbour grid, likewise", "neighbours.ron"),
        variety("50 different effects of 2,000, likewise", "variety 50"),
        variety("50 different effects with fused kernels", "variety 50 --fuse"),
        Row::new(
            "25 of the gallery's effects at once with fused kernels, step and expansion",
            probe("gallery --fuse")(STEP_AND_EXPANSION),
        )
        .against("not fused", probe("gallery")(STEP_AND_EXPANSION)),
        Row::new("50 effects of 200 that differ in a number, a step", probe("alike 50")(STEP))
            .against("50 instances of one", probe("alike 1")(STEP)),
        first_frame("The explosion, from load to first frame", false),
        first_frame("The same, with no shader cache in the driver", true),
        Row::new(
            "A still of the explosion with no shader cache, in CPU time",
            cold_still(Program::Motes),
        )
        .against("the first release", cold_still(Program::FirstRelease)),
    ]
}
