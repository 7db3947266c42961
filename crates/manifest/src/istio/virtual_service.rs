//! VirtualService: its rules and what they match.

use std::time::Duration;

use source::Spanned;

use super::http_action::{
    CorsPolicy, Fault, Headers, HttpDirectResponse, HttpMirror, HttpRedirect, HttpRetry,
    HttpRewrite, Percent,
};
use crate::{Labels, Map, TcpRoute, Text, TlsRoute};

messages! {
    /// A VirtualService's `spec`.
    strict struct VirtualService {
        /// The hosts whose traffic these rules steer. A short name is taken in this namespace.
        hosts: Vec<Text> = "hosts",
        /// Where the rules apply: Gateways by name, and `mesh` (the default) for sidecars.
        gateways: Vec<Text> = "gateways",
        /// Rules for HTTP and gRPC. The first that matches wins.
        http: Vec<HttpRoute> = "http",
        /// Rules for TLS that the proxy does not terminate.
        tls: Vec<TlsRoute> = "tls",
        /// Rules for plain TCP.
        tcp: Vec<TcpRoute> = "tcp",
        /// The namespaces that see these rules: `.` for this one, `*` for all.
        export_to: Vec<Text> = "exportTo",
    }

    strict struct HttpRoute {
        /// The rule's name, shown in access logs.
        name: Option<Text> = "name",
        /// The rule applies if any one of these matches. Without any, it always applies.
        matches: Vec<HttpMatch> = "match",
        /// Where requests go, split by weight.
        route: Vec<HttpRouteDestination> = "route",
        /// Answers with a redirect instead of forwarding.
        redirect: Option<Box<HttpRedirect>> = "redirect",
        /// Answers with a fixed response instead of forwarding.
        direct_response: Option<Box<HttpDirectResponse>> = "directResponse",
        /// Hands matching requests to the rules of another VirtualService.
        delegate: Option<Box<Delegate>> = "delegate",
        /// Changes the path or host before forwarding.
        rewrite: Option<Box<HttpRewrite>> = "rewrite",
        /// How long the whole request may take, retries included.
        timeout: Option<Spanned<Duration>> = "timeout",
        /// When and how often a failed request is tried again.
        retries: Option<HttpRetry> = "retries",
        /// Delays or fails requests on purpose.
        fault: Option<Box<Fault>> = "fault",
        /// Sends a copy of each request here, and ignores the answer.
        mirror: Option<Destination> = "mirror",
        /// Sends copies of requests to several destinations.
        mirrors: Vec<HttpMirror> = "mirrors",
        /// The older, whole-number form of `mirrorPercentage`.
        mirror_percent: Option<Spanned<u32>> = "mirrorPercent" [one_of("mirrorPercent")],
        /// Another spelling of `mirrorPercent`.
        mirror_percent_alias: Option<Spanned<u32>> = "mirror_percent" [one_of("mirrorPercent")],
        /// The share of requests copied to `mirror`. The default is all.
        mirror_percentage: Option<Percent> = "mirrorPercentage",
        /// Which other origins a browser may call from.
        cors_policy: Option<Box<CorsPolicy>> = "corsPolicy",
        /// Changes to request and response headers.
        headers: Option<Box<Headers>> = "headers",
    }

    /// Conditions that must all hold.
    strict struct HttpMatch {
        /// A name that is appended to the rule's in access logs.
        name: Option<Text> = "name",
        /// A condition on the path.
        uri: Option<Box<StringMatch>> = "uri",
        /// A condition on the scheme, `http` or `https`.
        scheme: Option<Box<StringMatch>> = "scheme",
        /// A condition on the method.
        method: Option<Box<StringMatch>> = "method",
        /// A condition on the Host header.
        authority: Option<Box<StringMatch>> = "authority",
        /// Conditions on headers, by name. `{}` asks only that the header is there.
        headers: Map<StringMatch> = "headers",
        /// The port that was called.
        port: Option<Spanned<u32>> = "port",
        /// Labels that the calling pod must have.
        source_labels: Labels = "sourceLabels",
        /// The gateways that this match is for, in place of the VirtualService's.
        gateways: Vec<Text> = "gateways",
        /// Conditions on query parameters, by name.
        query_params: Map<StringMatch> = "queryParams",
        /// Whether `exact` and `prefix` paths match in any case.
        ignore_uri_case: Option<Spanned<bool>> = "ignoreUriCase",
        /// Conditions on headers that must not hold.
        without_headers: Map<StringMatch> = "withoutHeaders",
        /// The namespace that the calling pod must be in.
        source_namespace: Option<Text> = "sourceNamespace",
        /// A prefix for statistics of this route's own.
        stat_prefix: Option<Text> = "statPrefix" [inert],
    }

    /// At most one field is set.
    strict struct StringMatch {
        /// The whole value must be this.
        exact: Option<Text> = "exact" [one_of("match")],
        /// The value must start with this.
        prefix: Option<Text> = "prefix" [one_of("match")],
        /// The whole value must match this RE2 expression.
        regex: Option<Text> = "regex" [one_of("match")],
    }

    strict struct HttpRouteDestination {
        /// It says which service gets the requests.
        destination: Destination = "destination",
        /// This destination's share, relative to the sum of the rule's weights.
        weight: Option<Spanned<i32>> = "weight",
        /// Changes to headers, for this destination only.
        headers: Option<Box<Headers>> = "headers",
    }

    strict struct Destination {
        /// It names a Service or ServiceEntry host. A short name is taken in this namespace.
        host: Text = "host",
        /// A subset that the host's DestinationRule defines.
        subset: Option<Text> = "subset",
        /// The service's port. It may be left out if there is only one.
        port: Option<PortSelector> = "port",
    }

    strict struct PortSelector {
        /// The port's number.
        number: Option<Spanned<u32>> = "number",
    }

    strict struct Delegate {
        /// The other VirtualService's name.
        name: Option<Text> = "name",
        /// Its namespace. The default is this one.
        namespace: Option<Text> = "namespace",
    }
}

impl Destination {
    pub fn port_number(&self) -> Option<u16> {
        u16::try_from(self.port.as_ref()?.number.as_ref()?.value).ok()
    }
}
