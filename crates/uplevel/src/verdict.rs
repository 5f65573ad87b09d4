//! All that uplevel has to say of one `check` or `run`: told as it comes, or gathered into one JSON object.

use serde::Serialize;
use uplevel_driver::{Counts, Cutoff, Message, Report, Trace};

use crate::error::{Error, Kind};
use crate::terminal;

#[derive(Default, Serialize)]
pub(crate) struct Verdict {
    #[serde(skip)]
    is_json: bool,
    /// Null where the program was accepted and ran to its end.
    failure: Option<Kind>,
    status: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'static str>,
    diagnostics: Vec<Message>,
    #[serde(skip_serializing_if = "is_zero")]
    diagnostics_left_out: usize,
    call_chain: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counts: Option<Counts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Trace>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Verdict {
    pub(crate) fn new(is_json: bool) -> Verdict {
        Verdict { is_json, ..Verdict::default() }
    }

    pub(crate) fn warn(&mut self, report: Option<&Report>) {
        match report {
            Some(report) if self.is_json => {
                self.diagnostics.extend(report.messages());
                self.diagnostics_left_out += report.left_out();
            }
            Some(report) => terminal::complain(|colour| report.render(colour)),
            None => {}
        }
    }

    pub(crate) fn count(&mut self, counts: Counts) {
        if self.is_json {
            return self.counts = Some(counts);
        }
        let line = |(name, count, unit): (&str, u64, Option<&str>)| {
            format!("{name:<14} {count:>10}{}\n", unit.map_or(String::new(), |unit| format!(" {unit}s")))
        };
        let of_heap = counts.heap.listed(counts.unit).into_iter().filter(|_| counts.heap.allocations > 0);
        terminal::complain(|_| counts.listed().into_iter().chain(of_heap).map(line).collect());
    }

    pub(crate) fn trace(&mut self, trace: Trace) {
        match self.is_json {
            true => self.trace = Some(trace),
            false => {
                terminal::complain(|_| trace.printable_lines().into_iter().map(|line| line + "\n").collect())
            }
        }
    }

    /// Returns the exit status. The JSON, if that was asked for, goes to `deliver` as one line.
    pub(crate) fn conclude(
        mut self,
        outcome: Result<i32, Error>,
        deliver: impl FnOnce(String) -> std::io::Result<()>,
    ) -> Result<i32, Error> {
        match outcome {
            _ if !self.is_json => return outcome,
            Ok(status) => self.status = i32::from(status as u8),
            Err(error) => {
                (self.failure, self.status) = (Some(error.kind()), error.kind() as i32);
                let report = error.into_report();
                self.warn(Some(&report));
                self.call_chain = report.call_chain;
                self.limit = match report.cutoff {
                    Some(Cutoff::Steps(_)) => Some("steps"),
                    Some(Cutoff::Memory(_)) => Some("memory"),
                    Some(Cutoff::Output(_)) => Some("output"),
                    Some(Cutoff::Interrupt) | None => None,
                };
            }
        }
        deliver(serde_json::to_string(&self).expect("plain data has a JSON form") + "\n")?;
        Ok(self.status)
    }
}
