//! `rewrite.uri` replaces the matched prefix letter for letter, whatever that does to slashes.

use foldhash::HashSet;
use manifest::{HttpMatch, HttpRoute, Normalization};
use source::{Diagnostic, Edit, Fix, Level};
use translate::Mesh;
use translate::survey::RuleSet;

use super::{Aim, Findings, Trial};

pub(super) fn check(mesh: &Mesh, set: RuleSet, found: &mut Findings) {
    let merges = matches!(
        mesh.settings().path_normalization.as_deref(),
        Some(Normalization::MergeSlashes | Normalization::DecodeAndMergeSlashes)
    );
    let mut earlier = HashSet::default();
    for (_, rule) in set.http() {
        let new = rule.rewrite.as_ref().and_then(|it| it.uri.as_ref());
        let new = new.filter(|new| !new.is_empty());
        let unconditional = rule.matches.is_empty().then_some("/");
        for prefix in rule.matches.iter().filter_map(prefix).chain(unconditional) {
            earlier.insert(prefix);
            let Some(new) = new else {
                continue;
            };
            let (path, effect, fix) = match (prefix.ends_with('/'), new.ends_with('/')) {
                (true, false) => {
                    let fix = Fix::reword(new.span, new, &format!("{}/", new.value));
                    (
                        format!("{prefix}a"),
                        "with two segments glued together",
                        Some(fix),
                    )
                }
                (false, true) if !merges && !earlier.contains(&*format!("{prefix}/")) => (
                    format!("{prefix}/a"),
                    "with a double slash",
                    match_slash_first(rule, prefix),
                ),
                _ => continue,
            };
            let rest = path.strip_prefix(prefix).unwrap_or_default();
            let message = format!(
                "only the prefix {prefix} is replaced, so {path} reaches the app as {}{rest}, {effect}",
                new.value
            );
            let aim = Aim::Rule {
                span: rule.span,
                port: None,
                path: Some(path),
            };
            let diagnostic = Diagnostic::new(Level::Warning, "rewrite-slash", new.span, message);
            found.add(diagnostic.with_fix(fix), Some(Trial { caller: None, aim }));
        }
    }
}

/// What Envoy replaces. With an exact path or a regex, that is the whole path.
fn prefix(condition: &HttpMatch) -> Option<&str> {
    match &condition.uri {
        Some(uri) => Some(uri.prefix.as_ref()?.as_str()),
        None => Some("/"),
    }
}

/// `None` if the match asks for more than the path, which the new one would have to repeat.
fn match_slash_first(rule: &HttpRoute, wanted: &str) -> Option<Fix> {
    let condition = rule.matches.iter().find(|it| prefix(it) == Some(wanted))?;
    let span = condition.uri.as_ref()?.prefix.as_ref()?.span;
    let is_alone = asks_only_for_path(condition);
    let is_plain = wanted
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "/-_.".contains(c));
    let mut fix = Fix::reword(span, wanted, &format!("{wanted}/"));
    fix.title = format!("Match {wanted}/ first");
    fix.edits.push(Edit::AddItem {
        map: rule.span,
        key: "match",
        value: format!("{{uri: {{prefix: {wanted}}}}}"),
    });
    (is_plain && is_alone).then_some(fix)
}

fn asks_only_for_path(it: &HttpMatch) -> bool {
    let maps = [&it.headers, &it.without_headers, &it.query_params];
    maps.iter().all(|map| map.is_empty())
        && [&it.scheme, &it.method, &it.authority]
            .iter()
            .all(|one| one.is_none())
        && (it.port.is_none() && it.ignore_uri_case.is_none())
        && (it.gateways.is_empty() && it.source_labels.is_empty() && it.source_namespace.is_none())
}
