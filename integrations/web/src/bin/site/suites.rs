//! The conformance suite and the benchmarks. The page runs them in a worker, so that it stays responsive and can end one that hangs.

use std::time::Duration;

use motes::conform::{Case, Runner, suite};
use motes::{Gpu, wgpu};
use wasm_bindgen::prelude::*;

use crate::bench;
use crate::device::{AdapterDescription, request_gpu};
use crate::host::exception;
use crate::report::{self, CaseResult, ReportRow};

/// The frames that are measured of each workload, as in `motes bench --suite`.
const BENCH_FRAMES: u32 = 30;

/// wgpu knows only an adapter's description, which browsers leave empty.
fn describe(gpu: &Gpu, browser: String) -> AdapterDescription {
    let get =
        |object: &JsValue, key: &str| js_sys::Reflect::get(object, &key.into()).unwrap_or_default();
    let info = get(&gpu.device.as_webgpu().cloned().into(), "adapterInfo");
    let words = ["vendor", "architecture", "description"]
        .map(|key| get(&info, key).as_string().unwrap_or_default());
    AdapterDescription {
        adapter: words.join(" ").trim().into(),
        driver: browser,
        ..AdapterDescription::of(gpu)
    }
}

#[wasm_bindgen]
pub struct Conformance {
    gpu: Gpu,
    runner: Runner,
    cases: Vec<Case>,
}

#[wasm_bindgen]
impl Conformance {
    /// The device has WebGPU's default limits, as that of `motes conform` has.
    pub async fn open() -> Result<Conformance, JsError> {
        let gpu = Gpu::open_async(&Gpu::instance(), None, |_| wgpu::Limits::default()).await?;
        Ok(Self { runner: Runner::new(&gpu)?, gpu, cases: suite()? })
    }

    pub fn names(&self) -> Vec<String> {
        self.cases.iter().map(|case| case.name.clone()).collect()
    }

    /// Returns the result as JSON. A browser only logs an invalid call, so that is caught here and fails the case.
    pub async fn run(&mut self, name: String) -> Result<String, JsError> {
        let case = self
            .cases
            .iter()
            .find(|case| case.name == name)
            .ok_or(JsError::new("there is no such case"))?;
        let scope = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let mut result = CaseResult::from(self.runner.run_async(case).await);
        if let Some(error) = scope.pop().await {
            (result.failure, result.difference) = (Some(error.to_string()), None);
        }
        Ok(serde_json::to_string(&result)?)
    }

    /// Returns what `motes conform --json` prints. `rows` is a JSON array of each case's name, result and seconds.
    pub fn report(&self, browser: String, rows: &str) -> Result<String, JsError> {
        let row = |(name, result, seconds)| ReportRow {
            name,
            result,
            expected_to_fail: false,
            time: Duration::from_secs_f64(seconds),
        };
        let rows: Vec<_> = serde_json::from_str::<Vec<_>>(rows)?.into_iter().map(row).collect();
        Ok(format!("{:#}", report::json(&describe(&self.gpu, browser), &rows)))
    }
}

/// Runs `motes bench --suite`, and calls `print` with each line.
#[wasm_bindgen(js_name = runBenchmarks)]
pub async fn run_benchmarks(
    filter: String,
    browser: String,
    #[wasm_bindgen(unchecked_param_type = "(line: string) => void")] print: js_sys::Function,
) -> Result<(), JsError> {
    let workloads = bench::suite::workloads(&filter).map_err(exception)?;
    let gpu = request_gpu(&Gpu::instance(), None).await.map_err(exception)?;
    let print = |line: String| {
        _ = print.call1(&JsValue::NULL, &line.into());
        Ok(())
    };
    let result =
        bench::suite::run(&workloads, BENCH_FRAMES, &gpu, &describe(&gpu, browser), print).await;
    gpu.device.destroy();
    result.map_err(exception)
}
