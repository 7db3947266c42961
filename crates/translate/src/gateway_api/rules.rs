//! A route's rules, in a VirtualService's terms: one for each match, so that each can be ranked.

use manifest::gateway_api::{self as api, Blank, duration};
use manifest::{HttpDirectResponse, HttpMatch, HttpRetry, HttpRoute, Kind, Resource, Text};
use source::Span;

use super::{Cluster, Fault, at, matches, text};

pub(super) struct Lowering<'a> {
    pub route: &'a Resource,
    pub cluster: &'a Cluster<'a>,
    /// A sidecar calls any namespace without one.
    pub needs_grants: bool,
    /// Each with its place among the rules as written.
    pub rules: Vec<(usize, HttpRoute)>,
    /// What makes `ResolvedRefs` false. istiod reports the last.
    pub faults: Vec<Fault>,
    /// What breaks requests although `ResolvedRefs` is true.
    pub unnoticed: Vec<Fault>,
    /// The text for which there are no rules at all.
    pub fatal: Option<Span>,
}

impl<'a> Lowering<'a> {
    pub fn of(route: &'a Resource, cluster: &'a Cluster<'a>, needs_grants: bool) -> Self {
        let mut lowering = Lowering {
            route,
            cluster,
            needs_grants,
            rules: Vec::new(),
            faults: Vec::new(),
            unnoticed: Vec::new(),
            fatal: None,
        };
        if let Err(mut fault) = lowering.all() {
            fault
                .cause
                .push_str(", so istiod drops every rule of this route");
            lowering.rules.clear();
            lowering.fatal = Some(fault.span);
            lowering.faults.push(fault);
        }
        lowering
    }

    fn all(&mut self) -> Result<(), Fault> {
        match &self.route.kind {
            Kind::HttpRoute(spec) => {
                let default = [Blank::blank(spec.span)];
                for (index, rule) in spec.rules.as_deref().unwrap_or(&default).iter().enumerate() {
                    let default = [Blank::blank(rule.span)];
                    let written = rule.matches.as_deref().unwrap_or(&default);
                    let conditions: Vec<_> = written.iter().map(matches::http).collect();
                    let mut action = self.action(index, &rule.common(), &conditions)?;
                    set_times(rule, &mut action);
                    self.split(index, action, conditions);
                }
            }
            Kind::GrpcRoute(spec) => {
                for (index, rule) in spec.rules.iter().enumerate() {
                    let conditions: Vec<_> = rule.matches.iter().map(matches::grpc).collect();
                    let action = self.action(index, &rule.common(), &conditions)?;
                    self.split(index, action, conditions);
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn is_grpc(&self) -> bool {
        matches!(self.route.kind, Kind::GrpcRoute(_))
    }

    fn action(
        &mut self,
        index: usize,
        rule: &api::Rule,
        conditions: &[HttpMatch],
    ) -> Result<HttpRoute, Fault> {
        let meta = &self.route.meta;
        let usual = || {
            text(
                &format!("{}.{}.{index}", meta.namespace, meta.name.value),
                rule.span,
            )
        };
        let mut action = HttpRoute {
            name: Some(rule.name.cloned().unwrap_or_else(usual)),
            ..Blank::blank(rule.span)
        };
        let prefix = conditions
            .first()
            .and_then(|it| it.uri.as_ref()?.prefix.as_ref());
        for filter in rule.filters {
            self.filter(filter, prefix.map_or("/", |it| it.as_str()), &mut action)?;
        }
        action.route = self.destinations(rule.backends)?;
        if action.route.is_empty() && action.redirect.is_none() {
            let status = if rule.backends.is_empty() && !self.is_grpc() {
                404
            } else {
                500
            };
            action.direct_response = Some(Box::new(HttpDirectResponse {
                status: at(status, rule.span),
                ..Blank::blank(rule.span)
            }));
        }
        Ok(action)
    }

    fn split(&mut self, index: usize, mut action: HttpRoute, conditions: Vec<HttpMatch>) {
        if conditions.len() < 2 {
            action.matches = conditions;
            return self.rules.push((index, action));
        }
        for condition in conditions {
            let (span, matches) = (condition.span, vec![condition]);
            self.rules.push((
                index,
                HttpRoute {
                    span,
                    matches,
                    ..action.clone()
                },
            ));
        }
    }
}

fn set_times(rule: &api::HttpRule, action: &mut HttpRoute) {
    let read = |text: &Option<Text>| {
        text.as_ref()
            .and_then(|it| Some(at(duration(it)?, it.span)))
    };
    action.retries = rule.retry.as_ref().map(|retry| {
        let mut conditions = "connect-failure,refused-stream,unavailable,cancelled".to_owned();
        conditions.extend(retry.codes.iter().map(|code| format!(",{}", code.value)));
        HttpRetry {
            attempts: Some(retry.attempts.clone().unwrap_or(at(2, retry.span))),
            retry_on: Some(text(&conditions, retry.span)),
            backoff: read(&retry.backoff),
            ..Blank::blank(retry.span)
        }
    });
    let Some(timeouts) = &rule.timeouts else {
        return;
    };
    let limit = |text| read(text).filter(|time| !time.is_zero());
    let (whole, each) = (limit(&timeouts.request), limit(&timeouts.backend_request));
    match &mut action.retries {
        Some(retries) => (action.timeout, retries.per_try_timeout) = (whole, each),
        None => action.timeout = each.or(whole),
    }
}
