//! The JWT filter. It has no keys, so it checks all of a token but its signature and dates.

mod provider;

use std::ops::ControlFlow;

use smol_str::{SmolStr, format_smolstr};
use xds::Origin;

use self::provider::Provider;
use super::Verdict;
use crate::compile::{Compiler, Config, Gap};
use crate::http::{LocalReply, Stream};
use crate::route::{Check, Subject};
use crate::run::Run;
use crate::token::Token;
use crate::trace::TokenCheck;
use crate::{Event, Request};

enum Requirement {
    Provider(SmolStr),
    Any(Vec<Requirement>),
    All(Vec<Requirement>),
    AllowMissing,
    AllowFailed,
}

impl Requirement {
    fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> Requirement {
        let Some((kind, value)) = config.entries().next() else {
            return Requirement::All(Vec::new());
        };
        let mut list = || {
            let items = value.children("requirements");
            items.map(|it| Requirement::compile(it, cx)).collect()
        };
        match kind.as_str() {
            "provider_name" => Requirement::Provider(config.word(kind).into()),
            "requires_any" => Requirement::Any(list()),
            "requires_all" => Requirement::All(list()),
            "allow_missing" => Requirement::AllowMissing,
            "allow_missing_or_failed" => Requirement::AllowFailed,
            _ => {
                cx.gap(value.origin, kind.clone());
                Requirement::AllowFailed
            }
        }
    }
}

/// What checking came to, and the provider that said so.
type Finding = (TokenCheck, Origin);

fn passes((check, _): &Finding) -> bool {
    matches!(
        check,
        TokenCheck::Valid { .. } | TokenCheck::Missing { allowed: true }
    )
}

/// Of several failures, Envoy reports the one that got furthest.
fn depth((check, _): &Finding) -> u8 {
    match check {
        TokenCheck::Missing { .. } => 0,
        TokenCheck::UnknownIssuer { .. } => 1,
        _ => 2,
    }
}

pub(super) struct Jwt {
    origin: Origin,
    providers: Vec<Provider>,
    rules: Vec<(Vec<Check>, Option<Requirement>)>,
    skips_preflight: bool,
    gaps: Vec<Gap>,
}

impl Jwt {
    pub fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> Jwt {
        let mark = cx.mark();
        cx.gaps_besides(config, "providers rules bypass_cors_preflight stat_prefix");
        let providers = config
            .child("providers")
            .into_iter()
            .flat_map(Config::entries);
        let providers = providers
            .map(|(name, it)| Provider::compile(name, it, cx))
            .collect();
        let rule = |rule: Config<'_>| {
            cx.gaps_besides(rule, "match requires");
            let requirement = rule
                .child("requires")
                .map(|it| Requirement::compile(it, cx));
            (Check::compile_match(rule, cx), requirement)
        };
        Jwt {
            origin: config.origin,
            providers,
            rules: config.children("rules").map(rule).collect(),
            skips_preflight: config.is_on("bypass_cors_preflight"),
            gaps: cx.gaps_since(mark),
        }
    }

    pub fn run(&self, stream: &mut Stream<'_>, run: &mut Run<'_>) -> Verdict {
        run.pass(&self.gaps);
        for provider in &self.providers {
            provider.sanitize(&mut stream.request);
        }
        let subject = Subject::new(&stream.request, run.call.dice, false);
        let rule = self.rules.iter().find(|(checks, _)| subject.passes(checks));
        let is_skipped = self.skips_preflight && is_preflight(&stream.request);
        let Some((_, Some(requirement))) = rule.filter(|_| !is_skipped) else {
            return ControlFlow::Continue(());
        };
        let finding = self.check(requirement, stream, run);
        run.note(finding.1, || Event::Token(finding.0.clone()));
        match passes(&finding) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(Some(refusal(finding, stream, run))),
        }
    }

    fn missing(&self, allowed: bool) -> Finding {
        (TokenCheck::Missing { allowed }, self.origin)
    }

    fn check(
        &self,
        requirement: &Requirement,
        stream: &mut Stream<'_>,
        run: &mut Run<'_>,
    ) -> Finding {
        match requirement {
            Requirement::Provider(name) => {
                let provider = self.providers.iter().find(|it| it.name == *name);
                provider.map_or(self.missing(false), |it| self.verify(it, stream, run))
            }
            Requirement::Any(options) => self.check_any(options, stream, run),
            Requirement::All(parts) => {
                let mut last = self.missing(true);
                for part in parts {
                    match self.check(part, stream, run) {
                        failure if !passes(&failure) => return failure,
                        (TokenCheck::Missing { .. }, _) => {}
                        valid => last = valid,
                    }
                }
                last
            }
            lenient => {
                let each = (self.providers.iter()).map(|it| Requirement::Provider(it.name.clone()));
                let found = self.check_any(&each.collect::<Vec<_>>(), stream, run);
                self.excuse(found, lenient)
            }
        }
    }

    fn check_any(
        &self,
        options: &[Requirement],
        stream: &mut Stream<'_>,
        run: &mut Run<'_>,
    ) -> Finding {
        let is_lenient =
            |it: &&Requirement| matches!(it, Requirement::AllowMissing | Requirement::AllowFailed);
        let mut worst = self.missing(false);
        for option in options.iter().filter(|it| !is_lenient(it)) {
            let found = self.check(option, stream, run);
            if passes(&found) {
                return found;
            } else if depth(&found) > depth(&worst) {
                worst = found;
            }
        }
        let excuses = options.iter().filter(is_lenient);
        excuses.fold(worst, |found, lenient| self.excuse(found, lenient))
    }

    fn excuse(&self, found: Finding, lenient: &Requirement) -> Finding {
        let is_excused = depth(&found) == 0 || matches!(lenient, Requirement::AllowFailed);
        match is_excused && !passes(&found) {
            true => self.missing(true),
            false => found,
        }
    }

    fn verify(&self, provider: &Provider, stream: &mut Stream<'_>, run: &mut Run<'_>) -> Finding {
        let mut places = provider.places.iter();
        let Some((place, text)) = places.find_map(|it| Some((it, it.read(&stream.request)?)))
        else {
            return self.missing(false);
        };
        let check = match Token::read(&text) {
            Err(why) => TokenCheck::Malformed { why },
            Ok(token) if !provider.issuer.is_empty() && provider.issuer != token.issuer() => {
                TokenCheck::UnknownIssuer {
                    issuer: token.issuer().into(),
                    known: self.providers.iter().map(|it| it.issuer.clone()).collect(),
                }
            }
            Ok(token) if !provider.is_audience_of(&token) => TokenCheck::OtherAudience {
                wanted: provider.audiences.clone(),
            },
            Ok(token) => {
                if !token.is_vouched_for {
                    let what = SmolStr::new_static("a token's signature and dates");
                    run.pass([&Gap {
                        what,
                        origin: provider.origin,
                    }]);
                }
                provider.accept(&token, place, &mut stream.request, &mut run.metadata);
                if provider.reroutes {
                    stream.route_again(run);
                }
                let claims = token.claims.to_string().into();
                TokenCheck::Valid { claims }
            }
        };
        (check, provider.origin)
    }
}

fn is_preflight(request: &Request) -> bool {
    let has = |name| request.headers.first(name).is_some_and(|it| !it.is_empty());
    request.method == "OPTIONS" && has("origin") && has("access-control-request-method")
}

fn refusal((check, origin): Finding, stream: &Stream<'_>, run: &mut Run<'_>) -> crate::Response {
    let invalid = ", error=\"invalid_token\"";
    let (status, why, error) = match check {
        TokenCheck::Malformed { why } => (401, why, invalid),
        TokenCheck::UnknownIssuer { .. } => (401, "Jwt issuer is not configured", invalid),
        TokenCheck::OtherAudience { .. } => (403, "Audiences in Jwt are not allowed", invalid),
        _ => (401, "Jwt is missing", ""),
    };
    let details = format_smolstr!("jwt_authn_access_denied{{{}}}", why.replace(' ', "_"));
    let reply = LocalReply::new(status, "", origin)
        .details(details)
        .body(why);
    let mut response = reply.send(stream, run);
    let Request {
        scheme,
        authority,
        path,
        ..
    } = &stream.request;
    let challenge = format_smolstr!("Bearer realm=\"{scheme}://{authority}{path}\"{error}");
    response.headers.set("www-authenticate", challenge);
    response
}
