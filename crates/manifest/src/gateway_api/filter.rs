//! What a route's rule does to requests and responses.

use source::Spanned;

use crate::{Opaque, Text};

messages! {
    strict struct Filter {
        /// It says which of the other fields is set.
        kind: Spanned<FilterType> = "type",
        /// Changes made before the request is forwarded.
        request_headers: Option<HeaderChanges> = "requestHeaderModifier",
        /// Changes made before the response is returned.
        response_headers: Option<HeaderChanges> = "responseHeaderModifier",
        /// Sends a copy of each request elsewhere, and ignores the answer.
        mirror: Option<Box<Mirror>> = "requestMirror",
        /// Answers with a redirect instead of forwarding.
        redirect: Option<Box<Redirect>> = "requestRedirect",
        /// Changes the path or host before forwarding.
        rewrite: Option<Box<Rewrite>> = "urlRewrite",
        /// Which other origins a browser may call from.
        cors: Option<Box<Cors>> = "cors",
        /// Another controller's filter. Istio drops a route that has one.
        extension: Option<Opaque> = "extensionRef",
        /// An authorization server to ask. Istio drops a route that has one.
        external_auth: Option<Opaque> = "externalAuth",
    }

    strict struct HeaderChanges {
        /// Headers to write, replacing any value.
        set: Vec<Header> = "set",
        /// Headers to append, keeping any value.
        add: Vec<Header> = "add",
        /// Headers to take out.
        remove: Vec<Text> = "remove",
    }

    strict struct Header {
        /// It names the header.
        name: Text = "name",
        /// It is the header's value.
        value: Text = "value",
    }

    strict struct Mirror {
        /// It says which Service gets the copies.
        backend: Backend = "backendRef",
        /// The share of requests that are copied. The default is all.
        percent: Option<Spanned<u32>> = "percent" [one_of("share")],
        /// The same, as a fraction.
        fraction: Option<Fraction> = "fraction" [one_of("share")],
    }

    strict struct Backend {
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
    }

    strict struct Fraction {
        /// It is how many requests are copied.
        numerator: Spanned<u32> = "numerator",
        /// Out of how many. The default is 100.
        denominator: Option<Spanned<u32>> = "denominator",
    }

    strict struct Redirect {
        /// The scheme to redirect to.
        scheme: Option<Text> = "scheme",
        /// The host to redirect to.
        hostname: Option<Text> = "hostname",
        /// The path to redirect to.
        path: Option<PathChange> = "path",
        /// The port to redirect to. The default is the scheme's, or else the listener's.
        port: Option<Spanned<u32>> = "port",
        /// The response's status. The default is 302.
        status: Option<Spanned<u32>> = "statusCode",
    }

    strict struct Rewrite {
        /// Replaces the Host header.
        hostname: Option<Text> = "hostname",
        /// Replaces the path, or its matched prefix.
        path: Option<PathChange> = "path",
    }

    strict struct PathChange {
        /// It says which of the other fields is set.
        kind: Spanned<PathChangeType> = "type",
        /// Replaces the whole path.
        full: Option<Text> = "replaceFullPath",
        /// Replaces the prefix that the rule matched.
        prefix: Option<Text> = "replacePrefixMatch",
    }

    strict struct Cors {
        /// The origins that may call. `*` stands for any text.
        origins: Vec<Text> = "allowOrigins",
        /// Whether they may send cookies and credentials.
        credentials: Option<Spanned<bool>> = "allowCredentials",
        /// The methods that they may use.
        methods: Vec<Text> = "allowMethods",
        /// The request headers that they may send.
        headers: Vec<Text> = "allowHeaders",
        /// The response headers that they may read.
        exposed: Vec<Text> = "exposeHeaders",
        /// For how many seconds a browser may remember a preflight's answer. The default is 5.
        max_age: Option<Spanned<u32>> = "maxAge",
    }
}

enums! {
    enum FilterType {
        RequestHeaders = "RequestHeaderModifier",
        ResponseHeaders = "ResponseHeaderModifier",
        Mirror = "RequestMirror",
        Redirect = "RequestRedirect",
        Rewrite = "URLRewrite",
        Cors = "CORS",
        Extension = "ExtensionRef",
        ExternalAuth = "ExternalAuth",
    }

    enum PathChangeType {
        Full = "ReplaceFullPath",
        Prefix = "ReplacePrefixMatch",
    }
}

impl super::BackendRef {
    /// Where it leads, without its weight and filters.
    pub fn target(&self) -> Backend {
        Backend {
            span: self.span,
            group: self.group.clone(),
            kind: self.kind.clone(),
            name: self.name.clone(),
            namespace: self.namespace.clone(),
            port: self.port.clone(),
        }
    }
}

impl Backend {
    /// The backend's API group and kind.
    pub fn group_and_kind(&self) -> (&str, &str) {
        (super::or(&self.group, ""), super::or(&self.kind, "Service"))
    }
}
