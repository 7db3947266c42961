//! Mistakes that a cluster accepts and `istioctl analyze` does not see. One rule a file.

mod dead_end;
mod gateways_only;
mod http_on_tcp;
mod lost_policy;
mod retries;
mod rewrite;
mod routing_loop;
mod split_affinity;
mod tls_clash;
mod unguarded_filter;

use std::rc::Rc;

use foldhash::HashSet;
use source::{Diagnostic, Span};
use translate::survey::{Leg, Survey};
use translate::{Mesh, Pod};

pub use self::routing_loop::ROUTING_LOOP;

pub struct Finding {
    pub diagnostic: Diagnostic,
    pub trial: Option<Trial>,
}

/// How a request can show a finding.
pub struct Trial {
    /// `None` where any proxy that has the rule will do.
    pub caller: Option<Rc<Pod>>,
    pub aim: Aim,
}

pub enum Aim {
    /// A route of the rule that is written here, on this port and with this path if they are given.
    Rule {
        span: Span,
        port: Option<u16>,
        path: Option<String>,
    },
    Url(String),
}

/// Those of [`ROUTING_LOOP`] hold only if their trial shows it.
pub fn findings(mesh: &Mesh) -> Vec<Finding> {
    let survey = Survey::new(mesh);
    let (legs, mut found) = (survey.legs(), Findings::default());
    dead_end::check(mesh, &legs, &mut found);
    tls_clash::check(&survey, &legs, &mut found);
    routing_loop::check(&legs, &mut found);
    split_affinity::check(&legs, &mut found);
    for set in survey.rule_sets() {
        gateways_only::check(&survey, set, &mut found);
        http_on_tcp::check(mesh, set, &mut found);
        retries::check(set, &mut found);
        rewrite::check(mesh, set, &mut found);
    }
    lost_policy::check(&survey, &mut found);
    unguarded_filter::check(mesh, &mut found);
    found.all
}

/// A field is reported once under a code, however many callers meet it.
#[derive(Default)]
struct Findings {
    all: Vec<Finding>,
    told: HashSet<(&'static str, Span)>,
}

impl Findings {
    fn add(&mut self, diagnostic: Diagnostic, trial: Option<Trial>) {
        if self.told.insert((diagnostic.code, diagnostic.span)) {
            self.all.push(Finding { diagnostic, trial });
        }
    }
}

impl Trial {
    /// Any request that takes the rule in which `span` lies.
    pub fn through(span: Span) -> Trial {
        let (port, path) = (None, None);
        let aim = Aim::Rule { span, port, path };
        Trial { caller: None, aim }
    }

    fn along(leg: &Leg) -> Option<Trial> {
        let aim = match leg.written {
            Some(written) => Aim::Rule {
                span: written.rule.span,
                port: leg.called_port,
                path: None,
            },
            None => return Trial::call(leg.caller, leg.service, leg.called_port?),
        };
        let caller = Some(leg.caller.clone());
        Some(Trial { caller, aim })
    }

    fn call(caller: &Rc<Pod>, service: &translate::Service, port: u16) -> Option<Trial> {
        let (host, is_http) = (
            service.host.replace('*', "any"),
            service.port(port)?.protocol.may_be_http(),
        );
        let url = match is_http {
            true => format!("http://{host}:{port}/"),
            false => format!("tcp://{host}:{port}"),
        };
        Some(Trial {
            caller: Some(caller.clone()),
            aim: Aim::Url(url),
        })
    }
}
