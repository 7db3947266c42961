//! What a Service port is taken to speak.

/// SMTP, DNS, MySQL and MongoDB are never sniffed: waiting for the client to speak could hang them.
const OPAQUE_PORTS: [u16; 4] = [25, 53, 3306, 27017];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Http,
    /// Also gRPC and gRPC-Web.
    Http2,
    /// Also HTTPS, which a sidecar cannot read.
    Tls,
    Tcp,
    /// A sidecar does not capture it.
    Udp,
    /// Not declared, so the proxy looks at each connection's first bytes.
    Sniffed,
}

impl Protocol {
    /// `hint` is the port's `appProtocol`, or else its name.
    pub(super) fn of(number: u16, hint: &str) -> Protocol {
        let hint = hint.to_ascii_lowercase();
        match hint.split('-').next().unwrap_or_default() {
            "http" | "http_proxy" | "kubernetes.io/ws" => Protocol::Http,
            "http2" | "grpc" | "kubernetes.io/h2c" => Protocol::Http2,
            "https" | "tls" | "kubernetes.io/wss" => Protocol::Tls,
            "tcp" | "mongo" | "mysql" | "redis" => Protocol::Tcp,
            "udp" => Protocol::Udp,
            _ if OPAQUE_PORTS.contains(&number) => Protocol::Tcp,
            _ => Protocol::Sniffed,
        }
    }

    /// Whether `http` rules can apply to it.
    pub fn may_be_http(self) -> bool {
        matches!(self, Protocol::Http | Protocol::Http2 | Protocol::Sniffed)
    }
}
