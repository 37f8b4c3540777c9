//! The results as a table and as JSON.

use std::io::{Write, stdout};
use std::time::Duration;

use anyhow::Result;
use motes::conform::{Outcome, TOLERANCE};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::device::AdapterDescription;

const UNEXPECTED_PASS: &str = "it passes, so take it off the list of expected failures";

/// A `motes::conform::Outcome` in the form that is sent as JSON.
#[derive(Default, Serialize, Deserialize)]
pub struct CaseResult {
    pub particles: u64,
    pub max_error: f32,
    pub failure: Option<String>,
    pub difference: Option<serde_json::Value>,
}

impl CaseResult {
    pub fn failed(why: String) -> Self {
        Self { failure: Some(why), ..Self::default() }
    }
}

impl From<Outcome> for CaseResult {
    fn from(Outcome { particles, max_error, failure, difference, .. }: Outcome) -> Self {
        let difference = difference.map(
            |first| json!({ "step": first.step, "particle": first.particle, "field": first.field }),
        );
        Self { particles, max_error, failure, difference }
    }
}

pub struct ReportRow {
    pub name: String,
    pub result: CaseResult,
    pub expected_to_fail: bool,
    pub time: Duration,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Passed,
    Failed,
    FailedAsExpected,
    PassedUnexpectedly,
}

impl ReportRow {
    pub fn verdict(&self) -> Verdict {
        match (&self.result.failure, self.expected_to_fail) {
            (None, false) => Verdict::Passed,
            (None, true) => Verdict::PassedUnexpectedly,
            (Some(_), false) => Verdict::Failed,
            (Some(_), true) => Verdict::FailedAsExpected,
        }
    }

    pub fn explanation(&self) -> Option<&str> {
        self.result.failure.as_deref().or(self.expected_to_fail.then_some(UNEXPECTED_PASS))
    }

    /// Prints the row. `width` is the length of the longest name.
    pub fn print(&self, width: usize) -> Result<()> {
        let verdict = match self.verdict() {
            Verdict::Passed => "ok",
            Verdict::Failed => "FAILED",
            Verdict::FailedAsExpected => "xfail",
            Verdict::PassedUnexpectedly => "XPASS",
        };
        let CaseResult { particles, max_error, .. } = self.result;
        let (name, seconds) = (self.name.replace(char::is_control, " "), self.time.as_secs_f32());
        writeln!(
            stdout(),
            "{verdict:6}  {name:width$}  {particles:>9}  {max_error:>9.1e}  {seconds:>7.1}"
        )?;
        Ok(self.explanation().iter().try_for_each(|why| writeln!(stdout(), "{:8}{why}", ""))?)
    }
}

pub fn print_heading(
    AdapterDescription { adapter, backend, driver }: &AdapterDescription,
    width: usize,
) -> Result<()> {
    writeln!(stdout(), "{adapter} ({backend}, {driver}), tolerance {TOLERANCE:e}\n")?;
    Ok(writeln!(stdout(), "{:8}{:width$}  particles  max error  seconds", "", "case")?)
}

pub fn summary(rows: &[ReportRow]) -> String {
    let count = |verdict| rows.iter().filter(|row| row.verdict() == verdict).count();
    let mut text = format!("{} passed, {} failed", count(Verdict::Passed), count(Verdict::Failed));
    for (verdict, words) in [
        (Verdict::FailedAsExpected, "failed as expected"),
        (Verdict::PassedUnexpectedly, "passed unexpectedly"),
    ] {
        if count(verdict) > 0 {
            text += &format!(", {} {words}", count(verdict));
        }
    }
    text
}

pub fn json(
    AdapterDescription { adapter, backend, driver }: &AdapterDescription,
    rows: &[ReportRow],
) -> Value {
    // Widens an `f32` without adding digits to it.
    let short = |value: f32| value.to_string().parse::<f64>().ok();
    let case = |row: &ReportRow| {
        json!({
            "name": row.name,
            "passed": row.result.failure.is_none(),
            "particles": row.result.particles,
            "max_error": short(row.result.max_error),
            "failure": row.result.failure,
            "difference": row.result.difference,
            "expected_to_fail": row.expected_to_fail,
            "seconds": row.time.as_millis() as f64 / 1e3,
        })
    };
    let cases: Vec<_> = rows.iter().map(case).collect();
    json!({ "adapter": adapter, "backend": backend, "driver": driver, "tolerance": short(TOLERANCE), "cases": cases })
}
