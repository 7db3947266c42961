//! A request, checked and ready to be sent any number of times.

use std::net::IpAddr;
use std::rc::Rc;

use engine::{Headers, Payload, Request, Tls};
use smol_str::SmolStr;
use translate::{Pod, Role};

use crate::url::is_name;
use crate::{Scheme, Url, UrlError};

#[derive(Clone, Debug)]
pub enum Sender {
    Pod(Rc<Pod>),
    /// A client of a standalone proxy.
    Address(IpAddr),
}

impl Sender {
    pub(crate) fn ip(&self) -> IpAddr {
        match self {
            Sender::Pod(pod) => pod.ip,
            Sender::Address(ip) => *ip,
        }
    }

    pub(crate) fn pod(&self) -> Option<&Rc<Pod>> {
        match self {
            Sender::Pod(pod) => Some(pod),
            Sender::Address(_) => None,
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
    #[error("`{0}` is a gateway, and requests through gateways are not modelled")]
    Gateway(SmolStr),
}

impl Errand {
    pub fn new(
        sender: Sender,
        method: &str,
        url: &str,
        headers: &[(String, String)],
    ) -> Result<Errand, ErrandError> {
        let url: Url = (url.parse()).map_err(|cause| ErrandError::Url(url.to_owned(), cause))?;
        if let Some(pod) = sender.pod().filter(|pod| pod.role == Role::Gateway) {
            return Err(ErrandError::Gateway(pod.name.clone()));
        }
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

    /// Names this server in the TLS handshake, in place of the URL's host. Empty names none.
    pub fn with_server_name(mut self, name: &str) -> Result<Errand, ErrandError> {
        let tls = self.tls.as_mut().ok_or(ErrandError::NotTls)?;
        if !name.is_empty() && !is_name(name) {
            return Err(ErrandError::ServerName(name.to_owned()));
        }
        tls.sni = (!name.is_empty()).then(|| name.to_ascii_lowercase().into());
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
