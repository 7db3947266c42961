use crate::{Editor, istio, with_rule};

const ACCEPTED: &str = "";

/// Each resource must be accepted in silence, or left out with one error that has the given words.
#[track_caller]
fn judge(resource: &dyn Fn(&str) -> String, cases: &[(&str, &str)]) {
    for (input, words) in cases {
        let shown = Editor::default().show(&resource(input), false);
        let fits =
            |line: &str| line.contains(" Error: ") == (*words != ACCEPTED) && line.contains(words);
        assert!(
            matches!(&shown[..], [line] if fits(line)),
            "{input}: wanted {words:?}, got {shown:?}"
        );
    }
}

fn routed(rest: &str) -> String {
    with_rule(&format!("route: [{{destination: {{host: a}}}}]\n{rest}"))
}

#[test]
fn hosts_and_visibility() {
    judge(
        &|head| {
            istio(
                "VirtualService",
                "a",
                &format!("{head}\nhttp: [{{redirect: {{uri: /}}}}]"),
            )
        },
        &[
            ("hosts: [a, '*.b.com', b.com, 10.0.0.1, C.d.]", ACCEPTED),
            ("hosts: ['*']\ngateways: [ns/edge]", ACCEPTED),
            ("hosts: ['*']\ngateways: [edge, mesh]", "only for gateways"),
            (
                "hosts:\n- a\n- b:80",
                "7 Error: `b:80` is not a host name: leave the port out",
            ),
            ("hosts: [a.*.com]", "only stand at the start"),
            ("hosts: [a, a]", "listed twice"),
            (
                "hosts: [a.b.com, '*.com']",
                "`*.com` already covers `a.b.com`",
            ),
            ("gateways: [edge]", "add `hosts`"),
            (
                "hosts: [a]\ngateways: [a/b/c]",
                "cannot be a gateway's name",
            ),
            (
                "hosts: [a]\nexportTo: ['.', default]",
                "names `default` twice",
            ),
            ("hosts: [a]\nexportTo: ['*', '.']", "the only entry"),
        ],
    );
}

#[test]
fn actions() {
    judge(
        &with_rule,
        &[
            ("name: idle", "does not say what to do"),
            (
                "route: [{destination: {host: a, subset: V1}, weight: 0}]",
                ACCEPTED,
            ),
            (
                "route: [{destination: {host: a}}, {destination: {host: b}}]",
                "add up to 0",
            ),
            (
                "route:\n- destination: {host: a}\n  weight: -1",
                "9 Error: `weight` cannot be negative",
            ),
            (
                "route: [{destination: {host: a, port: {number: 0}}}]",
                "between 1 and 65535",
            ),
            ("redirect: {redirectCode: 302}", "must say where to"),
            (
                "redirect: {uri: /, redirectCode: 200}",
                "between 300 and 399",
            ),
            ("directResponse: {status: 100}", "between 200 and 600"),
        ],
    );
    judge(
        &routed,
        &[
            (
                "redirect: {uri: /}",
                "8 Error: a rule cannot have both `redirect` and `route`",
            ),
            (
                "mirror: {host: b}\nmirrors: [{destination: {host: c}}]",
                "both `mirror` and `mirrors`",
            ),
            ("timeout: 0s", "at least `1ms`"),
            ("timeout: 1500us", "whole number of milliseconds"),
            ("timeout: 9999999999999h", "must be a duration"),
            ("rewrite: {uri: ''}", "use `uri: /`"),
            ("retries: {attempts: 0}", ACCEPTED),
            ("retries: {retryOn: 5xx}", "retries are off"),
            ("retries: {attempts: 1, retryOn: '5xx,503,reset'}", ACCEPTED),
            (
                "retries: {attempts: 1, retryOn: '5xx, reset'}",
                "without spaces",
            ),
            (
                "retries: {attempts: 1, retryOn: gateway_error}",
                "did you mean `gateway-error`?",
            ),
            (
                "retries: {attempts: 1, retryOn: '599'}",
                "only standard HTTP statuses",
            ),
            ("fault: {}", "needs a `delay`"),
            (
                "fault: {abort: {httpStatus: 500, percentage: {value: 150}}}",
                "between 0 and 100",
            ),
            (
                "fault: {abort: {grpcStatus: unavailable}}",
                "did you mean `UNAVAILABLE`?",
            ),
            ("corsPolicy: {allowOrigins: [{}]}", "an origin needs"),
            (
                "corsPolicy: {allowMethods: ['*'], allowHeaders: ['*'], maxAge: 24h}",
                ACCEPTED,
            ),
        ],
    );
}

#[test]
fn headers() {
    judge(
        &routed,
        &[
            (
                "match: [{headers: {end user: {exact: a}}}]",
                "not a header name",
            ),
            (
                "match: [{headers: {a: {prefix: ''}}}]",
                "`prefix` cannot be empty",
            ),
            (
                "match: [{uri: {prefix: ''}, headers: {':path': {}}, withoutHeaders: {a: {regex: '*'}}}]",
                ACCEPTED,
            ),
            (
                "match: [{headers: {'@request.auth.claims.sub': {exact: a}}}]",
                "only a gateway",
            ),
            (
                "headers: {request: {set: {host: b, a: '5%% %START_TIME(%s)%'}}}",
                ACCEPTED,
            ),
            ("headers: {request: {set: {a: 5%}}}", "write `%%`"),
            (
                "headers: {response: {set: {Host: b}}}",
                "only be set on a request",
            ),
            (
                "rewrite: {authority: b}\nheaders: {request: {set: {host: c}}}",
                "only once",
            ),
        ],
    );
}

#[test]
fn regexes_are_judged_as_re2() {
    judge(
        &|pattern| routed(&format!("match: [{{uri: {{regex: '{pattern}'}}}}]")),
        &[
            (r"/users/{id}/a{,2}", ACCEPTED),
            (r"(?i)\Q(*\E\pL\p{Greek}\x{41}\012\/\<.*?", ACCEPTED),
            (r"[\w-.][[a][]a][^]a][[:alpha:]-][a&&b][+--]", ACCEPTED),
            (r"(?P<id>a{10}){100}", ACCEPTED),
            (r"(a{10}){101}", "at most 1000"),
            (r"(a)\1", "no back-references"),
            (r"(?!a)b", "no look-ahead"),
            (r"(a|b", "never closed"),
            (r"*", "write `.*`"),
            (r"a++", "two repetitions"),
            (r"(?x)a", "only the flags"),
            (r"\u0041", "escapes"),
            ("", "cannot be empty"),
        ],
    );
}

#[test]
fn subsets() {
    judge(
        &|subsets| {
            istio(
                "DestinationRule",
                "a",
                &format!("host: a\nsubsets:\n{subsets}"),
            )
        },
        &[
            (
                "- {name: v1, labels: {app.kubernetes.io/version: 1.0.0, b: ''}}",
                ACCEPTED,
            ),
            (
                "- name: v1\n- name: v1",
                "8 Error: there is already a subset named `v1`",
            ),
            ("- name: v1.2", "cannot be a subset's name"),
            ("- {name: v1, labels: {version: 1}}", "put it in quotes"),
            (
                "- {name: v1, labels: {version: 'v*'}}",
                "cannot be a label's value",
            ),
        ],
    );
}
