//! What a client does to come to a virtual host.

use crate::Request;

/// The name in the certificate that a client shows where one is demanded.
const CLIENT_NAME: &str = "client.example.com";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Way {
    pub scheme: &'static str,
    /// What the URL has: a name or an address, with a port unless that goes without saying.
    pub address: String,
    /// The `host` header, if not the address.
    pub host: Option<String>,
    /// The server name in the TLS handshake, if not the address's.
    pub sni: Option<String>,
    pub needs_certificate: bool,
}

impl Way {
    pub fn to(scheme: &'static str, address: String) -> Way {
        Way {
            scheme,
            address,
            host: None,
            sni: None,
            needs_certificate: false,
        }
    }

    pub fn authority(&self) -> &str {
        self.host.as_ref().unwrap_or(&self.address)
    }

    pub fn url(&self, path: &str) -> String {
        let path = if self.scheme == "tcp" { "" } else { path };
        format!("{}://{}{path}", self.scheme, self.address)
    }

    /// The example's authority is sent unless it is empty or the `usual` one.
    pub fn request(&self, example: &engine::Request, usual: &str) -> Request {
        let mut request = Request::get(self.url(&example.path));
        request.method = example.method.to_string();
        request.sni.clone_from(&self.sni);
        request.cert = self.needs_certificate.then(|| CLIENT_NAME.to_owned());
        let own = Some(example.authority.as_str()).filter(|it| !it.is_empty() && *it != usual);
        if let Some(host) = own.or(self.host.as_deref()) {
            request = request.with_header("host", host);
        }
        for (name, value) in example.headers.iter() {
            request = request.with_header(name.as_str(), value.as_str());
        }
        request
    }
}
