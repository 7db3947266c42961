//! Turns a request's claims into the token that carries them.

use crate::Request;

/// Marks the token's place in a header or the URL.
const PLACEHOLDER: &str = "$TOKEN";

type Headers = Vec<(String, String)>;

/// The URL and headers to send.
pub(super) fn with_token(request: &Request) -> Result<(String, Headers), &'static str> {
    let (url, mut headers) = (request.url.clone(), request.headers.clone());
    if request.claims.is_empty() {
        return Ok((url, headers));
    }
    if url.starts_with("tcp://") {
        return Err("a tcp:// request has no claims");
    }
    let token = engine::verified_token(&request.claims);
    if !url.contains(PLACEHOLDER) && !headers.iter().any(|(_, it)| it.contains(PLACEHOLDER)) {
        headers.retain(|(name, _)| !name.eq_ignore_ascii_case("authorization"));
        headers.push(("authorization".to_owned(), format!("Bearer {token}")));
    }
    for (_, value) in &mut headers {
        *value = value.replace(PLACEHOLDER, &token);
    }
    Ok((url.replace(PLACEHOLDER, &token), headers))
}
