//! What the HTTP parser refuses before a request is looked at.

use xds::Origin;

use super::LocalReply;
use crate::compile::Config;
use crate::run::Run;
use crate::{Flag, Request};

/// The methods that HTTP/1.1 may use unless custom ones are allowed, the commonest first.
const METHODS: &str = "GET POST PUT DELETE HEAD OPTIONS PATCH ACL BIND CHECKOUT CONNECT COPY LINK \
    LOCK MERGE MKACTIVITY MKCALENDAR MKCOL MOVE MSEARCH NOTIFY PROPFIND PROPPATCH PURGE REBIND \
    REPORT SEARCH SOURCE SUBSCRIBE TRACE UNBIND UNLINK UNLOCK UNSUBSCRIBE";

pub(super) struct Codec {
    origin: Origin,
    only_http2: bool,
    custom_methods: bool,
    most_headers: u64,
    most_bytes: u64,
}

impl Codec {
    pub fn compile(manager: Config<'_>) -> Codec {
        let most_headers = manager.number("common_http_protocol_options.max_headers_count");
        let kilobytes: Option<u32> = manager.number("max_request_headers_kb");
        Codec {
            origin: manager.origin,
            only_http2: manager.word("codec_type") == "HTTP2",
            custom_methods: manager.is_on("http_protocol_options.allow_custom_methods"),
            most_headers: most_headers.unwrap_or(100),
            most_bytes: u64::from(kilobytes.unwrap_or(60)) * 1024,
        }
    }

    /// If not, the connection is closed without an answer.
    pub fn speaks(&self, request: &Request) -> bool {
        request.http2 || !self.only_http2
    }

    pub fn check(&self, request: &Request, run: &mut Run<'_>) -> Result<(), LocalReply> {
        let Some((status, details)) = self.fault(request) else {
            return Ok(());
        };
        run.log.flags.raise(Flag::DownstreamProtocolError);
        Err(
            LocalReply::new(status, details, self.origin).body(match status {
                400 => "Bad Request",
                _ => "Request Header Fields Too Large",
            }),
        )
    }

    fn fault(&self, request: &Request) -> Option<(u16, &'static str)> {
        let in_authority = |byte: u8| is_usual(byte) || b"._~%!$&'()*+,;=:@[]".contains(&byte);
        let http1 = (!request.http2).then(|| self.http1_fault(request));
        let valid = request.authority.bytes().all(in_authority);
        (http1.flatten()).or((!valid).then_some((400, "http.invalid_authority")))
    }

    fn http1_fault(&self, request: &Request) -> Option<(u16, &'static str)> {
        let known = request.method == "GET"
            || self.custom_methods
            || METHODS.split(' ').any(|it| it == request.method);
        let headers = || request.headers.iter();
        let bytes: usize = headers()
            .map(|(name, value)| name.len() + value.len())
            .sum();
        if !known || !headers().all(|(name, _)| is_token(name)) {
            Some((400, "http1.codec_error"))
        } else if (bytes + request.path.len()) as u64 > self.most_bytes {
            Some((431, "http1.headers_too_large"))
        } else {
            // `host` counts too.
            let too_many = headers().count() as u64 >= self.most_headers;
            too_many.then_some((431, "http1.too_many_headers"))
        }
    }
}

fn is_token(name: &str) -> bool {
    let allowed = |byte: u8| is_usual(byte) || b"!#$%&'*+.^_`|~".contains(&byte);
    !name.is_empty() && name.bytes().all(allowed)
}

fn is_usual(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-'
}
