//! What an HTTP rule does to the requests that it matches.

use std::time::Duration;

use source::Spanned;

use crate::{Bytes, Destination, Map, StringMatch, Text};

messages! {
    strict struct HttpRedirect {
        /// The path to redirect to. It replaces the whole path.
        uri: Option<Text> = "uri",
        /// The host to redirect to.
        authority: Option<Text> = "authority",
        /// The port to redirect to.
        port: Option<Spanned<u32>> = "port" [one_of("port")],
        /// Takes the port from the scheme or from the request.
        derive_port: Option<Spanned<DerivePort>> = "derivePort" [one_of("port")],
        /// The scheme to redirect to.
        scheme: Option<Text> = "scheme",
        /// The response's status. The default is 301.
        redirect_code: Option<Spanned<u32>> = "redirectCode",
    }

    strict struct HttpDirectResponse {
        /// It is the response's HTTP status.
        status: Spanned<u32> = "status",
        /// The response's body.
        body: Option<HttpBody> = "body",
    }

    strict struct HttpBody {
        /// The body as text.
        string: Option<Text> = "string" [one_of("body")],
        /// The body in base64.
        bytes: Option<Spanned<Bytes>> = "bytes" [one_of("body")],
    }

    strict struct HttpRewrite {
        /// Replaces the matched prefix, or the whole path after any other match.
        uri: Option<Text> = "uri",
        /// Replaces the Host header.
        authority: Option<Text> = "authority",
        /// Rewrites the path with a regular expression.
        uri_regex_rewrite: Option<RegexRewrite> = "uriRegexRewrite",
    }

    strict struct RegexRewrite {
        /// The RE2 expression to look for in the path.
        pattern: Option<Text> = "match",
        /// What replaces each match. `\1` stands for the first group.
        rewrite: Option<Text> = "rewrite",
    }

    strict struct HttpRetry {
        /// How many retries may follow the first try. 0 turns retries off.
        attempts: Option<Spanned<i32>> = "attempts",
        /// How long each try may take.
        per_try_timeout: Option<Spanned<Duration>> = "perTryTimeout",
        /// The failures and statuses to retry, separated by commas.
        retry_on: Option<Text> = "retryOn",
        /// Whether a retry may go to another locality.
        retry_remote_localities: Option<Spanned<bool>> = "retryRemoteLocalities",
        /// Whether a retry avoids the pods already tried. The default is true.
        retry_ignore_previous_hosts: Option<Spanned<bool>> = "retryIgnorePreviousHosts",
        /// The base of the growing pause between tries.
        backoff: Option<Spanned<Duration>> = "backoff",
    }

    strict struct Fault {
        /// Holds requests back before forwarding them.
        delay: Option<FaultDelay> = "delay",
        /// Fails requests without forwarding them.
        abort: Option<FaultAbort> = "abort",
    }

    strict struct FaultDelay {
        /// How long a request is held back.
        fixed_delay: Option<Spanned<Duration>> = "fixedDelay" [one_of("delay")],
        /// In the schema, but refused by Istio.
        exponential_delay: Option<Spanned<Duration>> = "exponentialDelay" [one_of("delay")],
        /// The share of requests that are delayed.
        percentage: Option<Percent> = "percentage",
        /// The older, whole-number form of `percentage`.
        percent: Option<Spanned<i32>> = "percent",
    }

    strict struct FaultAbort {
        /// The HTTP status to fail with.
        http_status: Option<Spanned<i32>> = "httpStatus" [one_of("error")],
        /// The gRPC status to fail with, such as `UNAVAILABLE`.
        grpc_status: Option<Text> = "grpcStatus" [one_of("error")],
        /// In the schema, but refused by Istio.
        http2_error: Option<Text> = "http2Error" [one_of("error")],
        /// The share of requests that fail.
        percentage: Option<Percent> = "percentage",
    }

    strict struct HttpMirror {
        /// It says which service gets the copies.
        destination: Destination = "destination",
        /// The share of requests that are copied. The default is all.
        percentage: Option<Percent> = "percentage",
    }

    strict struct Percent {
        /// From 0 to 100.
        value: Option<Spanned<f64>> = "value",
    }

    strict struct CorsPolicy {
        /// The older form of `allowOrigins`, with exact origins only.
        allow_origin: Vec<Text> = "allowOrigin",
        /// The origins that may call.
        allow_origins: Vec<StringMatch> = "allowOrigins",
        /// The methods that they may use.
        allow_methods: Vec<Text> = "allowMethods",
        /// The request headers that they may send.
        allow_headers: Vec<Text> = "allowHeaders",
        /// The response headers that they may read.
        expose_headers: Vec<Text> = "exposeHeaders",
        /// How long a browser may remember a preflight's answer.
        max_age: Option<Spanned<Duration>> = "maxAge",
        /// Whether they may send cookies and credentials.
        allow_credentials: Option<Spanned<bool>> = "allowCredentials",
        /// Whether a preflight from any other origin reaches the app.
        unmatched_preflights: Option<Spanned<UnmatchedPreflights>> = "unmatchedPreflights",
    }

    strict struct Headers {
        /// Changes made before the request is forwarded.
        request: Option<HeaderOperations> = "request",
        /// Changes made before the response is returned.
        response: Option<HeaderOperations> = "response",
    }

    strict struct HeaderOperations {
        /// Headers to write, replacing any value.
        set: Map<Text> = "set",
        /// Headers to append, keeping any value.
        add: Map<Text> = "add",
        /// Headers to take out.
        remove: Vec<Text> = "remove",
    }
}

enums! {
    enum DerivePort {
        FromProtocolDefault = "FROM_PROTOCOL_DEFAULT",
        FromRequestPort = "FROM_REQUEST_PORT",
    }

    enum UnmatchedPreflights {
        Unspecified = "UNSPECIFIED",
        Forward = "FORWARD",
        Ignore = "IGNORE",
    }
}
