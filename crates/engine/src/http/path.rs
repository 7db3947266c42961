//! Path normalisation, which comes before routing.

use std::borrow::Cow;

use xds::Origin;

use super::LocalReply;
use crate::compile::{Compiler, Config};
use crate::message::split_query;
use crate::run::Run;
use crate::{Event, Request};

#[derive(Clone, Copy, PartialEq)]
enum EscapedSlashes {
    Keep,
    Reject,
    Redirect,
    Forward,
}

pub(super) struct PathRules {
    origin: Origin,
    rejects_fragments: bool,
    escaped_slashes: EscapedSlashes,
    normalizes: bool,
    merges_slashes: bool,
}

impl PathRules {
    pub fn compile(manager: Config<'_>, cx: &Compiler<'_>) -> PathRules {
        let fragments = cx
            .resources
            .runtime
            .flag("envoy.reloadable_features.http_reject_path_with_fragment");
        PathRules {
            origin: manager.origin_of("normalize_path"),
            rejects_fragments: fragments != Some(false),
            escaped_slashes: match manager.word("path_with_escaped_slashes_action") {
                "REJECT_REQUEST" => EscapedSlashes::Reject,
                "UNESCAPE_AND_REDIRECT" => EscapedSlashes::Redirect,
                "UNESCAPE_AND_FORWARD" => EscapedSlashes::Forward,
                _ => EscapedSlashes::Keep,
            },
            normalizes: manager.is_on("normalize_path"),
            merges_slashes: manager.is_on("merge_slashes"),
        }
    }

    pub fn clean(&self, request: &mut Request, run: &mut Run<'_>) -> Result<(), LocalReply> {
        if !request.path.starts_with('/') {
            return Err(LocalReply::new(404, "absolute_path_rejected", self.origin));
        }
        let refusal = |status| LocalReply::new(status, "path_normalization_failed", self.origin);
        let target = match request.path.split_once('#') {
            Some(_) if self.rejects_fragments => return Err(refusal(400)),
            Some((target, _)) => target,
            None => &request.path,
        };
        let (written, query) = split_query(target);
        let mut path = Cow::Borrowed(written);
        if self.escaped_slashes != EscapedSlashes::Keep {
            path = decode(written, |byte| matches!(byte, b'/' | b'\\')).into();
        }
        let unescaped = path.len() != written.len();
        let redirects = unescaped && self.escaped_slashes == EscapedSlashes::Redirect;
        if unescaped && self.escaped_slashes == EscapedSlashes::Reject
            || self.normalizes && path.contains("%00")
        {
            request.path = [&path, query].concat().into();
            return Err(refusal(400));
        }
        if self.normalizes && !is_plain(&path) {
            path = normalize(&path).into();
        }
        if self.merges_slashes && path.contains("//") {
            path = merge_slashes(&path).into();
        }
        if path != written || target.len() != request.path.len() {
            let after = [&path, query].concat().into();
            let before = std::mem::replace(&mut request.path, after);
            run.note(self.origin, || Event::PathNormalized {
                before,
                after: request.path.clone(),
            });
        }
        // gRPC has no redirects.
        if redirects && request.is_grpc() {
            return Err(refusal(400));
        } else if redirects {
            let mut reply = refusal(307);
            reply.location = Some(request.path.clone());
            return Err(reply);
        }
        Ok(())
    }
}

fn is_unreserved(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_' | b'~')
}

/// Whether normalising surely changes nothing.
fn is_plain(path: &str) -> bool {
    path.bytes().all(|byte| is_unreserved(byte) || byte == b'/') && !path.contains("/.")
}

/// Decodes the escapes of the ASCII bytes that `wanted` picks.
fn decode(path: &str, wanted: fn(u8) -> bool) -> String {
    let mut parts = path.split('%');
    let mut decoded = parts.next().unwrap_or("").to_owned();
    for part in parts {
        let digits = part
            .split_at_checked(2)
            .filter(|(digits, _)| !digits.starts_with('+'));
        let escape =
            digits.and_then(|(digits, rest)| Some((u8::from_str_radix(digits, 16).ok()?, rest)));
        let (byte, rest) = escape
            .filter(|(byte, _)| wanted(*byte))
            .unwrap_or((b'%', part));
        decoded.push(byte.into());
        decoded.push_str(rest);
    }
    decoded
}

/// Escapes the bytes in `also`, and all that are not printable ASCII.
pub(super) fn percent_encode(text: &str, also: &[u8]) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        if (b' '..=b'~').contains(&byte) && !also.contains(&byte) {
            encoded.push(byte.into());
        } else {
            encoded += &format!("%{byte:02X}");
        }
    }
    encoded
}

/// RFC 3986 normalisation as browsers do it, without case folding.
fn normalize(path: &str) -> String {
    let path = percent_encode(&decode(path, is_unreserved), b" \"<>^`{|}");
    let mut kept = Vec::new();
    let mut ends_in_dots = false;
    for segment in path.split(['/', '\\']).skip(1) {
        ends_in_dots = matches!(segment, "." | "..");
        if segment == ".." {
            kept.pop();
        } else if !ends_in_dots {
            kept.push(segment);
        }
    }
    kept.extend(ends_in_dots.then_some(""));
    format!("/{}", kept.join("/"))
}

/// Envoy keeps the first and the last slash apart, so `///` becomes `//`.
fn merge_slashes(path: &str) -> String {
    let segments: Vec<_> = path
        .split('/')
        .filter(|segment| !segment.is_empty())
        .collect();
    format!(
        "/{}{}",
        segments.join("/"),
        if path.ends_with('/') { "/" } else { "" }
    )
}
