//! The line that Istio's default access-log format gives for a call.

use std::fmt::Display;
use std::net::SocketAddr;
use std::time::Duration;

use smol_str::SmolStr;

use crate::trace::AttemptResult;
use crate::{Event, Handled, Reply, Request};

/// What the line tells of the client's side. Only a traced call keeps it.
#[derive(Clone, Debug)]
pub(crate) struct Visit {
    pub started: Duration,
    pub client: SocketAddr,
    pub local: SocketAddr,
    pub server_name: Option<SmolStr>,
    /// As the connection manager left it; `None` if the proxy only saw bytes.
    pub request: Option<Request>,
    /// Why a network filter closed the connection.
    pub termination: Option<SmolStr>,
}

impl Handled {
    /// The address that the client dialled. `None` unless the call was traced and reached a listener.
    pub fn destination(&self) -> Option<SocketAddr> {
        Some(self.visit.as_ref()?.local)
    }

    /// `None` unless the call was traced and reached a listener. The clock starts in 1970. Only the
    /// proxy's own bodies count as bytes, and its port towards the upstream is left out.
    pub fn access_log_line(&self) -> Option<String> {
        let (log, visit) = (&self.log, self.visit.as_deref()?);
        let request = visit.request.as_ref();
        let header = |name| request.and_then(|request| request.first(name));
        let response = match &self.answer.reply {
            Reply::Response(response) if request.is_some() => Some(response),
            _ => None,
        };
        let protocol = request.map(|it| if it.http2 { "HTTP/2" } else { "HTTP/1.1" });
        let body = response.and_then(|response| response.body.as_ref());
        let service_time =
            response.and_then(|it| it.headers.first("x-envoy-upstream-service-time"));
        Some(format!(
            "[{}] \"{} {} {}\" {} {} {} {} \"{}\" 0 {} {} {} \"{}\" \"{}\" \"{}\" \"{}\" \"{}\" {} - {} {} {} {}",
            timestamp(visit.started),
            field(&header(":method")),
            field(&header("x-envoy-original-path").or(header(":path"))),
            field(&protocol),
            log.status,
            log.flags,
            field(&log.details),
            field(&visit.termination),
            field(&self.transport_failure()),
            body.map_or(0, |body| body.len()),
            self.answer.ended.saturating_sub(visit.started).as_millis(),
            field(&service_time),
            field(&header("x-forwarded-for")),
            field(&header("user-agent")),
            field(&header("x-request-id")),
            field(&header(":authority")),
            field(&log.endpoint),
            field(&log.cluster),
            visit.local,
            visit.client,
            field(&visit.server_name),
            field(&log.route),
        ))
    }

    fn transport_failure(&self) -> Option<&'static str> {
        let last = self.trace.iter().rev().find_map(|step| match step.event {
            Event::Attempt { result, .. } => Some(result),
            _ => None,
        });
        match last? {
            AttemptResult::Refused => Some("delayed_connect_error:_Connection_refused"),
            AttemptResult::HandshakeFailed => Some("TLS_error"),
            _ => None,
        }
    }
}

fn field<T: Display>(value: &Option<T>) -> &dyn Display {
    match value {
        Some(value) => value,
        None => &"-",
    }
}

/// As in `1970-01-01T00:00:01.500Z`.
fn timestamp(time: Duration) -> String {
    // Every fourth year is a leap year until 2100, so the clock stops there.
    const LAST_SECOND: u64 = 4_102_444_799;
    let seconds = time.as_secs().min(LAST_SECOND);
    let (mut year, mut month, mut day) = (1970, 1, seconds / 86_400);
    loop {
        let length = match month {
            2 => 28 + u64::from(year % 4 == 0),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if day < length {
            break;
        }
        (year, month, day) = (year + month / 12, month % 12 + 1, day - length);
    }
    let (hour, minute, second) = (seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    let (day, millis) = (day + 1, time.subsec_millis());
    format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{millis:03}Z")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clock_reads_as_a_date() {
        for (millis, expected) in [
            (1_500, "1970-01-01T00:00:01.500Z"),
            (951_868_799_000, "2000-02-29T23:59:59.000Z"),
            (u64::MAX, "2099-12-31T23:59:59.615Z"),
        ] {
            assert_eq!(timestamp(Duration::from_millis(millis)), expected);
        }
    }
}
