//! The URL of a request.

use std::net::Ipv6Addr;
use std::str::FromStr;

use smol_str::{SmolStr, StrExt, format_smolstr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Http,
    Https,
    /// gRPC without TLS.
    Grpc,
    Tcp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url {
    pub scheme: Scheme,
    /// The host and port as written, which is what the `host` header holds.
    pub authority: SmolStr,
    /// In lower case, and without an IPv6 address's brackets.
    pub host: SmolStr,
    pub port: u16,
    /// The path and all that follows it, verbatim.
    pub target: SmolStr,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UrlError {
    #[error("it must start with http://, https://, grpc:// or tcp://")]
    Scheme,
    #[error("it has a space or a control character; a space is written %20")]
    Blank,
    #[error("it has no host")]
    NoHost,
    #[error("it has a user name; send an `authorization` header instead")]
    User,
    #[error("`{0}` is not a host name or an IP address")]
    Host(SmolStr),
    #[error("its port must be a number from 1 to 65535, not `{0}`")]
    Port(SmolStr),
    #[error("a tcp:// URL is a host and a port, as in tcp://mysql:3306")]
    Tcp,
}

impl FromStr for Url {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Url, UrlError> {
        let (scheme, rest) = text.split_once("://").ok_or(UrlError::Scheme)?;
        let (scheme, default_port) = match scheme.to_ascii_lowercase().as_str() {
            "http" => (Scheme::Http, Some(80)),
            "https" => (Scheme::Https, Some(443)),
            "grpc" => (Scheme::Grpc, Some(80)),
            "tcp" => (Scheme::Tcp, None),
            _ => return Err(UrlError::Scheme),
        };
        if rest.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(UrlError::Blank);
        }
        let (authority, target) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (host, port) = split_authority(authority)?;
        if scheme == Scheme::Tcp && !matches!(target, "" | "/") {
            return Err(UrlError::Tcp);
        }
        Ok(Url {
            scheme,
            authority: authority.into(),
            host,
            port: port.or(default_port).ok_or(UrlError::Tcp)?,
            target: format_smolstr!("/{}", target.strip_prefix('/').unwrap_or(target)),
        })
    }
}

/// The host, in lower case, and the port.
pub fn split_authority(authority: &str) -> Result<(SmolStr, Option<u16>), UrlError> {
    if authority.contains('@') {
        return Err(UrlError::User);
    }
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, port)) if !port.contains(']') => (host, Some(read_port(port)?)),
        _ => (authority, None),
    };
    let bracketed = host.strip_prefix('[').and_then(|ip| ip.strip_suffix(']'));
    let host = match bracketed {
        Some(ip) if ip.parse::<Ipv6Addr>().is_ok() => ip,
        _ if host.is_empty() => return Err(UrlError::NoHost),
        _ if is_name(host) => host,
        _ => return Err(UrlError::Host(host.into())),
    };
    Ok((host.to_ascii_lowercase_smolstr(), port))
}

fn read_port(text: &str) -> Result<u16, UrlError> {
    match text.parse() {
        Ok(port @ 1..) if !text.starts_with('+') => Ok(port),
        _ => Err(UrlError::Port(text.into())),
    }
}

pub(crate) fn is_name(host: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let mut labels = host.strip_suffix('.').unwrap_or(host).split('.');
    labels.all(|label| !label.is_empty() && label.chars().all(allowed))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        match text.parse::<Url>() {
            Ok(url) => format!("{} {} {} {}", url.authority, url.host, url.port, url.target),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn urls_are_split_and_never_tidied() {
        for (url, parts) in [
            ("http://reviews", "reviews reviews 80 /"),
            ("HTTPS://A.com.?q", "A.com. a.com. 443 /?q"),
            ("http://a:81//x/../%2f#y", "a:81 a 81 //x/../%2f#y"),
            ("http://a/?to=http://b@c", "a a 80 /?to=http://b@c"),
            ("http://[::1]/리뷰", "[::1] ::1 80 /리뷰"),
            ("tcp://[::1]:3306", "[::1]:3306 ::1 3306 /"),
        ] {
            assert_eq!(read(url), parts);
        }
    }

    #[test]
    fn a_bad_url_says_why() {
        for (url, cause) in [
            ("reviews:9080", "must start with http://"),
            ("ftp://a", "must start with http://"),
            ("http://a/b c", "a space"),
            ("http://:80/", "no host"),
            ("http://me:secret@a/", "user name"),
            ("http://a..b/", "`a..b` is not a host"),
            ("http://[zz]/", "`[zz]` is not a host"),
            ("http://a:65536/", "not `65536`"),
            ("http://a:0/", "not `0`"),
            ("tcp://a", "a host and a port"),
            ("tcp://a:1/b", "a host and a port"),
        ] {
            assert!(read(url).contains(cause), "{url}: {}", read(url));
        }
    }
}
