//! How an app answers.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use engine::{Answer, Payload, Reply, Response};
use manifest::schema::notation;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Behaviour {
    #[default]
    Ok,
    Status(u16),
    /// Answers 200, this much later.
    Delay(Duration),
    /// Reads the request, then closes the connection.
    Reset,
    Refuse,
}

impl Behaviour {
    pub fn answer(self, payload: &Payload, now: Duration) -> Answer {
        let respond = |status| match payload.request() {
            Some(_) => Reply::Response(Response::new(status)),
            None => Reply::Accepted,
        };
        let (reply, delay) = match self {
            Behaviour::Ok => (respond(200), Duration::ZERO),
            Behaviour::Status(status) => (respond(status), Duration::ZERO),
            Behaviour::Delay(delay) => (respond(200), delay),
            Behaviour::Reset => (Reply::Closed, Duration::ZERO),
            Behaviour::Refuse => (Reply::Refused, Duration::ZERO),
        };
        let ended = now.saturating_add(delay);
        Answer { reply, ended }
    }
}

impl FromStr for Behaviour {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':').unwrap_or((text, "")) {
            _ if text == "ok" => Ok(Behaviour::Ok),
            _ if text == "reset" => Ok(Behaviour::Reset),
            _ if text == "refuse" => Ok(Behaviour::Refuse),
            ("status", status) => match status.parse() {
                Ok(status @ 200..=599) => Ok(Behaviour::Status(status)),
                _ => Err(format!(
                    "`{text}` needs a status from 200 to 599, as in `status:503`"
                )),
            },
            ("delay", delay) => notation::duration(delay)
                .map(Behaviour::Delay)
                .ok_or_else(|| format!("`{text}` needs a duration, as in `delay:500ms`")),
            _ => Err(format!(
                "`{text}` is not a way to answer: use ok, status:503, delay:500ms, reset or refuse"
            )),
        }
    }
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Behaviour::Ok => f.write_str("ok"),
            Behaviour::Status(status) => write!(f, "status:{status}"),
            Behaviour::Delay(delay) => write!(f, "delay:{}", spell_duration(*delay)),
            Behaviour::Reset => f.write_str("reset"),
            Behaviour::Refuse => f.write_str("refuse"),
        }
    }
}

/// In the largest unit, up to seconds, that needs no fraction.
pub fn spell_duration(duration: Duration) -> String {
    match duration.subsec_nanos() {
        0 => format!("{}s", duration.as_secs()),
        nanos if nanos % 1_000_000 == 0 => format!("{}ms", duration.as_millis()),
        nanos if nanos % 1_000 == 0 => format!("{}us", duration.as_micros()),
        _ => format!("{}ns", duration.as_nanos()),
    }
}
