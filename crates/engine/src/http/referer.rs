//! Envoy drops a `referer` that is not a URI reference, or that has a fragment or a user name.

use crate::Headers;

pub(super) fn sanitize(headers: &mut Headers) {
    if headers.first("referer").is_some_and(|it| !is_fit(it)) {
        headers.remove("referer");
    }
}

fn is_fit(referer: &str) -> bool {
    let (first_segment, rest) = referer.split_once('/').unwrap_or((referer, ""));
    if let Some((scheme, after)) = first_segment.split_once(':') {
        let is_scheme = !scheme.is_empty() && scheme.bytes().all(|it| it.is_ascii_alphabetic());
        let authority = rest
            .strip_prefix('/')
            .and_then(|it| it.split(['/', '?']).next());
        return is_scheme
            && after.is_empty()
            && authority.is_some_and(|it| !it.is_empty() && !it.contains('@'))
            && referer
                .bytes()
                .all(|byte| byte.is_ascii_graphic() && byte != b'#');
    }
    let allowed =
        |byte: u8| byte.is_ascii_alphanumeric() || b"-._~%!$&'()*+,;=:@/?".contains(&byte);
    referer.bytes().all(allowed)
}
