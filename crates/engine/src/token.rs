//! JSON web tokens, as far as they can be read without keys.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Map, Value};

/// Stands in place of the signature of a token that is taken as verified.
const VOUCHED: &str = "verified";

/// A token with these claims, whose signature and dates every proxy here takes to be good.
pub fn verified_token(claims: &Map<String, Value>) -> String {
    let header = URL_SAFE_NO_PAD.encode(r#"{"alg":"RS256"}"#);
    let payload = URL_SAFE_NO_PAD.encode(Value::Object(claims.clone()).to_string());
    format!("{header}.{payload}.{VOUCHED}")
}

pub(crate) struct Token<'a> {
    /// The claims as they were sent, in base64.
    pub payload: &'a str,
    pub claims: Value,
    pub is_vouched_for: bool,
}

impl<'a> Token<'a> {
    /// An error is in Envoy's words.
    pub fn read(text: &'a str) -> Result<Self, &'static str> {
        let [header, payload, signature] = text.split('.').collect::<Vec<_>>()[..] else {
            return Err(
                "Jwt is not in the form of Header.Payload.Signature with two dots and 3 sections",
            );
        };
        let decode = |part: &str| URL_SAFE_NO_PAD.decode(part.trim_end_matches('=')).ok();
        let object = |bytes: Vec<u8>| serde_json::from_slice(&bytes).ok().filter(Value::is_object);
        let header = decode(header).ok_or("Jwt header is an invalid Base64url encoded")?;
        let header = object(header).ok_or("Jwt header is an invalid JSON")?;
        let algorithm = header["alg"].as_str();
        let algorithm =
            algorithm.ok_or("Jwt header [alg] field is required and must be a string")?;
        let (family, bits) = algorithm.split_at_checked(2).unwrap_or_default();
        let is_known = matches!(
            (family, bits),
            ("ES" | "HS" | "PS" | "RS", "256" | "384" | "512") | ("Ed", "DSA")
        );
        if !is_known {
            return Err("Jwt header [alg] is not supported");
        }
        let claims = decode(payload).ok_or("Jwt payload is an invalid Base64url encoded")?;
        let claims = object(claims).ok_or("Jwt payload is an invalid JSON")?;
        for (claim, error) in [
            ("iss", "Jwt payload [iss] field is not a string"),
            ("sub", "Jwt payload [sub] field is not a string"),
        ] {
            if claims.get(claim).is_some_and(|it| !it.is_string()) {
                return Err(error);
            }
        }
        Ok(Token {
            payload,
            claims,
            is_vouched_for: signature == VOUCHED,
        })
    }

    pub fn issuer(&self) -> &str {
        self.claims["iss"].as_str().unwrap_or_default()
    }

    pub fn audiences(&self) -> impl Iterator<Item = &str> {
        let claim = &self.claims["aud"];
        let all = claim
            .as_array()
            .map_or(std::slice::from_ref(claim), Vec::as_slice);
        all.iter().filter_map(Value::as_str)
    }
}
