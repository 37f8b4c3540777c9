//! The rows of the performance table: what each measures, what it is compared with, and its aim.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Motes,
    /// This program, with one of the commands of `probe.rs`.
    Probe,
    Hanabi,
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
}

/// The sum of some numbers that a run prints, named by JSON pointers.
#[derive(Clone)]
pub struct Figure {
    pub run: Run,
    pub keys: &'static [&'static str],
}

pub struct Row {
    pub title: &'static str,
    pub own: Figure,
    pub against: Option<(&'static str, Figure)>,
    pub aim: Aim,
    /// Whether figures are divided by the live count. If not, the two counts must be equal.
    pub per_particle: bool,
    /// The unit's name, and the factor that converts figures to it.
    pub unit: (&'static str, f64),
}

#[derive(Clone, Copy)]
pub enum Aim {
    None,
    Faster(f64),
    AtMost(f64),
}

impl Aim {
    pub fn verdict(self, value: f64) -> String {
        let (aim, met) = match self {
            Self::None => return String::new(),
            Self::Faster(least) => (format!("≥ {least}"), value >= least),
            Self::AtMost(most) => (format!("≤ {most}"), value <= most),
        };
        format!("{aim}: {}", if met { "met" } else { "**missed**" })
    }
}

impl Row {
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        [&self.own].into_iter().chain(self.against.iter().map(|(_, figure)| figure))
    }

    fn new(title: &'static str, own: Figure) -> Self {
        Self { title, own, against: None, aim: Aim::None, per_particle: false, unit: ("ms", 1.0) }
    }

    fn against(self, name: &'static str, figure: Figure) -> Self {
        Self { against: Some((name, figure)), ..self }
    }

    fn aim(self, aim: Aim) -> Self {
        Self { aim, ..self }
    }

    fn per_particle(self, unit: &'static str, scale: f64) -> Self {
        Self { per_particle: true, unit: (unit, scale), ..self }
    }
}

impl Program {
    fn with(self, arguments: &str) -> impl Fn(&'static [&'static str]) -> Figure + use<> {
        let run = Run { program: self, arguments: arguments.into(), uncached: false };
        move |keys| Figure { run: run.clone(), keys }
    }
}

const STEP: &[&str] = &["/simulate_ms"];
const FRAME: &[&str] = &["/frame_ms"];
const STEP_AND_EXPANSION: &[&str] = &["/simulate_ms", "/expand_ms"];
const SORT: &[&str] = &["/passes_ms/count_digits", "/passes_ms/scan_digits", "/passes_ms/scatter"];

pub fn all() -> Vec<Row> {
    use Aim::{AtMost, Faster};
    let bench = |arguments: &str| {
        Program::Motes.with(&format!("bench {arguments} --eye 0,3,14 --target 0,3,0 --json"))
    };
    let probe = |arguments: &str| Program::Probe.with(arguments);
    let million = probe("step fountain.pu Fountain1M --ceiling");
    let quads = bench("fountain.pu --system Fountain1M --splat off --frames 9");
    let splats = bench("fountain.pu --system Fountain1M --splat auto --frames 21");
    let hanabi = Program::Hanabi.with("1000000 1");
    let ogre =
        Program::Ogre.with("bench ogre.particle --system OgreFountain --warmup 160 --frames 31");
    let feature = |title, file: &str| {
        let [featured, plain] = [file, "plain.ron"].map(|file| probe(&format!("step {file} --expand")));
        Row::new(title, featured(STEP_AND_EXPANSION))
            .against("plain billboards", plain(STEP_AND_EXPANSION))
    };
    let first_frame = |title, uncached| {
        let mut figure = probe("first-frame ../../effects/explosion.ron")(FRAME);
        figure.run.uncached = uncached;
        Row::new(title, figure)
    };
    vec![
        Row::new("`Fountain1M`, a step", million(STEP))
            .against("the fastest plain kernel", million(&["/ceiling_ms"]))
            .aim(AtMost(1.5)),
        Row::new("`Fountain1M`, a step", million(STEP))
            .against("bevy_hanabi", hanabi(STEP))
            .aim(Faster(2.5)),
        Row::new("`Fountain1M`, a frame with quads", quads(FRAME))
            .against("bevy_hanabi", hanabi(FRAME))
            .aim(Faster(1.8)),
        Row::new("`Fountain1M`, a frame with splats", splats(FRAME))
            .against("bevy_hanabi", hanabi(FRAME))
            .aim(Faster(8.0)),
        Row::new(
            "1,000 × `Fountain100`, a step",
            bench("fountain.pu --system Fountain100 --instances 1000")(STEP),
        )
        .against("bevy_hanabi", Program::Hanabi.with("100 1000")(STEP))
        .aim(Faster(15.0)),
        Row::new(
            "Ogre's fountain, step and expansion",
            probe("step ogre.particle --expand")(STEP_AND_EXPANSION),
        )
        .against("Ogre's update and vertices", ogre(&["/update_and_vertices_ms"]))
        .aim(Faster(1.5)),
        Row::new("Ogre's fountain, reference stepper", bench("ogre.particle --backend cpu")(STEP))
            .against("Ogre's update", ogre(&["/update_ms"]))
            .aim(AtMost(2.0)),
        Row::new("`Fountain16M`, a particle's step", probe("step fountain.pu Fountain16M")(STEP))
            .against("`Fountain1M`", probe("step fountain.pu Fountain1M")(STEP))
            .per_particle("ns", 1e6)
            .aim(AtMost(1.3)),
        Row::new("`Fountain10kSparse`, a step", probe("step fountain.pu Fountain10kSparse")(STEP))
            .against("`Fountain10k`", probe("step fountain.pu Fountain10k")(STEP))
            .aim(AtMost(1.5)),
        Row::new("`Fountain1M`, a particle's memory", splats(&["/gpu_bytes"]))
            .per_particle("B", 1.0)
            .aim(AtMost(100.0)),
        Row {
            unit: ("MB", 1e-6),
            ..Row::new("`Fountain1M`, the screen's memory for splats", splats(&["/screen_bytes"]))
        },
        Row::new(
            "Sorting a million particles",
            bench("fountain.pu --system Fountain1MSorted --frames 1")(SORT),
        )
        .against("lampshade", Program::Lampshade.with("1000000")(&["/sort_ms"])),
        feature("100,000 trails, step and expansion", "trails.ron"),
        feature("100,000 with 833 events a step, likewise", "events.ron"),
        feature("100,000 in the neighbour grid, likewise", "neighbours.ron"),
        Row::new(
            "50 different effects of 2,000, likewise",
            probe("variety 50")(STEP_AND_EXPANSION),
        )
        .against("50 instances of the richest", probe("variety 1")(STEP_AND_EXPANSION)),
        first_frame("The explosion, from load to first frame", false),
        first_frame("The same, with no shader cache in the driver", true),
    ]
}
