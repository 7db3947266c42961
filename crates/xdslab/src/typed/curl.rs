//! The request that curl's options make.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::flags::{self, Flag};
use super::shell::Word;
use super::{BLANKS, NO_BODY, Reading, header, quoted, target};
use crate::Request;

pub(super) struct Options(Vec<Flag>);

impl Options {
    pub fn has(&self, wanted: &str) -> bool {
        self.0.iter().any(|(name, _)| *name == wanted)
    }

    pub fn all(&self, wanted: &str) -> Result<Vec<&str>, String> {
        let named = self.0.iter().filter(|(name, _)| *name == wanted);
        named.map(|(_, value)| value.known()).collect()
    }

    pub fn last(&self, wanted: &str) -> Result<Option<&str>, String> {
        Ok(self.all(wanted)?.pop())
    }

    pub fn data(&self) -> impl Iterator<Item = &Flag> {
        self.0
            .iter()
            .filter(|(name, _)| name.starts_with("data") || *name == "json")
    }

    fn has_form(&self) -> bool {
        self.has("form") || self.has("form-string")
    }

    fn posts(&self) -> bool {
        self.has_form() || (self.data().next().is_some() && !self.has("get"))
    }
}

pub(super) fn read(arguments: &[Word]) -> Result<Reading, String> {
    let options = Options(flags::read(arguments)?);
    let (url, user) = target::url(&options)?;
    let mut request = Request::get(url);
    request.method = method(&options)?.to_owned();
    let mut named = Vec::new();
    for line in options.all("header")? {
        let (name, value) = given_header(line)?;
        named.push(name);
        request
            .headers
            .extend(value.map(|value| (name.to_owned(), value.to_owned())));
    }
    for (name, value) in implied_headers(&options, user.as_deref())? {
        if !value.is_empty() && !named.iter().any(|it| it.eq_ignore_ascii_case(name)) {
            request.headers.push((name.to_owned(), value));
        }
    }
    target::reroute(&mut request, &options)?;
    if let Some(address) = options.last("interface")? {
        let unknown = |_| {
            format!(
                "`--interface` is understood only with an IP address, not {}.",
                quoted(address)
            )
        };
        address.parse::<std::net::IpAddr>().map_err(unknown)?;
        request.from = Some(address.to_owned());
    }
    let mut notes = notes(&options, &request);
    if let Some(file) = options
        .last("cert")?
        .filter(|_| request.url.starts_with("https://"))
    {
        let file = file.rsplit(['/', '\\']).next().unwrap_or(file);
        let name = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        notes.push(format!(
            "The client certificate is taken to be for {}, as its file is named.",
            quoted(name)
        ));
        request.cert = Some(name.to_owned());
    }
    Ok(Reading { request, notes })
}

fn method(options: &Options) -> Result<&str, String> {
    Ok(match options.last("request")? {
        Some(method) => method,
        None if options.has("head") => "HEAD",
        None if options.has("upload-file") => "PUT",
        None if options.posts() => "POST",
        None => "GET",
    })
}

/// To curl, `name:` means no such header, and `name;` an empty one.
fn given_header(line: &str) -> Result<(&str, Option<&str>), String> {
    match (line.split_once(':'), line.strip_suffix(';')) {
        _ if line.starts_with('@') => Err(in_a_file("-H", line)),
        (Some((name, value)), _) if !name.is_empty() => Ok((
            name,
            Some(value.trim_matches(BLANKS)).filter(|it| !it.is_empty()),
        )),
        (None, Some(name)) => Ok((name, Some(""))),
        _ => Err(format!(
            "{} is not a header. Write `-H 'name: value'`, with the quotes.",
            quoted(line)
        )),
    }
}

pub(super) fn in_a_file(flag: &str, value: &str) -> String {
    format!(
        "{} reads a file, which xdslab cannot see. Put its content in the command.",
        quoted(&format!("{flag} {value}"))
    )
}

/// An empty value stands for no header.
fn implied_headers(
    options: &Options,
    user: Option<&str>,
) -> Result<Vec<(&'static str, String)>, String> {
    let cookies = options.all("cookie")?;
    if let Some(file) = cookies
        .iter()
        .find(|it| !it.is_empty() && !it.contains('='))
    {
        return Err(in_a_file("-b", file));
    }
    let authorization = match (
        options.last("oauth2-bearer")?,
        options.last("user")?.or(user),
    ) {
        (Some(token), _) => format!("Bearer {token}"),
        (_, Some(user)) if user.contains(':') => format!("Basic {}", STANDARD.encode(user)),
        (_, Some(_)) => {
            return Err("curl would ask for a password. Write `-u user:password`.".to_owned());
        }
        _ => String::new(),
    };
    let content_type = match options.posts() {
        true if options.has("json") => "application/json",
        true if options.has_form() => "multipart/form-data",
        true => "application/x-www-form-urlencoded",
        false => "",
    };
    let given = |name| {
        options
            .last(name)
            .map(|it| it.unwrap_or_default().to_owned())
    };
    let with = |name, value: &str| {
        if options.has(name) {
            value.to_owned()
        } else {
            String::new()
        }
    };
    Ok(vec![
        ("authorization", authorization),
        ("user-agent", given("user-agent")?),
        (
            "referer",
            given("referer")?.trim_end_matches(";auto").to_owned(),
        ),
        ("cookie", cookies.join("; ")),
        (
            "range",
            with("range", &format!("bytes={}", given("range")?)),
        ),
        ("content-type", content_type.to_owned()),
        ("accept", with("json", "application/json")),
        ("accept-encoding", with("compressed", "deflate, gzip")),
    ])
}

fn notes(options: &Options, request: &Request) -> Vec<String> {
    let asks_http2 = options.has("http2") || options.has("http2-prior-knowledge");
    let is_grpc =
        header(request, "content-type").is_some_and(|it| it.starts_with("application/grpc"));
    let notes = [
        (options.posts() || options.has("upload-file"), NO_BODY),
        (
            options.has("location"),
            "A redirect is shown, not followed.",
        ),
        (asks_http2, "The choice of HTTP/2 is left out."),
        (asks_http2 && is_grpc, "For gRPC, use a `grpc://` URL."),
    ];
    notes
        .iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, note)| (*note).to_owned())
        .collect()
}
