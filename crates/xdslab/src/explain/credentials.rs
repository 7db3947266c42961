//! What became of a request's token, and what an outside authorizer said.

use engine::trace::{Consultation, Ruling, TokenCheck};

use super::words::listed;
use super::{Atlas, Mark, Row};

pub(super) const TOKEN: &str = "Token";

/// Its text can follow "the request".
pub(super) fn token_row(check: &TokenCheck) -> Row {
    let (mark, text) = match check {
        TokenCheck::Missing { allowed: true } => (
            Mark::Plain,
            "has no token where the proxy looks, so it goes on without claims".to_owned(),
        ),
        TokenCheck::Missing { allowed: false } => {
            (Mark::Failed, "needs a token, and has none".to_owned())
        }
        TokenCheck::Valid { claims } => (
            Mark::Taken,
            format!("has the claims {claims}, taken as verified: no signature or date is checked"),
        ),
        TokenCheck::Malformed { why } => (
            Mark::Failed,
            format!(
                "has a token that is no JWT (\"{why}\"). To send a valid one, give the request `claims`"
            ),
        ),
        TokenCheck::UnknownIssuer { issuer, known } if issuer.is_empty() => (
            Mark::Failed,
            format!(
                "has a token without the claim iss, which must be {}",
                listed(known)
            ),
        ),
        TokenCheck::UnknownIssuer { issuer, known } => (
            Mark::Failed,
            format!(
                "has a token from the issuer \"{issuer}\", but the rules know only {}",
                listed(known)
            ),
        ),
        TokenCheck::OtherAudience { wanted } => (
            Mark::Failed,
            format!(
                "has a token whose claim aud is not among {}",
                listed(wanted)
            ),
        ),
    };
    Row::new(mark, TOKEN, text)
}

/// Its text can follow "the provider".
pub(super) fn consultation_row(asked: &Consultation, atlas: &Atlas) -> Row {
    let answer = match (&asked.endpoint, asked.status) {
        (None, _) => format!("has no endpoint in {}", atlas.cluster_title(&asked.cluster)),
        (Some(at), None) => format!("at {} gave no answer", atlas.endpoint_title(at)),
        (Some(at), Some(status)) => format!(
            "at {} answered {status} (it is not run: it answers as its app is set to)",
            atlas.endpoint_title(at)
        ),
    };
    let (mark, effect) = match asked.ruling {
        Ruling::Allowed => (Mark::Taken, "the request goes on"),
        Ruling::Denied => (Mark::Failed, "the request is denied"),
        Ruling::Failed => (Mark::Failed, "the check failed, and the request is refused"),
        Ruling::FailedOpen => (Mark::Plain, "the check failed, but it is set to fail open"),
    };
    Row::new(mark, "Provider", format!("{answer}, so {effect}"))
}
