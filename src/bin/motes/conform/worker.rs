//! Runs cases in a worker process, so that a hang, a crash or a lost device fails only one case.
//!
//! The worker is this program with the same arguments. It reads a case's index from each line of its input, and
//! answers with a line of JSON.

use std::io::{BufRead, BufReader, Write, stdin, stdout};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use motes::conform::{Case, Runner};
use motes::{Error, Gpu};
use serde::{Serialize, de::DeserializeOwned};

use super::report::CaseResult;
use crate::device::AdapterDescription;

/// The prefix that tells the worker's answers from whatever a driver prints.
const ANSWER_PREFIX: &str = "motes-answer:";
/// The least time that a worker is allowed for loading the cases and opening the device.
const START_TIMEOUT: Duration = Duration::from_secs(120);

/// The worker process's main loop.
pub fn serve(cases: &[Option<&Case>]) -> Result<()> {
    let gpu = match Gpu::open() {
        Err(Error::NoAdapter(why)) => return answer(&Err::<AdapterDescription, _>(why)),
        gpu => gpu?,
    };
    let mut runner = Runner::new(&gpu)?;
    answer(&Ok::<_, String>(AdapterDescription::of(&gpu)))?;
    for line in stdin().lines() {
        let case = cases.get(line?.parse::<usize>()?).copied().flatten();
        let outcome = runner.run(case.context("the scripts changed during the run")?);
        answer(&CaseResult::from(outcome))?;
    }
    Ok(())
}

fn answer(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(stdout(), "{ANSWER_PREFIX}{}", serde_json::to_string(value)?)?)
}

pub struct Worker {
    child: Child,
    answers: Receiver<String>,
    timeout: Duration,
}

impl Worker {
    pub fn start(timeout: Duration) -> Result<(Self, AdapterDescription)> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["conform", "--worker"]).args(std::env::args_os().skip(2));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let lines =
            BufReader::new(child.stdout.take().context("the worker has no output")?).split(b'\n');
        let (sender, answers) = channel();
        std::thread::spawn(move || {
            let answer = |line: Vec<u8>| {
                Some(String::from_utf8_lossy(&line).split_once(ANSWER_PREFIX)?.1.to_owned())
            };
            lines.map_while(Result::ok).filter_map(answer).try_for_each(|text| sender.send(text))
        });
        let mut worker = Self { child, answers, timeout };
        let adapter: Result<_, String> =
            worker.receive(timeout.max(START_TIMEOUT)).context("cannot open the adapter")?;
        Ok((worker, adapter.map_err(Error::NoAdapter)?))
    }

    pub fn run(&mut self, index: usize) -> Result<CaseResult> {
        // If the worker has died, `receive` reports how.
        let _ = self.child.stdin.as_mut().map(|input| writeln!(input, "{index}"));
        self.receive(self.timeout)
    }

    fn receive<T: DeserializeOwned>(&mut self, timeout: Duration) -> Result<T> {
        match self.answers.recv_timeout(timeout) {
            Ok(text) => Ok(serde_json::from_str(&text)?),
            Err(RecvTimeoutError::Timeout) => {
                bail!("it hung: there was no result after {timeout:?}")
            }
            Err(RecvTimeoutError::Disconnected) => bail!("it crashed, with {}", self.child.wait()?),
        }
    }
}

impl Drop for Worker {
    /// The worker is killed but not waited for, since a process that is stuck in a driver may never end.
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}
