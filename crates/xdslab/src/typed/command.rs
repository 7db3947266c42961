//! Writes a request as a `curl` command.

use std::net::IpAddr;

use super::target::{host_and_port, split};
use super::{BLANKS, header};
use crate::Request;

pub(super) fn write(request: &Request) -> Result<String, String> {
    if let Some(why) = obstacle(request) {
        return Err(format!(
            "There is no `curl` command for this request: {why}."
        ));
    }
    let mut words = program(request.from.as_deref());
    let mut add = |more: &[&str]| words.extend(more.iter().map(|word| quote(word)));
    match request.method.as_str() {
        "GET" => {}
        // With `-X HEAD`, curl waits for a body.
        "HEAD" => add(&["-I"]),
        method => add(&["-X", method]),
    }
    let (scheme, authority, target) = split(&request.url);
    let (host, port) = host_and_port(authority);
    // curl takes the SNI from the URL.
    let name = request.sni.as_deref().unwrap_or(host);
    let url = format!("{scheme}://{name}{port}");
    if target.contains('#') || !target.is_ascii() {
        add(&[
            &url,
            "--request-target",
            &format!("/{}", target.strip_prefix('/').unwrap_or(target)),
        ]);
    } else {
        add(&[&(url + target)]);
        if target.contains(['[', ']', '{', '}']) {
            add(&["-g"]);
        }
        if target.contains("/.") {
            add(&["--path-as-is"]);
        }
    }
    if name != host {
        add(&["--connect-to", &format!("::{host}:")]);
        if header(request, "host").is_none() {
            add(&["-H", &format!("host: {authority}")]);
        }
    }
    if let Some(name) = &request.cert {
        add(&["--cert", &format!("./{name}.pem")]);
    }
    for (name, value) in &request.headers {
        match value.trim_matches(BLANKS) {
            "" => add(&["-H", &format!("{name};")]),
            value => add(&["-H", &format!("{name}: {value}")]),
        }
    }
    Ok(words.join(" "))
}

fn obstacle(request: &Request) -> Option<&'static str> {
    let scheme = split(&request.url).0.to_ascii_lowercase();
    let obstacles = [
        (
            scheme != "http" && scheme != "https",
            "curl takes an `http://` or `https://` URL",
        ),
        (
            !request.claims.is_empty(),
            "its claims would need a signed token",
        ),
        (
            request.sni.as_deref() == Some(""),
            "curl always names the server",
        ),
        (
            request.cert.as_ref().is_some_and(|it| it.contains('/')),
            "its certificate is for a URI, which names no file",
        ),
    ];
    obstacles
        .iter()
        .find(|(holds, _)| *holds)
        .map(|(_, why)| *why)
}

fn program(from: Option<&str>) -> Vec<String> {
    let words = match from.map(|from| (from, from.split_once('/'))) {
        None => vec!["curl"],
        Some((from, _)) if from.parse::<IpAddr>().is_ok() => vec!["curl", "--interface", from],
        Some((from, parts)) => {
            let pod = parts.map_or(from, |(_, pod)| pod);
            // As `pod/NAME`, no name can pass for an option.
            let mut words = vec![
                "kubectl".to_owned(),
                "exec".to_owned(),
                quote(&format!("pod/{pod}")),
            ];
            words.extend(parts.map(|(namespace, _)| format!("-n {}", quote(namespace))));
            words.push("-- curl".to_owned());
            return words;
        }
    };
    words.into_iter().map(quote).collect()
}

/// One word to a shell, with nothing in it that a terminal would act on.
fn quote(word: &str) -> String {
    if !word.contains(char::is_control) {
        return crate::explain::words::shell_word(word);
    }
    let mut escaped = "$'".to_owned();
    for byte in word.bytes() {
        match byte {
            b' '..=b'~' if !b"'\\!".contains(&byte) => escaped.push(byte.into()),
            _ => escaped += &format!("\\x{byte:02x}"),
        }
    }
    escaped + "'"
}
