//! What is wrong with a scenario, and where.

mod fix;

use std::fmt;

use engine::Rejection;
use foldhash::HashMap;
use serde::Serialize;
use source::Order;
use source::{Diagnostic, Location};

use super::Lab;
use crate::Request;
use crate::findings::Finding;

/// The code of a key in `upstreams`, or a `from`, that names nothing.
pub(crate) const UNKNOWN_APP: &str = "unknown-app";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    Info,
    Warning,
    Error,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Lines and columns count from 1. A problem of the scenario itself has no file, and they are 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Problem {
    /// Istio's `ISTnnnn` where one exists, else a name such as `syntax`.
    pub code: &'static str,
    pub level: Level,
    pub message: String,
    /// As in `VirtualService default/reviews`. `None` outside any, and in one that is refused.
    pub resource: Option<String>,
    pub file: Option<String>,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    /// Just past the last character.
    pub end_column: u32,
    /// A cluster would refuse the resource, so it is left out.
    pub refused: bool,
    /// A request that shows it, which has been sent through the engine to make sure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Request>,
    #[serde(skip)]
    fix: Option<Box<source::Fix>>,
}

impl Lab {
    /// What shows without proofs, in the order of the files and their lines.
    pub fn problems(&self) -> Vec<Problem> {
        let found = self.diagnostics().into_iter();
        found
            .map(|(found, at)| self.problem(found, at, None))
            .collect()
    }

    /// The [`problems`](Self::problems), and among them what proofs find in the whole mesh: rules
    /// that are dead or overlap, and requests that no rule takes.
    pub fn analyze(&self) -> Vec<Problem> {
        let (mut all, mut places) = (Vec::new(), HashMap::default());
        for (found, at) in self.diagnostics() {
            places.insert((found.code, found.span), all.len());
            let witness = self.witness(found.span);
            all.push((self.problem(found, at, witness), at));
        }
        for Finding {
            diagnostic,
            witness,
            is_echo,
        } in self.findings()
        {
            let at = self.input.sources.locate(diagnostic.span);
            if !is_echo {
                all.push((self.problem(diagnostic, at, witness), at));
            } else if let Some(&place) = places.get(&(diagnostic.code, diagnostic.span)) {
                all[place].0.witness = witness;
            }
        }
        all.order_by_key(|(_, at)| *at);
        all.into_iter().map(|(problem, _)| problem).collect()
    }

    fn problem(
        &self,
        found: Diagnostic,
        at: Option<Location>,
        witness: Option<Request>,
    ) -> Problem {
        Problem {
            code: found.code,
            level: match found.level {
                source::Level::Info => Level::Info,
                source::Level::Warning => Level::Warning,
                source::Level::Error => Level::Error,
            },
            resource: at.and_then(|_| self.resource_name_at(found.span)),
            message: found.message,
            file: at.map(|at| self.input.file_name(at.file).to_owned()),
            line: at.map_or(0, |at| at.start.line),
            column: at.map_or(0, |at| at.start.column),
            end_line: at.map_or(0, |at| at.end.line),
            end_column: at.map_or(0, |at| at.end.column),
            refused: found.refused,
            witness,
            fix: found.fix,
        }
    }

    /// The problems, each with its place in the files if it has one.
    pub(crate) fn diagnostics(&self) -> Vec<(Diagnostic, Option<Location>)> {
        let mut own = self.input.contents.diagnostics.clone();
        own.extend([self.rejections(), self.patch_diagnostics()].concat());
        self.drop_superseded(&mut own);
        let placed = (own.iter())
            .chain(&self.input.envoy.diagnostics)
            .chain(self.network.mesh().diagnostics())
            .chain(self.istioctl_findings())
            .chain(self.traffic_diagnostics())
            .filter(|found| !self.is_suppressed(found))
            .map(|found| (found.clone(), self.input.sources.locate(found.span)));
        let unplaced = self.scenario_diagnostics().map(|found| (found, None));
        let mut all: Vec<_> = unplaced.chain(placed).collect();
        all.order_by_key(|(_, at)| *at);
        all
    }

    /// What the engine finds in Envoy's own configuration, once that reads without error.
    fn rejections(&self) -> Vec<Diagnostic> {
        let refused = self.network.standalone().and_then(|it| it.envoy().err());
        let reasons = refused.iter().flat_map(|it| it.reasons.iter());
        let told = &self.input.envoy.diagnostics;
        let is_new = |it: &&Rejection| told.iter().all(|found| found.message != it.message);
        let running = self.network.standalone().and_then(|it| it.envoy().ok());
        let doubts = running.iter().flat_map(|envoy| envoy.proxy.doubts());
        let found = reasons.filter(is_new).map(rejected);
        found.chain(doubts.map(doubted)).collect()
    }

    fn scenario_diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        let nowhere = source::Span::default();
        let unread = self.input.files.iter().filter(|file| file.unread);
        let unread = unread.map(move |file| {
            let message = format!(
                "`{}` is a path, which only the command can read: give its `name` and `text`",
                file.name
            );
            Diagnostic::new(source::Level::Error, "unread-file", nowhere, message)
        });
        let strays = self.stray_upstreams.iter().map(move |key| {
            let message = format!(
                "`{key}` in `upstreams` names no app: a key is NS/POD, NS/WORKLOAD or IP:PORT"
            );
            Diagnostic::new(source::Level::Warning, UNKNOWN_APP, nowhere, message)
        });
        let from = self.from.as_ref().filter(|_| self.input.envoy.is_in_use());
        let from = from.and_then(|from| self.sender_named(Some(from)).err());
        let from = from.map(|why| {
            Diagnostic::new(
                source::Level::Warning,
                UNKNOWN_APP,
                nowhere,
                why.to_string(),
            )
        });
        unread.chain(strays).chain(from)
    }
}

pub(crate) fn doubted(doubt: &Rejection) -> Diagnostic {
    let span = doubt.origin.span().unwrap_or_default();
    let message = format!(
        "Envoy may refuse this, as the size is only estimated: {}",
        doubt.message
    );
    Diagnostic::new(source::Level::Warning, "maybe-rejected", span, message)
}

pub(crate) fn rejected(rejection: &Rejection) -> Diagnostic {
    let span = rejection.origin.span().unwrap_or_default();
    let message = format!("Envoy would refuse this: {}", rejection.message);
    Diagnostic::new(source::Level::Error, "rejected", span, message)
}
