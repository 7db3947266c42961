//! RequestAuthentication: which tokens a pod's proxy verifies.

use std::time::Duration;

use source::Spanned;

use crate::{PolicyTarget, Text, WorkloadSelector};

messages! {
    /// A RequestAuthentication's `spec`.
    strict struct RequestAuthentication {
        /// The pods that it is for. Without one, it is for the whole namespace.
        selector: Option<WorkloadSelector> = "selector" [one_of("target")],
        /// The older form of `targetRefs`.
        target_ref: Option<PolicyTarget> = "targetRef" [one_of("target")],
        /// The Kubernetes Gateways or the services that it is for.
        target_refs: Vec<PolicyTarget> = "targetRefs" [one_of("target")],
        /// The tokens that are valid. A request without a token passes.
        jwt_rules: Vec<JwtRule> = "jwtRules",
    }

    strict struct JwtRule {
        /// What the token's `iss` claim must be.
        issuer: Option<Text> = "issuer",
        /// The token's `aud` claim must have one of them.
        audiences: Vec<Text> = "audiences",
        /// Where istiod fetches the issuer's public keys.
        jwks_uri: Option<Text> = "jwksUri" [one_of("keys")],
        /// The older spelling of `jwksUri`.
        old_jwks_uri: Option<Text> = "jwks_uri" [one_of("keys")],
        /// The issuer's public keys, as JSON.
        jwks: Option<Text> = "jwks" [one_of("keys")],
        /// Headers that carry the token, in place of `authorization`.
        from_headers: Vec<JwtHeader> = "fromHeaders",
        /// Query parameters that carry the token.
        from_params: Vec<Text> = "fromParams",
        /// Cookies that carry the token.
        from_cookies: Vec<Text> = "fromCookies",
        /// A header in which the app gets all the claims, in base64.
        payload_header: Option<Text> = "outputPayloadToHeader",
        /// Whether the next hop gets the token too.
        forward: Option<Spanned<bool>> = "forwardOriginalToken",
        /// Claims that the app gets as headers.
        claim_headers: Vec<ClaimHeader> = "outputClaimToHeaders",
        /// How long fetching the keys may take.
        timeout: Option<Spanned<Duration>> = "timeout" [inert],
        /// Claims that are lists with spaces between, as `scope` and `permission` always are.
        space_delimited_claims: Vec<Text> = "spaceDelimitedClaims",
    }

    strict struct JwtHeader {
        /// It is the header's name.
        name: Text = "name",
        /// What stands before the token, such as `Bearer ` with its space.
        prefix: Option<Text> = "prefix",
    }

    strict struct ClaimHeader {
        /// It is the header to set.
        header: Text = "header",
        /// It is the claim, with dots between nested names.
        claim: Text = "claim",
    }
}
