//! The results as JUnit XML.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::report::{ReportRow, Verdict};
use crate::device::AdapterDescription;

/// An expected failure is written as skipped, since JUnit has no status for it.
pub fn report(
    AdapterDescription { adapter, backend, driver }: &AdapterDescription,
    rows: &[ReportRow],
) -> Report {
    let mut suite = TestSuite::new("motes conform");
    suite.add_properties(
        [("adapter", adapter), ("backend", backend), ("driver", driver)].map(|(k, v)| (k, &v[..])),
    );
    for row in rows {
        let mut status = match row.verdict() {
            Verdict::Passed => TestCaseStatus::success(),
            Verdict::FailedAsExpected => TestCaseStatus::skipped(),
            Verdict::Failed | Verdict::PassedUnexpectedly => {
                TestCaseStatus::non_success(NonSuccessKind::Failure)
            }
        };
        if let Some(why) = row.explanation() {
            status.set_message(why);
        }
        let mut case = TestCase::new(&row.name[..], status);
        case.set_classname("motes.conform").set_time(row.time);
        suite.add_test_case(case);
    }
    suite.set_time(rows.iter().map(|row| row.time).sum());
    let mut report = Report::new("motes");
    report.add_test_suite(suite);
    report
}
