//! A route in one line: what it matches, and what it does besides forwarding.

use xds::Node;

use crate::explain::words::{counted, duration};

pub(super) fn summary(route: &Node) -> String {
    let conditions = route.get("match").map(conditions).unwrap_or_default();
    let matched = match conditions.is_empty() {
        true => "any request".to_owned(),
        false => conditions.join(" and "),
    };
    std::iter::once(matched)
        .chain(effects(route))
        .collect::<Vec<_>>()
        .join(" · ")
}

pub(crate) fn conditions(matcher: &Node) -> Vec<String> {
    const PATHS: [(&str, &str, &str); 5] = [
        ("prefix", "", "*"),
        ("path", "", ""),
        ("path_separated_prefix", "", "/*"),
        ("safe_regex.regex", "~ ", ""),
        ("path_match_policy.typed_config.path_template", "", ""),
    ];
    let path = PATHS.iter().find_map(|(field, before, after)| {
        Some(format!("{before}{}{after}", matcher.text(field)?))
    });
    let path = path.filter(|path| !matches!(path.as_str(), "*" | "/*"));
    let headers = matcher.each("headers").iter().map(named_condition);
    let query = matcher
        .each("query_parameters")
        .iter()
        .map(|it| format!("?{}", named_condition(it)));
    let chance = matcher
        .get("runtime_fraction")
        .map(|_| "by chance".to_owned());
    let grpc = matcher.get("grpc").map(|_| "gRPC".to_owned());
    path.into_iter()
        .chain(headers)
        .chain(query)
        .chain(chance)
        .chain(grpc)
        .collect()
}

fn named_condition(matcher: &Node) -> String {
    const TESTS: [(&str, &str, &str); 5] = [
        ("string_match.exact", "exact_match", "="),
        ("string_match.prefix", "prefix_match", "starts"),
        ("string_match.suffix", "suffix_match", "ends"),
        ("string_match.contains", "contains_match", "has"),
        (
            "string_match.safe_regex.regex",
            "safe_regex_match.regex",
            "~",
        ),
    ];
    let name = matcher
        .text("name")
        .map_or("", |name| name.trim_start_matches(':'));
    let test = TESTS.iter().find_map(|(field, older, verb)| {
        Some(format!(
            "{verb} {}",
            matcher.text(field).or(matcher.text(older))?
        ))
    });
    let test = test.unwrap_or_else(|| match matcher.flag("present_match") {
        _ if matcher.get("range_match").is_some() => "in range".to_owned(),
        Some(false) => "absent".to_owned(),
        _ => "present".to_owned(),
    });
    let not = if matcher.flag("invert_match") == Some(true) {
        "not "
    } else {
        ""
    };
    format!("{not}{name} {test}")
}

fn effects(route: &Node) -> impl Iterator<Item = String> {
    let written = |path: &str| {
        route
            .at(path)
            .filter(|node| !matches!(node.origin, xds::Origin::Default(_)))
    };
    let rewrites = [
        "prefix_rewrite",
        "regex_rewrite",
        "path_rewrite_policy",
        "host_rewrite_literal",
    ];
    let rewrites = rewrites
        .iter()
        .any(|field| route.get("route").and_then(|it| it.get(field)).is_some());
    let fault = route
        .get("typed_per_filter_config")
        .and_then(|it| it.get("envoy.filters.http.fault"));
    let retries = written("route.retry_policy").and_then(|policy| policy.int("num_retries"));
    let timeout = route
        .duration("route.timeout")
        .filter(|timeout| !timeout.is_zero());
    let weight = |share: &Node| share.int("weight").unwrap_or(0).to_string();
    let weights: Vec<_> = route
        .each("route.weighted_clusters.clusters")
        .iter()
        .map(weight)
        .collect();
    [
        (weights.len() > 1).then(|| format!("split {}", weights.join("/"))),
        route.get("redirect").map(|_| "redirects".to_owned()),
        route
            .int("direct_response.status")
            .map(|status| format!("answers {status}")),
        route
            .text("route.cluster_header")
            .map(|header| format!("to the cluster in {header}")),
        fault.map(|_| "fault".to_owned()),
        rewrites.then(|| "rewrites".to_owned()),
        retries.map(|count| counted(count.unsigned_abs(), "retry")),
        timeout.map(|timeout| format!("{} timeout", duration(timeout))),
    ]
    .into_iter()
    .flatten()
}
