//! Requests as people have them at hand: a `curl` command, a URL, header lines or a log line.

mod command;
mod compare;
mod curl;
mod flags;
mod head;
mod kubectl;
mod log;
mod shell;
mod target;

use std::net::Ipv4Addr;

use sim::{Errand, Sender};

use crate::Request;
pub(crate) use compare::against_log;

/// More than Envoy takes in headers, with room for a body.
const MOST_BYTES: usize = 1 << 20;

/// What [`Request::read`] made of a text.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// Its `url` is empty if the text has only headers.
    pub request: Request,
    /// What was left out or guessed, in sentences.
    pub notes: Vec<String>,
}

/// Why a text is not a request, or a request is not a command, in a sentence.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RequestTextError(String);

impl Request {
    /// Reads a `curl` command (also behind `kubectl exec`), a URL with or without a scheme,
    /// `Name: value` lines with or without a request line, or a line of Istio's access log.
    ///
    /// ```
    /// use xdslab::Request;
    ///
    /// let read = Request::read("curl -H 'end-user: jason' reviews:9080/api")?;
    /// let meant = Request::get("http://reviews:9080/api").with_header("end-user", "jason");
    /// assert_eq!(read.request, meant);
    /// # Ok::<(), xdslab::RequestTextError>(())
    /// ```
    pub fn read(text: &str) -> Result<Reading, RequestTextError> {
        let reading = any_form(text).map_err(RequestTextError)?;
        check(&reading.request).map_err(RequestTextError)?;
        Ok(reading)
    }

    /// A command for a POSIX shell that sends it once, and that [`Request::read`] reads back.
    pub fn to_curl(&self) -> Result<String, RequestTextError> {
        (check(self).and_then(|()| command::write(self))).map_err(RequestTextError)
    }

    /// Puts `http://` before a URL that has no scheme, as curl does.
    pub fn complete_url(url: &str) -> String {
        let url = url.trim();
        let scheme = url.split_once("://").map(|(scheme, _)| scheme);
        match url.is_empty() || scheme.is_some_and(|it| !it.contains(['/', '?', '#'])) {
            true => url.to_owned(),
            false => format!("http://{url}"),
        }
    }
}

fn any_form(text: &str) -> Result<Reading, String> {
    if text.len() > MOST_BYTES {
        return Err("This is over 1 MB, which is too long for one request.".to_owned());
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let text = unfenced(&text);
    if text.is_empty() {
        return Err("There is no request here. Type a URL, or paste a `curl` command.".to_owned());
    }
    if let Some(command) = shell::command_in(text) {
        return match log::read(text).filter(|_| !text.starts_with(command)) {
            // What looked like a prompt and a command is a logged user agent.
            Some(Ok(logged)) if !text.contains('\n') => logged.replay(text),
            _ => kubectl::read(&shell::words(command)?),
        };
    }
    if let Some(logged) = log::read(text) {
        return logged?.replay(text);
    }
    if text.contains(char::is_whitespace) {
        return head::read(text);
    }
    Ok(Reading {
        request: Request::get(bare_url(text)?),
        notes: Vec::new(),
    })
}

/// Without Markdown's marks for code.
fn unfenced(text: &str) -> &str {
    let text = text.trim();
    let fenced = text.strip_prefix("```").and_then(|it| it.split_once('\n'));
    match fenced {
        Some((_language, rest)) => rest.split("```").next().unwrap_or(rest).trim(),
        None if text.starts_with('`') => text.trim_matches('`').trim(),
        None => text,
    }
}

fn bare_url(text: &str) -> Result<String, String> {
    let url = Request::complete_url(text.trim_matches(['"', '\'']));
    let authority = target::split(&url).1;
    match authority.find('$').and_then(|at| authority.get(at..)) {
        _ if url.is_empty() => Err("There is no URL between the quotes.".to_owned()),
        Some(variable) => Err(shell::unknown_value(variable)),
        None => Ok(url),
    }
}

/// Whether it could be sent, given a URL if it has none.
fn check(request: &Request) -> Result<(), String> {
    let url = Some(request.url.as_str()).filter(|url| !url.is_empty());
    let anyone = Sender::Address(Ipv4Addr::LOCALHOST.into());
    let url = url.unwrap_or("http://any/");
    let mut errand = Errand::new(anyone, &request.method, url, &request.headers);
    if let Some(name) = &request.sni {
        errand = errand.and_then(|errand| errand.with_server_name(name));
    }
    if let Some(name) = &request.cert {
        errand = errand.and_then(|errand| errand.with_certificate(name));
    }
    let refused =
        |error: sim::ErrandError| format!("It cannot be sent: {}.", brief(&error.to_string(), 300));
    errand.map(drop).map_err(refused)
}

/// Users' text for a message: short, and without control characters.
fn brief(text: &str, most: usize) -> String {
    let shown = |c: char| if c.is_control() { ' ' } else { c };
    let mut brief: String = text.chars().take(most).map(shown).collect();
    if text.chars().nth(most).is_some() {
        brief.push('…');
    }
    brief
}

fn quoted(text: &str) -> String {
    format!("`{}`", brief(text, 60).replace('`', "'"))
}

fn header<'a>(request: &'a Request, wanted: &str) -> Option<&'a str> {
    let mut headers = request.headers.iter();
    let found = headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted));
    found.map(|(_, value)| value.as_str())
}

const BLANKS: [char; 2] = [' ', '\t'];
const NO_BODY: &str = "The body is left out, since routing does not read it.";
