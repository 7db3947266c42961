//! `Name: value` lines, with or without a request line: HTTP itself, `curl -v` or a browser's tools.

use super::{BLANKS, NO_BODY, Reading, bare_url, header, quoted};
use crate::Request;

pub(super) fn read(text: &str) -> Result<Reading, String> {
    // `curl -v` marks what it sends, among what it gets and thinks.
    let is_verbose =
        text.lines().any(|line| line.starts_with("> ")) && text.starts_with(['>', '*']);
    let (mut request, mut parts, mut notes) = (Request::default(), Parts::default(), Vec::new());
    let mut in_body = false;
    let mut is_first = true;
    for (index, line) in text.lines().enumerate() {
        let line = if is_verbose {
            line.strip_prefix('>')
        } else {
            Some(line)
        };
        let Some(line) = line.map(str::trim) else {
            continue;
        };
        if line.is_empty() {
            in_body = parts.has_request_line;
        } else if in_body {
            notes.push(
                if is_verbose {
                    "Only the first request is read."
                } else {
                    NO_BODY
                }
                .to_owned(),
            );
            break;
        } else if let Some((method, target)) = request_line(line).filter(|_| is_first) {
            (request.method, parts.target, parts.has_request_line) =
                (method.to_owned(), Some(target), true);
        } else {
            match field(line).ok_or_else(|| unreadable(line, index, text))? {
                ("apiVersion", _) => {
                    return Err("This is YAML, which goes in the editor.".to_owned());
                }
                (":method", method) => request.method = method.to_owned(),
                (":scheme", scheme) => parts.scheme = Some(scheme),
                (":authority", authority) => parts.authority = Some(authority),
                (":path", path) => parts.target = Some(path),
                (name, value) => request.headers.push((name.to_owned(), value.to_owned())),
            }
        }
        is_first = false;
    }
    parts.make_url(&mut request)?;
    Ok(Reading { request, notes })
}

#[derive(Default)]
struct Parts<'a> {
    has_request_line: bool,
    scheme: Option<&'a str>,
    authority: Option<&'a str>,
    target: Option<&'a str>,
}

impl Parts<'_> {
    fn make_url(&self, request: &mut Request) -> Result<(), String> {
        let Some(target) = self.target.or(self.authority.map(|_| "/")) else {
            return Ok(());
        };
        if !target.starts_with('/') {
            request.url = bare_url(target)?;
            return Ok(());
        }
        let authority = self.authority.or(header(request, "host"));
        let authority = authority.ok_or_else(|| {
            format!(
                "No line says where {} goes. Add one such as `Host: reviews:9080`.",
                quoted(target)
            )
        })?;
        let usual = if authority.ends_with(":443") {
            "https"
        } else {
            "http"
        };
        request.url = bare_url(&format!(
            "{}://{authority}{target}",
            self.scheme.unwrap_or(usual)
        ))?;
        request
            .headers
            .retain(|(name, _)| !name.eq_ignore_ascii_case("host"));
        Ok(())
    }
}

fn request_line(line: &str) -> Option<(&str, &str)> {
    let mut words = line.split_whitespace();
    let method = words
        .next()
        .filter(|it| it.bytes().all(|c| c.is_ascii_uppercase()))?;
    let target = words.next()?;
    let has_version = words.next().is_none_or(|it| it.starts_with("HTTP/"));
    (has_version && words.next().is_none()).then_some((method, target))
}

fn field(line: &str) -> Option<(&str, &str)> {
    // Envoy's debug log writes `'name', 'value'`.
    let logged = line
        .strip_prefix('\'')
        .and_then(|it| it.strip_suffix('\'')?.split_once("', '"));
    // The name of a pseudo-header starts with a colon.
    let colon = || Some(line.get(1..)?.find(':')? + 1);
    let (name, value) = logged.or_else(|| Some((&line[..colon()?], &line[colon()? + 1..])))?;
    let is_url = value.starts_with("//")
        || value.starts_with(|c: char| c.is_ascii_digit()) && value.contains('/');
    let is_name = !name.contains(char::is_whitespace) && (logged.is_some() || !is_url);
    is_name.then(|| {
        (
            name,
            value.trim_matches(BLANKS).trim_start_matches('\u{a0}'),
        )
    })
}

fn unreadable(line: &str, index: usize, text: &str) -> String {
    let first = line.split_whitespace().next().unwrap_or(line);
    let shown = quoted(line);
    if line.starts_with("HTTP/") {
        format!("{shown} starts a response. Paste the request.")
    } else if text.contains('\n') {
        format!(
            "Line {}, {shown}, is not a header. Write it as `name: value`.",
            index + 1
        )
    } else if first.contains('/') {
        format!("{shown} has a space, which in a URL is written `%20`.")
    } else {
        format!("{shown} is not a URL, a `curl` command, a header or a line of Istio's access log.")
    }
}
