//! Changes to a request's path and authority.

use smol_str::SmolStr;
use xds::Origin;

use super::template::Template;
use crate::Request;
use crate::compile::{Compiler, Config};
use crate::matcher::compile_regex;
use crate::message::split_query;
use crate::regex::Regex;

/// A `RegexMatchAndSubstitute`.
pub(crate) struct Substitution {
    regex: Regex,
    with: SmolStr,
}

impl Substitution {
    pub fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> Option<Substitution> {
        let regex = compile_regex(
            config.child("pattern").unwrap_or(config),
            Regex::anywhere,
            cx,
        )?;
        Some(Substitution {
            regex,
            with: config.word("substitution").into(),
        })
    }

    pub fn apply(&self, value: &str) -> String {
        self.regex.replace_all(value, &self.with)
    }
}

enum PathChange {
    /// Replaces the `matched` bytes, or the whole path if the route matched by regex.
    Prefix {
        with: SmolStr,
        matched: Option<usize>,
    },
    Regex(Box<Substitution>),
}

pub(crate) struct PathRewrite {
    pub origin: Origin,
    change: PathChange,
}

impl PathRewrite {
    /// From the `action` (a forward or a redirect) of `route`.
    pub(super) fn compile(
        route: Config<'_>,
        action: Config<'_>,
        cx: &mut Compiler<'_>,
    ) -> Option<Self> {
        let prefix = action
            .child("prefix_rewrite")
            .filter(|_| !action.word("prefix_rewrite").is_empty());
        let (regex, policy) = (
            action.child("regex_rewrite"),
            action.child("path_rewrite_policy"),
        );
        let mut written = [prefix, regex, policy].into_iter().flatten();
        let origin = written.next()?.origin;
        if let Some(second) = written.next() {
            cx.reject(
                second.origin,
                "a route can rewrite its path by prefix, regex or template, but in one way only",
            );
        }
        if prefix.is_some() && route.has("match.path_match_policy") {
            match route.has("redirect") {
                true => cx.gap(
                    origin,
                    "a prefix_rewrite after a template, on which Envoy can abort",
                ),
                false => cx.reject(
                    origin,
                    "a template match has no prefix for prefix_rewrite to replace",
                ),
            }
        }
        let change = if prefix.is_some() {
            let matched = route
                .text("match.prefix")
                .or(route.text("match.path"))
                .or(route.text("match.path_separated_prefix"));
            PathChange::Prefix {
                with: action.word("prefix_rewrite").into(),
                matched: matched.map(|text| text.len()),
            }
        } else if let Some(regex) = regex {
            PathChange::Regex(Box::new(Substitution::compile(regex, cx)?))
        } else {
            let change = by_template(route, policy?.word("typed_config.path_template_rewrite"));
            if change.is_none() {
                cx.reject(
                    origin,
                    "a template rewrite needs a template match that has each of its variables",
                );
            }
            PathChange::Regex(Box::new(change?))
        };
        Some(PathRewrite { origin, change })
    }

    /// The new target, with the old query; `None` if the path would be empty.
    pub fn apply(&self, target: &str) -> Option<SmolStr> {
        let (path, query) = split_query(target);
        let path = match &self.change {
            PathChange::Prefix { with, matched } => {
                let rest = matched.and_then(|length| path.get(length..));
                [with.as_str(), rest.unwrap_or("")].concat()
            }
            PathChange::Regex(substitution) => substitution.apply(path),
        };
        (!path.is_empty()).then(|| (path + query).into())
    }
}

fn by_template(route: Config<'_>, rewrite: &str) -> Option<Substitution> {
    let template = Template::parse(route.get("match")?.text(Template::FIELD)?)?;
    Some(Substitution {
        with: template.substitution(rewrite)?.into(),
        regex: template.regex,
    })
}

enum HostSource {
    Literal(SmolStr),
    Header(SmolStr),
    Path(Box<Substitution>),
    Endpoint,
}

pub(crate) struct HostRewrite {
    pub origin: Origin,
    source: HostSource,
}

impl HostRewrite {
    pub(super) fn compile(action: Config<'_>, cx: &mut Compiler<'_>) -> Option<HostRewrite> {
        action.entries().find_map(|(name, field)| {
            let source = match name.as_str() {
                "host_rewrite_literal" => HostSource::Literal(field.as_text()?.clone()),
                "host_rewrite_header" => {
                    HostSource::Header(field.as_text()?.to_ascii_lowercase().into())
                }
                "host_rewrite_path_regex" => {
                    HostSource::Path(Box::new(Substitution::compile(field, cx)?))
                }
                "auto_host_rewrite" if action.is_on(name) => HostSource::Endpoint,
                _ => return None,
            };
            Some(HostRewrite {
                origin: field.origin,
                source,
            })
        })
    }

    /// The new authority, if there is one. `hostname` is the chosen endpoint's.
    pub fn apply(&self, request: &Request, hostname: Option<&SmolStr>) -> Option<SmolStr> {
        let authority = match &self.source {
            HostSource::Literal(authority) => authority.clone(),
            HostSource::Header(name) => request.first(name)?,
            HostSource::Path(substitution) => {
                substitution.apply(split_query(&request.path).0).into()
            }
            HostSource::Endpoint => hostname?.clone(),
        };
        (!authority.is_empty()).then_some(authority)
    }
}
