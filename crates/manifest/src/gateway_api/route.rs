//! HTTPRoute and GRPCRoute.

use std::time::Duration;

use source::{Span, Spanned};

use super::{Filter, GROUP, or};
use crate::{Kind, Opaque, Text};

messages! {
    /// An HTTPRoute's `spec`.
    strict struct HttpRoute {
        /// What it attaches to: Gateways, or Services whose callers' sidecars then follow it.
        parents: Vec<ParentRef> = "parentRefs",
        /// The hosts that it serves on a Gateway. The default is all of the listener's.
        hostnames: Vec<Text> = "hostnames",
        /// The rules. The most specific match wins, whatever their order.
        rules: Option<Vec<HttpRule>> = "rules",
        /// Whether it attaches to default Gateways, which Istio ignores.
        default_gateways: Option<Text> = "useDefaultGateways" [inert],
    }

    /// A GRPCRoute's `spec`.
    strict struct GrpcRoute {
        /// What it attaches to: Gateways, or Services whose callers' sidecars then follow it.
        parents: Vec<ParentRef> = "parentRefs",
        /// The hosts that it serves on a Gateway. The default is all of the listener's.
        hostnames: Vec<Text> = "hostnames",
        /// The rules. The most specific match wins, whatever their order.
        rules: Vec<GrpcRule> = "rules",
        /// Whether it attaches to default Gateways, which Istio ignores.
        default_gateways: Option<Text> = "useDefaultGateways" [inert],
    }

    strict struct ParentRef {
        /// The parent's API group. A Service needs `""`, as the default is the Gateway API's.
        group: Option<Text> = "group",
        /// Gateway (the default), Service or ServiceEntry.
        kind: Option<Text> = "kind",
        /// It names the parent.
        name: Text = "name",
        /// The parent's namespace. The default is this one.
        namespace: Option<Text> = "namespace",
        /// The one listener to attach to, by name.
        section: Option<Text> = "sectionName",
        /// The one port to attach to.
        port: Option<Spanned<u32>> = "port",
    }

    strict struct HttpRule {
        /// The rule's name, shown in access logs.
        name: Option<Text> = "name",
        /// The rule applies if any one of these matches. The default is the prefix `/`.
        matches: Option<Vec<HttpMatch>> = "matches",
        /// What is done to requests and responses on the way.
        filters: Vec<Filter> = "filters",
        /// Where requests go, split by weight.
        backends: Vec<BackendRef> = "backendRefs",
        /// How long a request may take.
        timeouts: Option<Timeouts> = "timeouts",
        /// When a failed request is tried again. Only the experimental CRDs have it.
        retry: Option<Retry> = "retry",
        /// Sticky sessions, which Istio ignores here.
        session: Option<Opaque> = "sessionPersistence" [inert],
    }

    strict struct GrpcRule {
        /// The rule's name, shown in access logs.
        name: Option<Text> = "name",
        /// The rule applies if any one of these matches. Without any, it always applies.
        matches: Vec<GrpcMatch> = "matches",
        /// Changes to headers, and mirrors.
        filters: Vec<Filter> = "filters",
        /// Where calls go, split by weight.
        backends: Vec<BackendRef> = "backendRefs",
        /// Sticky sessions, which Istio ignores here.
        session: Option<Opaque> = "sessionPersistence" [inert],
    }

    /// Conditions that must all hold.
    strict struct HttpMatch {
        /// A condition on the path. The default is the prefix `/`.
        path: Option<PathMatch> = "path",
        /// Conditions on headers.
        headers: Vec<NamedMatch> = "headers",
        /// Conditions on query parameters.
        query_params: Vec<NamedMatch> = "queryParams",
        /// The method, in capitals.
        method: Option<Text> = "method",
    }

    strict struct PathMatch {
        /// How it is compared. The default, PathPrefix, goes by whole segments.
        kind: Option<Spanned<PathType>> = "type",
        /// The path or expression. The default is `/`.
        value: Option<Text> = "value",
    }

    strict struct NamedMatch {
        /// How the value is compared. The default is Exact.
        kind: Option<Spanned<MatchType>> = "type",
        /// It names the header or parameter.
        name: Text = "name",
        /// It is the value, or an RE2 expression for all of it.
        value: Text = "value",
    }

    strict struct GrpcMatch {
        /// A condition on the service and method that are called.
        method: Option<MethodMatch> = "method",
        /// Conditions on headers.
        headers: Vec<NamedMatch> = "headers",
    }

    strict struct MethodMatch {
        /// How they are compared. The default is Exact.
        kind: Option<Spanned<MatchType>> = "type",
        /// The gRPC service, with its package.
        service: Option<Text> = "service",
        /// The method.
        method: Option<Text> = "method",
    }

    strict struct BackendRef {
        /// The backend's API group. The default is a Service's, `""`.
        group: Option<Text> = "group",
        /// Service (the default), or Istio's Hostname for a ServiceEntry's host.
        kind: Option<Text> = "kind",
        /// It is the Service's name, not its host.
        name: Text = "name",
        /// Its namespace. On a Gateway, any other than this one needs a ReferenceGrant.
        namespace: Option<Text> = "namespace",
        /// The Service's port.
        port: Option<Spanned<u32>> = "port",
        /// Its share, relative to the sum of the rule's weights. The default is 1.
        weight: Option<Spanned<i32>> = "weight",
        /// Changes to headers, for this backend only.
        filters: Vec<Filter> = "filters",
    }

    strict struct Timeouts {
        /// How long the whole request may take. `0s` is no limit.
        request: Option<Text> = "request",
        /// How long each try may take. Without `retry`, Istio uses it in place of `request`.
        backend_request: Option<Text> = "backendRequest",
    }

    strict struct Retry {
        /// The statuses to retry, besides failures to connect.
        codes: Vec<Spanned<u32>> = "codes",
        /// How many retries may follow the first try. The default is 2.
        attempts: Option<Spanned<i32>> = "attempts",
        /// The base of the growing pause between tries.
        backoff: Option<Text> = "backoff",
    }
}

enums! {
    enum PathType {
        Prefix = "PathPrefix",
        Exact = "Exact",
        Regex = "RegularExpression",
    }

    enum MatchType {
        Exact = "Exact",
        Regex = "RegularExpression",
    }
}

/// What an HTTPRoute and a GRPCRoute have in common.
pub struct Route<'a> {
    pub parents: &'a [ParentRef],
    pub hostnames: &'a [Text],
    pub rules: Vec<Rule<'a>>,
}

pub struct Rule<'a> {
    pub span: Span,
    pub name: Option<&'a Text>,
    pub filters: &'a [Filter],
    pub backends: &'a [BackendRef],
}

impl Kind {
    pub fn route(&self) -> Option<Route<'_>> {
        let (parents, hostnames, rules) = match self {
            Kind::HttpRoute(spec) => {
                let rules = spec.rules.iter().flatten().map(HttpRule::common);
                (&spec.parents, &spec.hostnames, rules.collect())
            }
            Kind::GrpcRoute(spec) => {
                let rules = spec.rules.iter().map(GrpcRule::common);
                (&spec.parents, &spec.hostnames, rules.collect())
            }
            _ => return None,
        };
        Some(Route {
            parents,
            hostnames,
            rules,
        })
    }
}

impl HttpRule {
    pub fn common(&self) -> Rule<'_> {
        Rule {
            span: self.span,
            name: self.name.as_ref(),
            filters: &self.filters,
            backends: &self.backends,
        }
    }
}

impl GrpcRule {
    pub fn common(&self) -> Rule<'_> {
        Rule {
            span: self.span,
            name: self.name.as_ref(),
            filters: &self.filters,
            backends: &self.backends,
        }
    }
}

impl ParentRef {
    /// The parent's API group and kind.
    pub fn target(&self) -> (&str, &str) {
        (or(&self.group, GROUP), or(&self.kind, "Gateway"))
    }
}

impl PathMatch {
    pub fn effective_type(&self) -> PathType {
        self.kind
            .as_ref()
            .map_or(PathType::Prefix, |kind| kind.value)
    }
}

/// Reads the Gateway API's notation: up to four whole numbers, each with `h`, `m`, `s` or `ms`.
pub fn duration(text: &str) -> Option<Duration> {
    let amounts = || {
        text.split(|c: char| !c.is_ascii_digit())
            .filter(|it| !it.is_empty())
    };
    let is_plain = text
        .chars()
        .all(|c| c.is_ascii_digit() || "hms".contains(c));
    let fits = amounts().count() <= 4 && amounts().all(|amount| amount.len() <= 5);
    crate::schema::notation::duration(text).filter(|_| is_plain && fits && text != "0")
}
