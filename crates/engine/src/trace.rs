//! The decisions that a proxy took, as data. Times are on the caller's clock.

use std::time::Duration;

use smol_str::SmolStr;
use xds::Origin;

use crate::Address;
pub use crate::cluster::report::{Algorithm, Factor, KeySource, Outlier, Pick, Sentence, Streak};

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Why the configuration that decided is there, resolved through its parents.
    pub origin: Origin,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Nothing listens on the port, so the connection is refused.
    NoListener {
        port: u16,
    },
    /// A listener took the connection. With `handed_off`, the next listener step is the one that
    /// owns the original destination.
    Listener {
        name: SmolStr,
        handed_off: bool,
    },
    /// The filter chain that is left after narrowing, if any.
    FilterChain {
        listener: SmolStr,
        chosen: Option<Chain>,
        dropped: Vec<DroppedChain>,
    },
    /// The chain terminates TLS.
    Handshake {
        result: Handshake,
    },
    /// The connection manager changed the path before routing.
    PathNormalized {
        before: SmolStr,
        after: SmolStr,
    },
    /// The listener names a route configuration that the proxy does not have.
    NoRouteTable {
        name: SmolStr,
    },
    /// `authority` is as it was compared with the domains of the route configuration `table`.
    VirtualHost {
        table: SmolStr,
        authority: SmolStr,
        matched: Option<Domain>,
    },
    /// One for each route of the virtual host, in order.
    Route {
        id: RouteId,
        name: Option<SmolStr>,
        verdict: Verdict,
        /// All of the route's conditions; none if it was not tried.
        conditions: Vec<Condition>,
    },
    /// The weighted roll: `roll` is below `total`, and falls in the share at index `chosen`.
    Split {
        roll: u64,
        total: u64,
        shares: Vec<Share>,
        chosen: usize,
    },
    /// A fault applies to this request with probability `chance`, from 0 to 1.
    Fault {
        fault: Fault,
        chance: f64,
        injected: bool,
    },
    /// The CORS filter saw a request from another origin.
    Cors {
        request_origin: SmolStr,
        allowed: bool,
        preflight: bool,
    },
    /// An RBAC filter applied its policies. Its origin is that of the one that matched, if any.
    Access(Access),
    /// The JWT filter looked for a token. Its origin is that of the issuer that judged it, if any.
    Token(TokenCheck),
    /// The proxy asked an outside authorizer.
    Consultation(Consultation),
    /// A filter or a setting on the way that the engine does not run.
    Unmodelled {
        what: SmolStr,
    },
    Rewrite {
        part: Part,
        before: SmolStr,
        after: SmolStr,
    },
    Redirect {
        status: u16,
        location: SmolStr,
    },
    DirectResponse {
        status: u16,
    },
    /// The cluster that the request goes to.
    Cluster {
        name: SmolStr,
        endpoints: usize,
    },
    /// No cluster has this name (NC).
    ClusterMissing {
        name: SmolStr,
    },
    /// The cluster has no endpoint to offer (UH).
    ClusterEmpty {
        name: SmolStr,
    },
    /// Left out where there was no choice, and nothing to say.
    Pick(Pick),
    /// Follows the attempt that completed a streak of failures.
    Outlier(Outlier),
    /// The circuit breaker in the field `limit` stopped a connection, a request or a retry (UO).
    Overflow {
        limit: &'static str,
    },
    /// `endpoint` is `None` if no copy was sent: by chance, or for want of an endpoint.
    Mirror {
        cluster: SmolStr,
        chance: f64,
        endpoint: Option<Address>,
    },
    /// Its origin is the endpoint's. `number` counts from 1.
    Attempt {
        number: u32,
        cluster: SmolStr,
        endpoint: Address,
        /// Whether the proxy itself added TLS.
        tls: bool,
        start: Duration,
        end: Duration,
        result: AttemptResult,
    },
    /// Follows an attempt that failed or was retried. Its origin is the retry policy's.
    Retry {
        decision: RetryDecision,
    },
    /// A limit ran out: one attempt's, or the whole request's.
    Timeout {
        limit: Duration,
        per_try: bool,
    },
    /// The proxy answered by itself, for the reason that Envoy logs as `details`.
    LocalReply {
        status: u16,
        details: SmolStr,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// Index into `filter_chains`; `None` for the `default_filter_chain`.
    pub index: Option<usize>,
    pub name: Option<SmolStr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DroppedChain {
    pub chain: Chain,
    pub origin: Origin,
    pub criterion: Criterion,
    /// The chain did fit on this criterion, but another fitted more closely.
    pub outranked: bool,
}

/// What filter chains are narrowed by, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    DestinationPort,
    DestinationIp,
    ServerName,
    Transport,
    ApplicationProtocol,
    DirectSourceIp,
    SourceType,
    SourceIp,
    SourcePort,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Handshake {
    /// With the identity in the client's certificate, if it showed one.
    Done {
        peer: Option<SmolStr>,
    },
    ClientSentPlaintext,
    ClientCertificateMissing,
    ClientIdentityRefused,
    ServerIdentityRefused,
    /// The listener never got this secret.
    SecretMissing(SmolStr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    pub action: PolicyAction,
    /// Shadow rules only report what they would do.
    pub shadow: bool,
    pub denied: bool,
    pub matched: Option<SmolStr>,
    /// Up to the first that matched.
    pub tried: Vec<TriedPolicy>,
    /// The identity in the client's certificate.
    pub peer: Option<SmolStr>,
    /// The filter saw a connection, and no HTTP request.
    pub on_connection: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TokenCheck {
    Missing {
        allowed: bool,
    },
    /// `claims` is JSON.
    Valid {
        claims: SmolStr,
    },
    /// `why` is in Envoy's words.
    Malformed {
        why: &'static str,
    },
    UnknownIssuer {
        issuer: SmolStr,
        known: Vec<SmolStr>,
    },
    OtherAudience {
        wanted: Vec<SmolStr>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Consultation {
    pub cluster: SmolStr,
    /// `None` if the cluster is missing or empty.
    pub endpoint: Option<Address>,
    /// `None` without an answer.
    pub status: Option<u16>,
    pub ruling: Ruling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    Allowed,
    Denied,
    /// The authorizer failed, and so does the request.
    Failed,
    /// The authorizer failed, and the request goes on.
    FailedOpen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolicyAction {
    Allow,
    Deny,
    Log,
}

/// A policy matches if one of its permissions and one of its principals do.
#[derive(Clone, Debug, PartialEq)]
pub struct TriedPolicy {
    pub name: SmolStr,
    pub origin: Origin,
    pub permission: bool,
    pub principal: bool,
    /// Its principals look at the client's certificate.
    pub asks_identity: bool,
    /// What made it match, or else what kept it from matching.
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Domain {
    /// Index into `virtual_hosts`.
    pub index: usize,
    pub virtual_host: SmolStr,
    /// The entry of `domains` that matched.
    pub domain: SmolStr,
}

/// Finds a route: its route configuration's name, then indexes into `virtual_hosts` and `routes`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RouteId {
    pub table: SmolStr,
    pub virtual_host: usize,
    pub route: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Missed,
    Matched,
    /// An earlier route matched.
    NotTried,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub origin: Origin,
    pub field: Field,
    pub wanted: Wanted,
    /// The route wants the opposite of `wanted`.
    pub inverted: bool,
    pub ignore_case: bool,
    /// `None` if the request lacks the field.
    pub got: Option<SmolStr>,
    pub met: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    Path,
    /// Also `:method`, `:authority` and `:scheme`.
    Header(SmolStr),
    Query(SmolStr),
    /// The identity in the client's certificate.
    Identity,
    /// A roll of the dice.
    Chance,
    /// Something else that a route can match on, by its xDS field name.
    Other(SmolStr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Wanted {
    Exact(SmolStr),
    Prefix(SmolStr),
    /// A prefix that ends where a path segment does.
    SegmentPrefix(SmolStr),
    Suffix(SmolStr),
    Contains(SmolStr),
    Regex(SmolStr),
    Template(SmolStr),
    /// An integer from `start` up to, but not including, `end`.
    Range {
        start: i64,
        end: i64,
    },
    Present,
    Absent,
    AnyOf(Vec<Wanted>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    pub origin: Origin,
    pub cluster: SmolStr,
    pub weight: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Delay(Duration),
    Abort { status: u16 },
    GrpcAbort { code: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Path,
    Authority,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttemptResult {
    Status(u16),
    /// A TCP proxy's connection was accepted.
    Connected,
    Refused,
    HandshakeFailed,
    /// Closed without an answer.
    Reset,
    PerTryTimeout,
    /// The whole request's timeout ran out.
    Timeout,
    /// The proxy's own client hung up.
    Abandoned,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RetryDecision {
    /// Retry number `retry` of at most `limit` follows, because of the `retry_on` entry `condition`.
    Retry {
        condition: &'static str,
        retry: u32,
        limit: u32,
        back_off: Duration,
    },
    NoPolicy,
    /// No entry of `retry_on` covers this result.
    NotCovered {
        retry_on: SmolStr,
    },
    /// Covered, but all `limit` retries are spent (URX).
    Exhausted {
        limit: u32,
    },
}
