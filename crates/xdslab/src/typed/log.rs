//! A line of Istio's access log, in its default format as text or as JSON.

use serde_json::Value;

use super::Reading;
use super::target::host_and_port;
use crate::Request;

/// A field is `None` if the line does not have it, and `-` if the proxy had nothing to put there.
#[derive(Debug, Default)]
pub(super) struct Logged(Vec<(&'static str, String)>);

/// The names are those of the JSON format.
const REQUEST: [&str; 2] = ["method", "path"];
const OUTCOME: [&str; 3] = ["response_code", "response_flags", "response_code_details"];
const LAST_QUOTED: [&str; 4] = ["user_agent", "request_id", "authority", "upstream_host"];
const TAIL: [&str; 6] = [
    "upstream_cluster",
    "upstream_local_address",
    "downstream_local_address",
    "downstream_remote_address",
    "requested_server_name",
    "route_name",
];

/// `None` if the text does not look like a log.
pub(super) fn read(text: &str) -> Option<Result<Logged, String>> {
    let is_json = |line: &str| line.contains('{') && line.contains("\"response_code\"");
    let first = text.lines().next()?;
    let as_json = is_json(text) && (first.starts_with('{') || is_json(first));
    let count = match as_json {
        true => text.matches("\"response_code\"").count(),
        false => after_time(first).map(|_| text.lines().filter_map(after_time).count())?,
    };
    Some(match count {
        1 if as_json => json(text),
        1 => plain(after_time(first)?).ok_or_else(|| {
            "This log line is cut short, or is not in Istio's default format.".to_owned()
        }),
        _ => Err(format!(
            "There are {count} log lines here. Keep the one to replay."
        )),
    })
}

/// What follows `[2026-01-02T03:04:05.678Z] `. `kubectl logs` may put more before that.
fn after_time(line: &str) -> Option<&str> {
    let at = line.find("] \"")?;
    let (before, time) = line[..at].rsplit_once('[')?;
    let is_time = time.starts_with(|c: char| c.is_ascii_digit()) && time.contains('T');
    let is_header = before.split(' ').next().is_some_and(|it| it.ends_with(':'));
    (is_time && !is_header).then(|| &line[at + 2..])
}

fn json(text: &str) -> Result<Logged, String> {
    let object = text.find('{').map_or(text, |at| &text[at..]);
    let object: Value = serde_json::from_str(object)
        .map_err(|error| format!("This log line is not valid JSON: {error}."))?;
    let names = REQUEST
        .iter()
        .chain(&OUTCOME)
        .chain(&LAST_QUOTED)
        .chain(&TAIL);
    let field = |name: &&'static str| {
        let value = match object.get(*name)? {
            Value::String(text) if !text.is_empty() => text.clone(),
            Value::Number(number) => number.to_string(),
            _ => "-".to_owned(),
        };
        Some((*name, value))
    };
    Ok(Logged(names.filter_map(field).collect()))
}

/// Releases differ in the middle of the line, so it is read from both ends.
fn plain(line: &str) -> Option<Logged> {
    let (request, rest) = line.strip_prefix('"')?.split_once("\" ")?;
    let (middle, tail) = rest.rsplit_once('"')?;
    let mut quoted: Vec<_> = middle.rsplitn(LAST_QUOTED.len() + 1, "\" \"").collect();
    let start = quoted.pop().filter(|_| quoted.len() == LAST_QUOTED.len())?;
    quoted.reverse();
    let mut outcome: Vec<_> = start.split(' ').take(OUTCOME.len()).collect();
    outcome.first()?.parse::<u16>().ok()?;
    // Envoy's own format, and Istio's before 1.9, have no details.
    outcome.pop_if(|it| it.starts_with(|c: char| c == '"' || c.is_ascii_digit()));
    let tail = tail
        .trim()
        .splitn(TAIL.len(), ' ')
        .filter(|it| !it.is_empty());
    let mut logged = Logged::default();
    let mut add = |names: &[&'static str], values: &mut dyn Iterator<Item = &str>| {
        logged
            .0
            .extend(names.iter().copied().zip(values.map(str::to_owned)));
    };
    add(&REQUEST, &mut request.split(' '));
    add(&OUTCOME, &mut outcome.into_iter());
    add(&LAST_QUOTED, &mut quoted.into_iter());
    add(&TAIL, &mut { tail });
    Some(logged)
}

impl Logged {
    pub fn field(&self, wanted: &str) -> Option<&str> {
        let found = self.0.iter().find(|(name, _)| *name == wanted)?;
        // Some releases end a cluster's name with a semicolon.
        Some(
            found
                .1
                .strip_suffix(';')
                .filter(|_| wanted == "upstream_cluster")
                .unwrap_or(&found.1),
        )
    }

    fn filled(&self, name: &str) -> Option<&str> {
        self.field(name).filter(|it| *it != "-")
    }

    /// Whether the server's sidecar wrote it.
    pub fn is_inbound(&self) -> bool {
        let cluster = self.filled("upstream_cluster").unwrap_or_default();
        let is_meshed =
            self.filled("requested_server_name").is_some() && self.server_name().is_none();
        cluster.starts_with("inbound|")
            || cluster.starts_with("InboundPassthrough")
            || (is_meshed && cluster.is_empty())
    }

    /// The client's own SNI, rather than the one that sidecars use among themselves.
    fn server_name(&self) -> Option<&str> {
        self.filled("requested_server_name")
            .filter(|it| !it.starts_with("outbound_"))
    }

    /// The port that the proxy was called on, with its colon.
    fn port(&self) -> &str {
        host_and_port(self.filled("downstream_local_address").unwrap_or_default()).1
    }

    pub(super) fn replay(&self, line: &str) -> Result<Reading, String> {
        let mut request = match self.filled("method") {
            Some(method) => self.http(method),
            None => self.connection().map(Request::get),
        }
        .ok_or("This log line does not say where its request went: it lacks the authority or the path.")?;
        request.logged = Some(line.to_owned());
        Ok(Reading {
            request,
            notes: Vec::new(),
        })
    }

    fn http(&self, method: &str) -> Option<Request> {
        let (authority, path) = (self.filled("authority")?, self.filled("path")?);
        let (host, port) = host_and_port(authority);
        let scheme = if self.server_name().is_some() {
            "https"
        } else {
            "http"
        };
        // A gateway listens on 8080 and 8443 for its Service's 80 and 443.
        let is_usual = ["", ":80", ":443", ":8080", ":8443"].contains(&self.port());
        let mut request = match port.is_empty() && !is_usual && !self.is_inbound() {
            true => Request::get(format!("{scheme}://{host}{}{path}", self.port()))
                .with_header("host", authority),
            false => Request::get(format!("{scheme}://{authority}{path}")),
        };
        request.method = method.to_owned();
        request.sni = self
            .server_name()
            .filter(|it| *it != host)
            .map(str::to_owned);
        let agent = self.filled("user_agent");
        request
            .headers
            .extend(agent.map(|it| ("user-agent".to_owned(), it.to_owned())));
        Some(request)
    }

    /// The URL of what the proxy saw only as bytes.
    fn connection(&self) -> Option<String> {
        if let Some(name) = self.server_name() {
            let port = Some(self.port()).filter(|it| *it != ":8443");
            return Some(format!("https://{name}{}/", port.unwrap_or_default()));
        }
        let cluster = self
            .filled("upstream_cluster")
            .and_then(|it| it.strip_prefix("outbound|"));
        let meshed = self
            .filled("requested_server_name")
            .and_then(|it| it.strip_prefix("outbound_."));
        let service = cluster.map(|it| (it, "|")).or(meshed.map(|it| (it, "_.")));
        let named = service.and_then(|(name, between)| {
            Some(format!(
                "tcp://{}:{}",
                name.rsplit(between).next()?,
                name.split(between).next()?
            ))
        });
        named.or_else(|| {
            Some(format!(
                "tcp://{}",
                self.filled("downstream_local_address")?
            ))
        })
    }
}
