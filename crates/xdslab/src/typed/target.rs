//! Where curl sends: the URL as it tidies it, and the options that connect elsewhere.

use sim::Url;

use super::curl::{Options, in_a_file};
use super::{header, quoted};
use crate::Request;
use crate::share::percent_decoded;

/// The scheme, the authority, and all that follows.
pub(super) fn split(url: &str) -> (&str, &str, &str) {
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let (authority, target) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    (scheme, authority, target)
}

/// The host, and the port with its colon or else nothing.
pub(super) fn host_and_port(authority: &str) -> (&str, &str) {
    let colon = authority.rfind(':').filter(|_| !authority.ends_with(']'));
    authority.split_at(colon.unwrap_or(authority.len()))
}

/// The URL, and the `user:password` that it had.
pub(super) fn url(options: &Options) -> Result<(String, Option<String>), String> {
    let url = match options.all("url")?[..] {
        [] | [""] => return Err("The `curl` command has no URL.".to_owned()),
        [url] => Request::complete_url(url),
        [first, second, ..] => {
            let (first, second) = (quoted(first), quoted(second));
            return Err(format!(
                "curl takes both {first} and {second} for URLs. Keep one, or add the quotes that are missing."
            ));
        }
    };
    let (scheme, authority, target) = split(&url);
    let (user, authority) = match authority.rsplit_once('@') {
        Some((user, rest)) if user.contains(':') => (Some(percent_decoded(user)), rest),
        Some((user, rest)) => (Some(percent_decoded(user) + ":"), rest),
        None => (None, authority),
    };
    // A fragment is never sent.
    let mut target = target.split('#').next().unwrap_or(target).to_owned();
    if !options.has("globoff") {
        target = without_globs(&target)?;
    }
    if !options.has("path-as-is") {
        target = without_dots(&target);
    }
    for (flag, value) in options.data().filter(|_| options.has("get")) {
        target.push(if target.contains('?') { '&' } else { '?' });
        target += &query_part(flag, value.known()?)?;
    }
    match options.last("request-target")? {
        Some(given) if given.starts_with('/') => target = given.to_owned(),
        Some(given) => {
            return Err(format!(
                "The request target {} does not start with `/`.",
                quoted(given)
            ));
        }
        None => {}
    }
    Ok((
        format!("{}://{authority}{target}", scheme.to_ascii_lowercase()),
        user,
    ))
}

/// Browsers put a backslash before the brackets that curl would expand.
fn without_globs(target: &str) -> Result<String, String> {
    let (mut plain, mut rest) = (String::new(), target.chars().peekable());
    while let Some(c) = rest.next() {
        match c {
            '\\' => plain.push(rest.next_if(|c| "[]{}".contains(*c)).unwrap_or(c)),
            '[' if rest.peek() == Some(&']') => plain.push(c),
            '[' | '{' => {
                return Err(format!(
                    "curl expands `{c}` in a URL into several requests. Write one out, or add `-g` to send it as it is."
                ));
            }
            c => plain.push(c),
        }
    }
    Ok(plain)
}

/// Resolves `.` and `..` in the path.
fn without_dots(target: &str) -> String {
    let (path, query) = target.split_at(target.find('?').unwrap_or(target.len()));
    let mut kept = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    if path.ends_with("/.") || path.ends_with("/..") {
        kept.push("");
    }
    kept.iter()
        .flat_map(|segment| ["/", segment])
        .chain([query])
        .collect()
}

fn query_part(flag: &str, value: &str) -> Result<String, String> {
    let encodes = flag == "data-urlencode";
    let names_file =
        value.starts_with('@') || (encodes && value.contains('@') && !value.contains('='));
    if names_file && flag != "data-raw" {
        return Err(in_a_file(&format!("--{flag}"), value));
    }
    if !encodes {
        return Ok(value.to_owned());
    }
    let (name, content) = value.split_at(value.find('=').map_or(0, |at| at + 1));
    let mut part = name.trim_start_matches('=').to_owned();
    for byte in content.bytes() {
        match byte {
            b' ' => part.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => part.push(byte.into()),
            _ => part += &format!("%{byte:02X}"),
        }
    }
    Ok(part)
}

/// `--connect-to` and `--resolve` change the address, and leave the `host` header and the SNI.
pub(super) fn reroute(request: &mut Request, options: &Options) -> Result<(), String> {
    let written = request.url.clone();
    // Whoever checks the request says what is wrong with its URL.
    let Ok(url) = written.parse::<Url>() else {
        return Ok(());
    };
    let (scheme, authority, target) = split(&written);
    let (name, usual) = (host_and_port(authority).0, url.port.to_string());
    let (mut host, mut port) = (name, usual.as_str());
    let fits =
        |wanted: &str, it: &str| matches!(wanted, "" | "*") || wanted.eq_ignore_ascii_case(it);
    for rule in options.all("connect-to")? {
        let [from, from_port, to, to_port] = fields(rule)[..] else {
            return Err(format!(
                "`--connect-to` takes `HOST:PORT:HOST:PORT`, not {}.",
                quoted(rule)
            ));
        };
        if fits(from, host) && fits(from_port, port) {
            host = if to.is_empty() { host } else { to };
            port = if to_port.is_empty() { port } else { to_port };
            break;
        }
    }
    for rule in options.all("resolve")?.iter().rev() {
        let [from, from_port, addresses] = fields(rule)[..] else {
            return Err(format!(
                "`--resolve` takes `HOST:PORT:ADDRESS`, not {}.",
                quoted(rule)
            ));
        };
        if fits(from.trim_start_matches('+'), host) && from_port == port {
            host = addresses.split(',').next().unwrap_or(addresses);
            break;
        }
    }
    let address = match port == usual {
        true => format!("{host}{}", host_and_port(authority).1),
        false => format!("{host}:{port}"),
    };
    if address == authority {
        return Ok(());
    }
    request.url = format!("{scheme}://{address}{target}");
    if header(request, "host").is_none() {
        request
            .headers
            .insert(0, ("host".to_owned(), authority.to_owned()));
    }
    request
        .headers
        .retain(|(name, value)| !name.eq_ignore_ascii_case("host") || *value != address);
    if scheme == "https" && host != name {
        let is_named = url.host.parse::<std::net::IpAddr>().is_err();
        request.sni = Some(if is_named { name } else { "" }.to_owned());
    }
    Ok(())
}

/// Cuts at the colons outside an IPv6 address's brackets.
fn fields(rule: &str) -> Vec<&str> {
    let (mut fields, mut start, mut in_brackets) = (Vec::new(), 0, false);
    for (at, c) in rule.char_indices() {
        in_brackets = c == '[' || (in_brackets && c != ']');
        if c == ':' && !in_brackets {
            fields.push(&rule[start..at]);
            start = at + 1;
        }
    }
    fields.push(&rule[start..]);
    fields
}
