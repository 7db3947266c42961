//! What a route configuration, a virtual host, a route and a weighted cluster can each carry:
//! header changes, and settings for filters.

use smol_str::{SmolStr, StrExt};

use super::format::{Format, Sources};
use crate::Headers;
use crate::compile::{Compiler, Config, Gap};
use crate::http::Override;

const KNOWN: &str = "request_headers_to_add request_headers_to_remove response_headers_to_add \
    response_headers_to_remove typed_per_filter_config";

pub(crate) struct Level {
    pub request: Mutations,
    pub response: Mutations,
    /// By the name of the filter.
    overrides: Vec<(SmolStr, Override)>,
    pub gaps: Vec<Gap>,
}

impl Level {
    /// Also takes the gaps of its owner: those since `mark`, and fields besides the `known`.
    pub(super) fn compile(
        config: Config<'_>,
        known: &str,
        mark: usize,
        cx: &mut Compiler<'_>,
    ) -> Level {
        cx.gaps_besides(config, &[known, KNOWN].join(" "));
        let overrides = config
            .child("typed_per_filter_config")
            .into_iter()
            .flat_map(Config::entries);
        Level {
            request: Mutations::compile(
                config,
                "request_headers_to_add",
                "request_headers_to_remove",
                cx,
            ),
            response: Mutations::compile(
                config,
                "response_headers_to_add",
                "response_headers_to_remove",
                cx,
            ),
            overrides: overrides
                .map(|(name, typed)| (name.clone(), Override::compile(typed, cx)))
                .collect(),
            gaps: cx.gaps_since(mark),
        }
    }

    pub fn override_for(&self, filter: &str) -> Option<&Override> {
        let (_, found) = self.overrides.iter().find(|(name, _)| name == filter)?;
        Some(found)
    }
}

struct Addition {
    name: SmolStr,
    value: Format,
    overwrites: bool,
    /// It applies only if the header is there, or only if it is not.
    only_if_present: Option<bool>,
    keeps_empty: bool,
}

pub(crate) struct Mutations {
    removals: Vec<SmolStr>,
    additions: Vec<Addition>,
}

impl Mutations {
    fn compile(config: Config<'_>, add: &str, remove: &str, cx: &mut Compiler<'_>) -> Mutations {
        let removal = |name: Config<'_>| changeable_name(name, cx);
        let removals = config.children(remove).map(removal).collect();
        let addition = |option: Config<'_>| {
            let (overwrites, only_if_present) = match option.word("append_action") {
                "ADD_IF_ABSENT" => (false, Some(false)),
                "OVERWRITE_IF_EXISTS_OR_ADD" => (true, None),
                "OVERWRITE_IF_EXISTS" => (true, Some(true)),
                _ => (option.flag("append") == Some(false), None),
            };
            Addition {
                name: changeable_name(option.child("header.key").unwrap_or(option), cx),
                value: Format::compile(
                    option.word("header.value"),
                    option.origin_of("header.value"),
                    cx,
                ),
                overwrites,
                only_if_present,
                keeps_empty: option.is_on("keep_empty_value"),
            }
        };
        Mutations {
            removals,
            additions: config.children(add).map(addition).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.removals.is_empty() && self.additions.is_empty()
    }

    /// The first step.
    pub fn remove(&self, headers: &mut Headers) {
        headers.retain(|name| !self.removals.iter().any(|removed| removed == name));
    }

    /// The second step: all values and conditions are worked out before any header is added.
    pub fn evaluate(&self, headers: &Headers, from: &Sources<'_>) -> Changes<'_> {
        let due = self.additions.iter().filter(|addition| {
            addition
                .only_if_present
                .is_none_or(|present| present == headers.contains(&addition.name))
        });
        let values = due.map(|addition| (addition, addition.value.render(from)));
        Changes(
            values
                .filter(|(addition, value)| addition.keeps_empty || !value.is_empty())
                .collect(),
        )
    }
}

pub(crate) struct Changes<'a>(Vec<(&'a Addition, SmolStr)>);

impl Changes<'_> {
    /// The last step: overwrites go before appends, in whatever order they were written.
    pub fn apply(self, headers: &mut Headers) {
        for overwrites in [true, false] {
            for (addition, value) in self
                .0
                .iter()
                .filter(|(addition, _)| addition.overwrites == overwrites)
            {
                if overwrites {
                    headers.remove(&addition.name);
                }
                headers.append(addition.name.clone(), value.clone());
            }
        }
    }
}

fn changeable_name(config: Config<'_>, cx: &mut Compiler<'_>) -> SmolStr {
    let name = config
        .as_text()
        .map(|name| name.to_ascii_lowercase_smolstr())
        .unwrap_or_default();
    if name.is_empty() {
        cx.reject(config.origin, "a header needs a name");
    } else if name.starts_with(':') || name == "host" {
        cx.reject(
            config.origin,
            format!("\"{name}\" cannot be changed like other headers: use a rewrite"),
        );
    }
    name
}
