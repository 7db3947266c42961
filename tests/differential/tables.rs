//! Generates connection managers with their route tables. Envoy accepts all of them.

use serde_json::{Value, json};

use crate::dice::Dice;
use crate::matchers::{self, Aim};
use crate::pair::{CLUSTERS, EXTENSIONS};

const DOMAINS: &str = "shop.test shop.test:80 shop.test:8080 shop.test. API.shop.test *.test \
    *.shop.test *p.test *.test:80 *:8080 shop.* shop.test:* api.* api.shop.* s* [::1] [::1]:80 \
    10.0.0.1 *.te* *";
const MANAGER_FLAGS: &str = "normalize_path merge_slashes strip_trailing_host_dot";
const TABLE_FLAGS: &str = "ignore_port_in_host_matching ignore_path_parameters_in_path_matching \
    most_specific_header_mutations_wins";
const ESCAPED_SLASHES: &str = "IMPLEMENTATION_SPECIFIC_DEFAULT KEEP_UNCHANGED REJECT_REQUEST \
    UNESCAPE_AND_REDIRECT UNESCAPE_AND_FORWARD";
const NEW_PREFIXES: &str = "/ /new /new/ /new?k=v new";
const NEW_HOSTS: &str = "new.test new.test:81 NEW.test";
const SUBSTITUTIONS: &[(&str, &str)] = &[
    ("^/api/([^/]+)(.*)$", r"\2/\1"),
    ("a", "xx"),
    ("^/a", ""),
    ("/+", "/"),
    ("b*", "-"),
    ("^/([a-z]+).*", r"\1.test"),
    ("(?i)/(API)|(v1)", r"/\2\1\0"),
    ("$", "?added"),
    (".*", "/all"),
];
const CHANGED_VALUES: &str = "one two ~~ 100%% %REQ(x-a)% <%REQ(x-b?x-a):3%> %REQ(:path)% \
    %REQ(:authority)% %REQ(x-c)% %ROUTE_NAME%";
const APPEND_ACTIONS: &str =
    "APPEND_IF_EXISTS_OR_ADD ADD_IF_ABSENT OVERWRITE_IF_EXISTS_OR_ADD OVERWRITE_IF_EXISTS";

pub struct Table {
    pub manager: Value,
    /// For each virtual host, its domains and a request for each route.
    pub aims: Vec<(Vec<&'static str>, Vec<Aim>)>,
}

impl Table {
    /// The configuration without the routes of other names, unless `route` is null.
    pub fn excerpt(&self, route: &Value) -> Value {
        let mut manager = self.manager.clone();
        let hosts = manager["route_config"]["virtual_hosts"].as_array_mut();
        for host in hosts.unwrap() {
            let routes = host["routes"].as_array_mut().unwrap();
            routes.retain(|it| route.is_null() || it["name"] == *route);
        }
        manager
    }
}

pub fn table(dice: &mut Dice) -> Table {
    let mut domains = vec![Vec::new(); 1 + dice.below(4)];
    for domain in DOMAINS.split(' ') {
        if dice.one_in(if domain == "*" { 2 } else { 4 }) {
            let host = dice.below(domains.len());
            domains[host].push(domain);
        }
    }
    domains[0].push("only.example");
    domains.retain(|own| !own.is_empty());
    let (mut hosts, mut aims) = (Vec::new(), Vec::new());
    for (host, domains) in domains.into_iter().enumerate() {
        let routes = (0..=dice.below(8)).map(|index| route(format!("r{host}.{index}"), dice));
        let (routes, own): (Vec<_>, Vec<_>) = routes.unzip();
        let mut host = json!({"name": format!("h{host}"), "domains": domains, "routes": routes});
        if dice.one_in(20) {
            host["require_tls"] = dice.word("ALL EXTERNAL_ONLY").into();
        }
        hosts.push(with_header_changes(host, dice));
        aims.push((domains, own));
    }
    let table = json!({"virtual_hosts": hosts, "validate_clusters": false});
    let table = with_flags(with_header_changes(table, dice), TABLE_FLAGS, dice);
    let mut manager = with_flags(json!({"route_config": table}), MANAGER_FLAGS, dice);
    manager["path_with_escaped_slashes_action"] = dice.word(ESCAPED_SLASHES).into();
    manager[dice.word("strip_any_host_port strip_matching_host_port")] = dice.one_in(2).into();
    Table { manager, aims }
}

fn with_flags(mut config: Value, flags: &str, dice: &mut Dice) -> Value {
    for flag in flags.split(' ').filter(|_| dice.one_in(3)) {
        config[flag] = true.into();
    }
    config
}

fn with_header_changes(mut level: Value, dice: &mut Dice) -> Value {
    let name = |dice: &mut Dice| dice.word("x-a x-b x-c X-C x-to user-agent");
    let addition = |dice: &mut Dice| {
        json!({
            "header": {"key": name(dice), "value": dice.word(CHANGED_VALUES)},
            "append_action": dice.word(APPEND_ACTIONS),
            "keep_empty_value": dice.one_in(4),
        })
    };
    for side in ["request", "response"] {
        if dice.one_in(3) {
            level[format!("{side}_headers_to_add")] = dice.several(3, addition).into();
            level[format!("{side}_headers_to_remove")] = dice.several(1, name).into();
        }
    }
    level
}

fn route(name: String, dice: &mut Dice) -> (Value, Aim) {
    let (matcher, aim) = matchers::route_match(dice);
    let (kind, action) = match dice.below(8) {
        0 | 1 => ("redirect", redirect(&aim, dice)),
        2 => ("direct_response", direct_response(dice)),
        _ => ("route", forward(&aim, dice)),
    };
    let route = json!({"name": name, "match": matcher, kind: action});
    (with_header_changes(route, dice), aim)
}

fn substitution(dice: &mut Dice) -> Value {
    let (regex, with) = dice.pick(SUBSTITUTIONS);
    json!({"pattern": {"regex": regex}, "substitution": with})
}

fn forward(aim: &Aim, dice: &mut Dice) -> Value {
    let mut action = match dice.below(12) {
        0 => json!({"cluster_header": "X-To"}),
        1 => json!({"cluster": "missing"}),
        2 | 3 => json!({"weighted_clusters": weighted(dice)}),
        _ => json!({"cluster": dice.word(CLUSTERS)}),
    };
    action["cluster_not_found_response_code"] = dice.word("SERVICE_UNAVAILABLE NOT_FOUND").into();
    match (dice.below(4), aim.template_rewrites) {
        (0, None) => action["prefix_rewrite"] = dice.word(NEW_PREFIXES).into(),
        (1, _) => action["regex_rewrite"] = substitution(dice),
        (0 | 2, Some(rewrites)) => {
            let kind = "path.rewrite.uri_template.v3.UriTemplateRewriteConfig";
            action["path_rewrite_policy"] = json!({"name": "template", "typed_config": {
                "@type": format!("{EXTENSIONS}.{kind}"),
                "path_template_rewrite": dice.word(rewrites),
            }});
        }
        _ => {}
    }
    match dice.below(8) {
        0 => action["host_rewrite_literal"] = dice.word(NEW_HOSTS).into(),
        1 => action["host_rewrite_header"] = dice.word("x-a X-B").into(),
        2 => action["host_rewrite_path_regex"] = substitution(dice),
        3 => action["auto_host_rewrite"] = true.into(),
        _ => {}
    }
    with_flags(action, "append_x_forwarded_host", dice)
}

/// The header `x-roll`, which every request has, takes the chance out of it.
fn weighted(dice: &mut Dice) -> Value {
    let clusters = CLUSTERS.split(' ').map(|name| {
        let weight = dice.below(3) + usize::from(name == "b");
        let mut cluster = json!({"name": name, "weight": weight});
        if dice.one_in(4) {
            cluster["host_rewrite_literal"] = dice.word(NEW_HOSTS).into();
        }
        with_header_changes(cluster, dice)
    });
    json!({"clusters": clusters.collect::<Vec<_>>(), "header_name": "x-roll"})
}

fn redirect(aim: &Aim, dice: &mut Dice) -> Value {
    let codes = "MOVED_PERMANENTLY FOUND SEE_OTHER TEMPORARY_REDIRECT PERMANENT_REDIRECT";
    let mut action = json!({"response_code": dice.word(codes)});
    match dice.below(4) {
        0 => action["https_redirect"] = true.into(),
        1 => action["scheme_redirect"] = dice.word("http https ftp").into(),
        _ => {}
    }
    match dice.below(4) {
        0 => action["path_redirect"] = dice.word(NEW_PREFIXES).into(),
        // After a template, Envoy aborts on some paths.
        1 if aim.template_rewrites.is_none() => {
            action["prefix_rewrite"] = dice.word(NEW_PREFIXES).into()
        }
        2 => action["regex_rewrite"] = substitution(dice),
        _ => {}
    }
    if dice.one_in(3) {
        action["host_redirect"] = dice.word(NEW_HOSTS).into();
    }
    if dice.one_in(3) {
        action["port_redirect"] = (*dice.pick(&[80, 443, 8443])).into();
    }
    with_flags(action, "strip_query", dice)
}

fn direct_response(dice: &mut Dice) -> Value {
    let mut action = json!({"status": dice.pick(&[200, 201, 302, 404, 418, 503])});
    if dice.one_in(2) {
        action["body"] = json!({"inline_string": dice.word("hello 100% é")});
    }
    action
}
