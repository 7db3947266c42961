//! The statuses and flags that some requests came to, without their counts.

use serde_json::Value;

use crate::rollout::Run;
use crate::{Request, Scenario};

#[derive(Default)]
pub(crate) struct Seen {
    pub statuses: Vec<String>,
    pub flags: Vec<String>,
}

impl Seen {
    /// From the `statuses` and `flags` of a burst or a rollout.
    pub fn of(tallies: &Value) -> Seen {
        let keys = |field: &str| {
            let counts = tallies[field].as_object().into_iter().flatten();
            counts.map(|(key, _)| key.clone()).collect::<Vec<_>>()
        };
        let mut seen = Seen {
            statuses: keys("statuses"),
            flags: Vec::new(),
        };
        for flag in keys("flags").iter().flat_map(|it| it.split(',')) {
            if flag != "-" && !seen.flags.iter().any(|it| it == flag) {
                seen.flags.push(flag.to_owned());
            }
        }
        seen
    }

    /// A TCP connection has no status and a failed gRPC call has a 200, so flags count too.
    pub fn failures(tallies: &Value, request: &Request) -> Seen {
        let is_tcp = request.url.starts_with("tcp://");
        let is_failure = |status: u16| status >= 400 || (status == 0 && !is_tcp);
        let mut seen = Seen::of(tallies);
        seen.statuses.retain(|it| it.parse().is_ok_and(is_failure));
        seen.flags
            .retain(|it| it != engine::Flag::DelayInjected.code());
        seen
    }

    pub fn is_empty(&self) -> bool {
        self.statuses.is_empty() && self.flags.is_empty()
    }

    /// As in `200 and 503 (NC: no such cluster)`.
    pub fn in_words(&self) -> String {
        let statuses = self.statuses.iter();
        let statuses: Vec<_> = statuses
            .map(|it| if it == "0" { "no answer" } else { it })
            .collect();
        let statuses = statuses.join(" and ");
        let raised = engine::Flag::ALL
            .iter()
            .filter(|flag| self.flags.iter().any(|it| it == flag.code()));
        let flags: Vec<_> = raised
            .map(|it| format!("{}: {}", it.code(), it.meaning()))
            .collect();
        match (statuses.is_empty(), flags.is_empty()) {
            (_, true) => statuses,
            (true, _) => format!("an error ({})", flags.join("; ")),
            _ => format!("{} ({})", statuses, flags.join("; ")),
        }
    }
}

/// The `statuses` and `flags` of the scenario's rollout, or why it cannot run.
pub(crate) fn rolled_out(scenario: &Scenario) -> Result<Value, String> {
    let mut run = Run::start(scenario).map_err(|why| why.to_string())?;
    run.advance(usize::MAX);
    Ok(run.to_json())
}
