//! One issuer of tokens: where its tokens are, and what becomes of their claims.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use smol_str::SmolStr;
use xds::Origin;

use crate::Request;
use crate::compile::{Compiler, Config};
use crate::message::split_query;
use crate::metadata::Metadata;
use crate::token::Token;

const FILTER: &str = "envoy.filters.http.jwt_authn";
const KNOWN: &str = "issuer audiences remote_jwks local_jwks forward from_headers from_params \
    from_cookies forward_payload_header payload_in_metadata clock_skew_seconds jwt_cache_config \
    claim_to_headers clear_route_cache normalize_payload_in_metadata";

pub(super) enum Place {
    Header { name: SmolStr, prefix: SmolStr },
    Parameter(SmolStr),
    Cookie(SmolStr),
}

impl Place {
    pub fn read(&self, request: &Request) -> Option<SmolStr> {
        let value_of = |list: &str, separator, name: &str| {
            let mut pairs = list
                .split(separator)
                .filter_map(|it| it.trim().split_once('='));
            Some(SmolStr::from(pairs.find(|(key, _)| *key == name)?.1))
        };
        match self {
            Place::Header { name, prefix } => {
                let value = request.headers.get(name)?;
                Some(value.split_once(prefix.as_str())?.1.trim().into())
            }
            Place::Parameter(name) => value_of(split_query(&request.path).1.get(1..)?, '&', name),
            Place::Cookie(name) => {
                (request.headers.all("cookie")).find_map(|it| value_of(it, ';', name))
            }
        }
    }

    /// A cookie stays.
    fn clear(&self, request: &mut Request) {
        match self {
            Place::Header { name, .. } => request.headers.remove(name),
            Place::Parameter(name) => {
                let (path, query) = split_query(&request.path);
                let pairs = query.get(1..).unwrap_or_default().split('&');
                let kept: Vec<_> = pairs
                    .filter(|it| it.split('=').next() != Some(name))
                    .collect();
                let mark = if kept.is_empty() { "" } else { "?" };
                request.path = [path, mark, &kept.join("&")].concat().into();
            }
            Place::Cookie(_) => {}
        }
    }
}

pub(super) struct Provider {
    pub name: SmolStr,
    pub origin: Origin,
    /// Empty if any will do.
    pub issuer: SmolStr,
    pub audiences: Vec<SmolStr>,
    pub places: Vec<Place>,
    pub reroutes: bool,
    forwards: bool,
    metadata_key: Option<SmolStr>,
    spaced_claims: Vec<SmolStr>,
    payload_header: Option<SmolStr>,
    /// Each a header's name and a claim's.
    claim_headers: Vec<(SmolStr, SmolStr)>,
}

impl Provider {
    pub fn compile(name: &SmolStr, config: Config<'_>, cx: &mut Compiler<'_>) -> Provider {
        cx.gaps_besides(config, KNOWN);
        let lower = |name: &str| SmolStr::from(name.to_ascii_lowercase());
        let header = |name, prefix: &str| Place::Header {
            name: lower(name),
            prefix: prefix.into(),
        };
        let headers = config.children("from_headers");
        let mut places: Vec<_> = headers
            .map(|it| header(it.word("name"), it.word("value_prefix")))
            .collect();
        places.extend(config.strings("from_params").map(Place::Parameter));
        places.extend(config.strings("from_cookies").map(Place::Cookie));
        if places.is_empty() {
            places.push(header("authorization", "Bearer "));
            places.push(Place::Parameter("access_token".into()));
        }
        Provider {
            name: name.clone(),
            origin: config.origin,
            issuer: config.word("issuer").into(),
            audiences: config.strings("audiences").collect(),
            places,
            reroutes: config.is_on("clear_route_cache"),
            forwards: config.is_on("forward"),
            metadata_key: config.string("payload_in_metadata"),
            spaced_claims: (config.strings("normalize_payload_in_metadata.space_delimited_claims"))
                .collect(),
            payload_header: config.string("forward_payload_header").map(|it| lower(&it)),
            claim_headers: (config.children("claim_to_headers"))
                .map(|it| (lower(it.word("header_name")), it.word("claim_name").into()))
                .collect(),
        }
    }

    pub fn is_audience_of(&self, token: &Token<'_>) -> bool {
        let is_own = |it: &str| self.audiences.iter().any(|own| bare(own) == bare(it));
        self.audiences.is_empty() || token.audiences().any(is_own)
    }

    /// A client cannot set the headers that claims go into.
    pub fn sanitize(&self, request: &mut Request) {
        let names = self.claim_headers.iter().map(|(name, _)| name);
        for name in names.chain(&self.payload_header) {
            request.headers.remove(name);
        }
    }

    /// Passes on the claims of a valid token, which was found at `place`.
    pub fn accept(
        &self,
        token: &Token<'_>,
        place: &Place,
        request: &mut Request,
        notes: &mut Metadata,
    ) {
        if !self.forwards {
            place.clear(request);
        }
        if let Some(name) = &self.payload_header {
            request.headers.append(name.clone(), token.payload);
        }
        for (name, claim) in &self.claim_headers {
            let value = claim
                .split('.')
                .try_fold(&token.claims, |it, key| it.get(key));
            let text = match value {
                None | Some(Value::Null) => continue,
                Some(Value::String(text)) => text.clone(),
                Some(nested @ (Value::Array(_) | Value::Object(_))) => {
                    STANDARD.encode(nested.to_string())
                }
                Some(plain) => plain.to_string(),
            };
            if !text.is_empty() {
                request.headers.append(name.clone(), text);
            }
        }
        let Some(key) = &self.metadata_key else {
            return;
        };
        let mut claims = token.claims.clone();
        for name in &self.spaced_claims {
            if let Some(claim) = claims.get_mut(name.as_str())
                && let Some(text) = claim.as_str()
            {
                *claim = text.split_whitespace().map(Value::from).collect();
            }
        }
        notes.set(FILTER, key, claims);
    }
}

/// Audiences are compared without a scheme or a final slash.
fn bare(audience: &str) -> &str {
    let rest = audience
        .strip_prefix("http://")
        .or(audience.strip_prefix("https://"));
    let rest = rest.unwrap_or(audience);
    rest.strip_suffix('/').unwrap_or(rest)
}
