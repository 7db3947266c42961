//! YAML in; the JSON and the diagnostics that a user would read out.

use std::time::Duration;

use serde_json::json;

use crate::*;

const ACTION: &str = "envoy.config.route.v3.RouteAction";
const CLUSTER: &str = "envoy.config.cluster.v3.Cluster";
const FILTER: &str = "envoy.config.listener.v3.Filter";
const HEADER: &str = "envoy.config.route.v3.HeaderMatcher";

fn parse(yaml: &str) -> source::Node {
    source::parse(yaml).expect("the case is YAML")
}

fn written(yaml: &str, origin: Origin) -> &str {
    origin
        .span()
        .map_or("", |span| &yaml[span.start as usize..span.end as usize])
}

/// The tree written back, then a line for each diagnostic with the text that it marks.
#[track_caller]
fn check(message: &str, yaml: &str, wanted: &[&str]) {
    let (tree, diagnostics) = read(&parse(yaml), message);
    let mut got = vec![message_to_json(&tree, message).to_string()];
    for diagnostic in diagnostics {
        let marked = written(yaml, diagnostic.span.into());
        got.push(format!(
            "{:?} at `{marked}`: {}",
            diagnostic.level, diagnostic.message
        ));
    }
    assert_eq!(got, wanted, "{yaml}");
}

#[test]
fn values_are_written_as_envoy_prints_them() {
    for (message, yaml, json) in [
        (ACTION, "{timeout: 0.5s}", r#"{"timeout":"0.500s"}"#),
        (ACTION, "{timeout: 1.00025s}", r#"{"timeout":"1.000250s"}"#),
        (
            ACTION,
            "{timeout: {seconds: 2, nanos: 1}}",
            r#"{"timeout":"2.000000001s"}"#,
        ),
        (
            ACTION,
            "{timeout: 0s, cluster: a}",
            r#"{"cluster":"a","timeout":"0s"}"#,
        ),
        (
            ACTION,
            "{retryPolicy: {numRetries: '3'}}",
            r#"{"retry_policy":{"num_retries":3}}"#,
        ),
        (
            ACTION,
            "{auto_host_rewrite: {value: true}}",
            r#"{"auto_host_rewrite":true}"#,
        ),
        (
            HEADER,
            "{range_match: {start: -1, end: '7'}}",
            r#"{"range_match":{"start":"-1","end":"7"}}"#,
        ),
        (CLUSTER, "{lb_policy: 5}", r#"{"lb_policy":"MAGLEV"}"#),
        (CLUSTER, "{lb_policy: random}", r#"{"lb_policy":"RANDOM"}"#),
        (
            CLUSTER,
            "{common_lb_config: {healthy_panic_threshold: {value: 50.0}}}",
            r#"{"common_lb_config":{"healthy_panic_threshold":{"value":50}}}"#,
        ),
        (
            CLUSTER,
            "{maglev_lb_config: {table_size: '18446744073709551615'}}",
            r#"{"maglev_lb_config":{"table_size":"18446744073709551615"}}"#,
        ),
        (
            CLUSTER,
            "{metadata: {filterMetadata: {myKey: {keptAs: '', n1: 0}}}}",
            r#"{"metadata":{"filter_metadata":{"myKey":{"keptAs":"","n1":0}}}}"#,
        ),
    ] {
        check(message, yaml, &[json]);
    }
}

#[test]
fn defaults_are_omitted_outside_wrappers_and_oneofs() {
    check(
        CLUSTER,
        "{name: '', lb_policy: ROUND_ROBIN, filters: [], metadata: null}",
        &["{}"],
    );
    check(CLUSTER, "{type: STATIC}", &[r#"{"type":"STATIC"}"#]);
    check(
        HEADER,
        "{invert_match: false, present_match: false}",
        &[r#"{"present_match":false}"#],
    );
    check(
        ACTION,
        "{retry_policy: {num_retries: 0}}",
        &[r#"{"retry_policy":{"num_retries":0}}"#],
    );
}

#[test]
fn a_bad_field_is_an_error_and_is_left_out() {
    for (yaml, marked, why) in [
        (
            "time_out: 1s",
            "time_out",
            r#"RouteAction has no field "time_out"; did you mean "timeout"?"#,
        ),
        (
            "colour: red",
            "colour",
            r#"RouteAction has no field "colour""#,
        ),
        (
            "cluster_header: b",
            "cluster_header",
            "only one of cluster and cluster_header can be set",
        ),
        (
            "timeout: 500ms",
            "500ms",
            r#"timeout must be seconds, such as 5s or 0.25s, found "500ms""#,
        ),
        (
            "timeout: -1s",
            "-1s",
            r#"timeout must be seconds, such as 5s or 0.25s, found "-1s""#,
        ),
        (
            "prefix_rewrite: 1",
            "1",
            "prefix_rewrite must be a quoted string, found 1",
        ),
        (
            "retry_policy: 3",
            "3",
            "retry_policy must be a mapping, found 3",
        ),
        (
            "priority: LOW",
            "LOW",
            r#"priority must be one of DEFAULT, HIGH, found "LOW""#,
        ),
        (
            "max_internal_redirects: -1",
            "-1",
            "max_internal_redirects must be a whole number from 0 to 4294967295, found -1",
        ),
    ] {
        let error = format!("Error at `{marked}`: {why}");
        check(
            ACTION,
            &format!("{{cluster: a, {yaml}}}"),
            &[r#"{"cluster":"a"}"#, &error],
        );
    }
    check(
        ACTION,
        "{idle_timeout: 1s, idleTimeout: 2s}",
        &[
            r#"{"idle_timeout":"1s"}"#,
            "Error at `idleTimeout`: idle_timeout is set twice",
        ],
    );
    check(
        FILTER,
        "{typed_config: {a: b}}",
        &[
            "{}",
            r#"Error at `{a: b}`: typed_config needs an "@type" that names its message"#,
        ],
    );
}

#[test]
fn what_is_unmodelled_is_kept_with_a_notice() {
    let notice = |marked: &str, what: &str| {
        format!("Info at `{marked}`: {what} is not modelled, so a real proxy may act differently")
    };
    check(
        ACTION,
        "{hedgePolicy: {}, flush_timeout: 1s, internal_redirect_action: 0}",
        &[
            r#"{"hedge_policy":{},"flush_timeout":"1s"}"#,
            &notice("hedgePolicy: {}", "RouteAction.hedge_policy"),
        ],
    );
    check(
        FILTER,
        "{typed_config: {'@type': x/acme.Filter, someField: 0}}",
        &[
            r#"{"typed_config":{"@type":"x/acme.Filter","someField":0}}"#,
            &notice("'@type': x/acme.Filter", "acme.Filter"),
        ],
    );
}

#[test]
fn a_typed_struct_is_judged_by_what_it_holds() {
    for (holds, found) in [("stats.PluginConfig", 0), ("acme.Filter", 1)] {
        let config =
            Message::typed("x/udpa.type.v1.TypedStruct").set("type_url", format!("x/{holds}"));
        let filter = Message::new().set("typed_config", config);
        let cluster = Message::new().set_all("filters", [filter]).into();
        let parts = unmodelled(&cluster, Layer::Cluster);
        assert_eq!(parts.len(), found, "{holds}");
        for part in parts {
            let path = [
                Step::Field("filters".into()),
                Step::Index(0),
                Step::Field("typed_config".into()),
            ];
            assert_eq!((part.what.as_str(), part.path), (holds, path.into()));
        }
    }
}

#[test]
fn a_built_field_that_the_table_lacks_is_written_last() {
    let cluster = Message::new()
        .set("novel", false)
        .set("connect_timeout", Duration::from_secs(1));
    let json = to_json(&cluster.set("name", "a").into(), Layer::Cluster);
    assert_eq!(
        json.to_string(),
        r#"{"name":"a","connect_timeout":"1s","novel":false}"#
    );
}

const ROUTES: &str = r#"name: "한\"{"
virtual_hosts:
- domains: [a, b]
  retry_policy: {}"#;

#[test]
fn text_lines_and_value_agree() {
    let (tree, _) = read(&parse(ROUTES), Layer::Route.message());
    let pretty = format!("{:#}", to_json(&tree, Layer::Route));
    assert_eq!(to_json_text(&tree, Layer::Route), pretty);
    let lines = json_lines(&tree, Layer::Route).into_iter();
    let lines: Vec<_> = lines
        .map(|line| "  ".repeat(line.depth) + &line.text)
        .collect();
    assert_eq!(lines.join("\n"), pretty);
}

#[test]
fn lines_know_their_blocks_paths_and_origins() {
    let (tree, _) = read(&parse(ROUTES), Layer::Route.message());
    let lines = json_lines(&tree, Layer::Route);
    let ends: Vec<_> = lines.iter().map(|line| line.end).collect();
    assert_eq!(ends, [11, 1, 10, 9, 7, 5, 6, 7, 8, 9, 10, 11]);
    assert_eq!(written(ROUTES, lines[4].origin), "domains: [a, b]");
    let field = |name: &str| Step::Field(name.into());
    let path = [
        field("virtual_hosts"),
        Step::Index(0),
        field("domains"),
        Step::Index(1),
    ];
    assert_eq!(lines[6].path, path);

    let origin = Origin::Default(&"a default");
    let built = Message::new().set("name", "a").because(origin);
    assert_eq!(json_lines(&built, Layer::Route)[1].origin, origin);
}

#[test]
fn a_dump_wraps_each_resource_with_its_type() {
    let snapshot = Snapshot {
        listeners: vec![Message::new().set("name", "web").into()],
        ..Snapshot::default()
    };
    let dump = config_dump(&snapshot);
    let listener =
        json!({"@type": "type.googleapis.com/envoy.config.listener.v3.Listener", "name": "web"});
    let section = json!({
        "@type": "type.googleapis.com/envoy.admin.v3.ListenersConfigDump",
        "dynamic_listeners": [{"name": "web", "active_state": {"listener": listener}}],
    });
    assert_eq!(dump["configs"][3], section);
    assert_eq!(config_dump_text(&snapshot), format!("{dump:#}"));
}

#[test]
fn a_dump_gives_a_resource_one_type_and_keeps_a_field_named_like_its_wrapper() {
    let odd = (Message::typed("other")).entry("@content", Message::new().set("name", "inner"));
    let listener = json!({"@type": "other", "@content": {"name": "inner"}});
    assert_eq!(to_json(&odd.clone().into(), Layer::Listener), listener);

    let snapshot = Snapshot {
        listeners: vec![odd.into()],
        ..Snapshot::default()
    };
    let packed = json!({
        "@type": "type.googleapis.com/envoy.config.listener.v3.Listener",
        "@content": {"name": "inner"},
    });
    let dump = config_dump(&snapshot);
    let state = &dump["configs"][3]["dynamic_listeners"][0]["active_state"];
    assert_eq!(state["listener"], packed);
    assert_eq!(config_dump_text(&snapshot), format!("{dump:#}"));
}

#[cfg(feature = "yaml")]
#[test]
fn yaml_reads_back_as_the_same_strings() {
    let plain = json!({"on": ["yes", "1_000", "10.0.0.1", "5s", true]});
    assert_eq!(
        to_yaml(&plain),
        "'on':\n- 'yes'\n- '1_000'\n- 10.0.0.1\n- 5s\n- true\n"
    );

    let tricky = "yes|No|OFF|y|~|null||010|0x_1|0b1_0|1e3|1:30|.5_0|.inf|2001-12-14|<<|=|@quote|@quote~|a\nb";
    for text in tricky.split('|') {
        let tree = parse(&to_yaml(&json!({text: text, "other": "~yes"})));
        assert_eq!(tree.get(text).and_then(source::Node::as_str), Some(text));
    }
}
