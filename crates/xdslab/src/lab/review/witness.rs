//! Requests that show the findings on traffic. One for a rule reaches it on a spare proxy first.

use std::rc::Rc;

use analyze::proof::{Budget, Prover, Reach};
use analyze::traffic::{Aim, Trial};
use foldhash::HashMap;
use source::Span;
use translate::Pod;

use crate::Request;
use crate::lab::{Lab, pod_name};
use crate::reach::{Probe, Site};

/// Each finding costs a search, and each proxy a translation, so only the first few get a request.
const MOST_FINDINGS: usize = 20;
const MOST_PROXIES: usize = 3;
const STEPS: u64 = 1_000_000;

/// By the span of the finding.
pub(super) fn find(lab: &Lab) -> HashMap<Span, Request> {
    let mesh = lab.network.mesh();
    let missing = mesh.diagnostics().iter().filter(|it| it.code == "IST0101");
    let missing: Vec<_> = (missing.take(MOST_FINDINGS))
        .map(|it| (it.span, Trial::through(it.span)))
        .collect();
    let traffic = lab.traffic_findings().iter();
    let traffic = traffic.filter_map(|it| Some((it.diagnostic.span, it.trial.as_ref()?)));
    let trials = missing.iter().map(|(span, it)| (*span, it)).chain(traffic);
    let mut search = Search::new(lab);
    let mut found = HashMap::default();
    for (span, trial) in trials.take(MOST_FINDINGS) {
        let callers = match &trial.caller {
            Some(caller) => [Some(caller.clone()), None],
            None => [lab.pod(None).ok(), mesh.default_gateway().cloned()],
        };
        let mut callers = callers.iter().flatten();
        let request = callers.find_map(|caller| search.request(caller, &trial.aim));
        found.extend(request.map(|request| (span, request)));
    }
    found
}

pub(super) struct Search<'a> {
    lab: &'a Lab,
    probes: Vec<Probe>,
    prover: Prover,
}

impl<'a> Search<'a> {
    pub fn new(lab: &'a Lab) -> Self {
        Search {
            lab,
            probes: Vec::new(),
            prover: Prover::new(Budget::new(STEPS)),
        }
    }

    pub fn request(&mut self, caller: &Rc<Pod>, aim: &Aim) -> Option<Request> {
        let (span, port, path) = match aim {
            Aim::Rule { span, port, path } => (*span, *port, path),
            Aim::Url(url) => {
                let mut request = Request::get(url);
                request.from = Some(pod_name(caller));
                return Some(request);
            }
        };
        let is_theirs = |it: &Probe| it.pod.as_ref().is_some_and(|pod| Rc::ptr_eq(pod, caller));
        if !self.probes.iter().any(is_theirs) && self.probes.len() < MOST_PROXIES {
            self.probes.extend(self.lab.probe(Some(caller)));
        }
        let probe = self.probes.iter().find(|it| is_theirs(it))?;
        for site in probe.sites.iter().filter(|site| serves(site, port)) {
            for (index, route) in site.routes().iter().enumerate() {
                if !route.origin.span().is_some_and(|rule| rule.contains(span)) {
                    continue;
                }
                let proof = (self.prover).prove(site.routes(), &site.domains(), site.authority());
                let Some(Reach::Open(example)) = proof.routes.get(index) else {
                    continue;
                };
                let Some(mut request) = probe.confirm(self.lab, site, example, Some(index)) else {
                    continue;
                };
                if let Some(path) = path {
                    let origin: Vec<_> = request.url.splitn(4, '/').take(3).collect();
                    request.url = origin.join("/") + path;
                }
                if probe.destination(self.lab, site, &request) == Some(Some(index)) {
                    return Some(request);
                }
            }
        }
        None
    }
}

/// A sidecar's table is named `PORT` or `HOST:PORT`.
fn serves(site: &Site, port: Option<u16>) -> bool {
    let own = site.table.rsplit(':').next().and_then(|it| it.parse().ok());
    port.is_none() || own == port
}
