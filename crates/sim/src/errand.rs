//! A request, checked and ready to be sent any number of times.

use std::net::{IpAddr, Ipv4Addr};
use std::rc::Rc;

use engine::{Headers, Payload, Request, Tls};
use translate::Pod;

use crate::url::is_name;
use crate::{Scheme, Url, UrlError};

/// Who calls a gateway from outside the cluster.
const OUTSIDE_CLIENT: Ipv4Addr = Ipv4Addr::new(198, 51, 100, 7);

#[derive(Clone, Debug)]
pub enum Sender {
    /// A gateway stands for a client outside the cluster that calls its Service.
    Pod(Rc<Pod>),
    /// A client of a standalone proxy.
    Address(IpAddr),
}

impl Sender {
    pub(crate) fn ip(&self) -> IpAddr {
        match self {
            Sender::Pod(pod) if pod.is_gateway() => OUTSIDE_CLIENT.into(),
            Sender::Pod(pod) => pod.ip,
            Sender::Address(ip) => *ip,
        }
    }

    /// The pod in which the request starts.
    pub(crate) fn pod(&self) -> Option<&Rc<Pod>> {
        match self {
            Sender::Pod(pod) if !pod.is_gateway() => Some(pod),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Errand {
    pub sender: Sender,
    pub url: Url,
    pub(crate) tls: Option<Tls>,
    pub payload: Payload,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ErrandError {
    #[error("`{0}` is not a usable URL: {1}")]
    Url(String, UrlError),
    #[error("`{0}` is not an HTTP method")]
    Method(String),
    #[error("`{0}` is not a header name: it takes letters, digits and signs such as `-`")]
    HeaderName(String),
    #[error("the value of the header `{0}` has a line break or a control character")]
    HeaderValue(String),
    #[error("a tcp:// request has no method or headers")]
    NotHttp,
    #[error("a grpc:// request is always a POST, not a {0}")]
    NotPost(String),
    #[error("only an https:// request has a server name (SNI)")]
    NotTls,
    #[error("`{0}` is not a server name (SNI): it takes a host name without a port")]
    ServerName(String),
    #[error("only an https:// request can show a client certificate")]
    CertificateWithoutTls,
    #[error("`{0}` is not a name in a certificate: it takes a host name or a URI")]
    CertificateName(String),
}

impl Errand {
    pub fn new(
        sender: Sender,
        method: &str,
        url: &str,
        headers: &[(String, String)],
    ) -> Result<Errand, ErrandError> {
        let url: Url = (url.parse()).map_err(|cause| ErrandError::Url(url.to_owned(), cause))?;
        let payload = match url.scheme {
            Scheme::Tcp if method == "GET" && headers.is_empty() => Payload::Opaque,
            Scheme::Tcp => return Err(ErrandError::NotHttp),
            _ if !is_token(method) => return Err(ErrandError::Method(method.to_owned())),
            Scheme::Http | Scheme::Https => Payload::Http(request(method, &url, headers)?),
            // GET is what a request has when it names no method.
            Scheme::Grpc if matches!(method, "GET" | "POST") => {
                Payload::Http(as_grpc(request("POST", &url, headers)?))
            }
            Scheme::Grpc => return Err(ErrandError::NotPost(method.to_owned())),
        };
        Ok(Errand {
            tls: (url.scheme == Scheme::Https).then(|| handshake(&url)),
            sender,
            url,
            payload,
        })
    }

    /// The server name (SNI) in its TLS handshake.
    pub fn server_name(&self) -> Option<&str> {
        self.tls.as_ref()?.sni.as_deref()
    }

    /// Names this server in the TLS handshake, in place of the URL's host. Empty names none.
    pub fn with_server_name(mut self, name: &str) -> Result<Errand, ErrandError> {
        let tls = self.tls.as_mut().ok_or(ErrandError::NotTls)?;
        if !name.is_empty() && !is_name(name) {
            return Err(ErrandError::ServerName(name.to_owned()));
        }
        tls.sni = (!name.is_empty()).then(|| name.to_ascii_lowercase().into());
        Ok(self)
    }

    /// Shows a certificate for this name, from an authority that the server is taken to trust.
    pub fn with_certificate(mut self, name: &str) -> Result<Errand, ErrandError> {
        let tls = (self.tls.as_mut()).ok_or(ErrandError::CertificateWithoutTls)?;
        let is_uri = name.contains("://") && name.bytes().all(|it| it.is_ascii_graphic());
        if !is_uri && !is_name(name) {
            return Err(ErrandError::CertificateName(name.to_owned()));
        }
        tls.identity = Some(name.into());
        Ok(self)
    }
}

fn request(method: &str, url: &Url, headers: &[(String, String)]) -> Result<Request, ErrandError> {
    let headers = headers.iter().map(header).collect::<Result<Headers, _>>()?;
    Ok(Request::new(method, &url.authority, &url.target, headers))
}

fn as_grpc(mut request: Request) -> Request {
    for (name, value) in [("content-type", "application/grpc"), ("te", "trailers")] {
        if !request.headers.contains(name) {
            request.headers.set(name, value);
        }
    }
    request.http2 = true;
    request
}

fn handshake(url: &Url) -> Tls {
    // An address is not allowed as a server name.
    let named = url.host.parse::<IpAddr>().is_err();
    Tls {
        sni: named.then(|| url.host.trim_end_matches('.').into()),
        ..Tls::default()
    }
}

fn header((name, value): &(String, String)) -> Result<(&str, &str), ErrandError> {
    if !is_token(name) {
        return Err(ErrandError::HeaderName(name.clone()));
    }
    if value.contains(|c: char| c.is_ascii_control() && c != '\t') {
        return Err(ErrandError::HeaderValue(name.clone()));
    }
    // Blanks around a value are not part of it on the wire.
    Ok((name, value.trim_matches([' ', '\t'])))
}

fn is_token(text: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    !text.is_empty() && text.chars().all(allowed)
}
