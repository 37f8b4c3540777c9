//! `motes check`: loads scripts, with no GPU.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use motes::{Checked, Diagnostic, Severity};
use serde_json::{Value, json};

use crate::{args::LoadArgs, output};

const EXAMPLES: &str = "\
Examples:
  motes check effects/
  motes check fire.pu --resources media/ --strict --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArgs {
    /// Scripts, materials, or folders of scripts
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    loading: LoadArgs,
}

#[derive(Default)]
struct CheckSummary {
    files: Vec<Value>,
    systems: usize,
    playable: usize,
    errors: usize,
    warnings: usize,
    /// A material's messages come with each file that uses it, but are shown and counted once.
    seen: HashSet<Diagnostic>,
}

pub fn run(args: &CheckArgs) -> Result<()> {
    let mut totals = CheckSummary::default();
    for path in &args.paths {
        let before = totals.files.len();
        match args.loading.open(Some(path)) {
            Ok(library) => library.check().for_each(|checked| totals.add(&checked, args.json)),
            Err(error) => totals.add_unreadable(path, &error.to_string()),
        }
        if totals.files.len() == before {
            totals.add_unreadable(path, &format!("{} holds no script", path.display()));
        }
    }

    let CheckSummary { files, systems, playable, errors, warnings, .. } = totals;
    if args.json {
        output::print_json(&json!({ "files": files }))?;
    } else {
        let counts = format!("{errors} error(s), {warnings} warning(s)");
        let summary =
            format!("{playable} of {systems} system(s) playable in {} file(s)", files.len());
        writeln!(std::io::stdout(), "{summary}; {counts}")?;
    }
    if errors > 0 {
        bail!("the check failed");
    } else if args.strict && warnings > 0 {
        bail!("the check failed, because --strict allows no warnings");
    }
    Ok(())
}

impl CheckSummary {
    fn add(&mut self, checked: &Checked, quiet: bool) {
        for diagnostic in checked.diagnostics.iter().filter(|d| self.seen.insert((*d).clone())) {
            self.errors += usize::from(diagnostic.severity == Severity::Error);
            self.warnings += usize::from(diagnostic.severity == Severity::Warning);
            if !quiet {
                output::diagnostics(std::slice::from_ref(diagnostic));
            }
        }
        self.systems += checked.systems.len();
        self.playable += checked.systems.iter().filter(|(_, effect)| effect.is_some()).count();
        let systems = checked
            .systems
            .iter()
            .map(|(name, e)| json!({ "name": name, "playable": e.is_some() }));
        let diagnostics = (checked.diagnostics.iter())
            .map(|d| diagnostic(d.severity, &d.path, [d.line, d.column], &d.message));
        self.files.push(file(&checked.path, systems.collect(), diagnostics.collect()));
    }

    fn add_unreadable(&mut self, path: &Path, message: &str) {
        output::print_message(format!("error: {message}\n"));
        self.errors += 1;
        self.files.push(file(
            path,
            Vec::new(),
            vec![diagnostic(Severity::Error, path, [1, 1], message)],
        ));
    }
}

fn file(path: &Path, systems: Vec<Value>, diagnostics: Vec<Value>) -> Value {
    json!({ "path": path.to_string_lossy(), "systems": systems, "diagnostics": diagnostics })
}

fn diagnostic(severity: Severity, path: &Path, [line, column]: [usize; 2], message: &str) -> Value {
    json!({
        "severity": severity.to_string(),
        "path": path.to_string_lossy(),
        "line": line,
        "column": column,
        "message": message,
    })
}
