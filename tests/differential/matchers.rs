//! Generates a route's match, together with a request that lies on its edge.

use serde_json::{Value, json};

use crate::dice::Dice;
use crate::pair::EXTENSIONS;

pub const HEADER_NAMES: &str =
    "x-a x-a x-b x-b X-A end-user user-agent accept authorization origin referer cookie";
pub const QUERY_NAMES: &str = "q Q id a%20b flag";
pub const VALUES: &str = "jason Jason json v1 v10 1 0 -1 10 +5 007 1.5 a,b a%20b a+b a=b true";
const PATHS: &str = "/a /api /API /api/v1 /api/v1/users /a/b /a.b /a;v=1 /a%2Fb /%61 /a//b /a:b";
const PREFIXES: &str = "~~ / / /a/ /api/ /api/v /a? /api?q= /a; /a% a";

/// Patterns, and values on either side of their edges.
const PATH_REGEXES: &[(&str, &str)] = &[
    ("/api/v[0-9]+", "/api/v1 /api/v12 /api/v /api/v1/x"),
    ("/a.*", "/a /api /b/a"),
    ("^/a/[^/]+$", "/a/b /a/b/c /a/"),
    ("(?i)/api(/.*)?", "/API /api/ /apiary /Api/x"),
    ("/a|/b/c", "/a /b/c /a/c /ab"),
    (r"/\w{2,3}\b.*", "/ab /abc/d /abcd /ab.c"),
    (r".*\.(png|jpe?g)", "/a.png /a.jpg /a.jpeg /apng /a.png/"),
    ("/.", "/a / /ab"),
    (r"/a\?q=1", "/a?q=1 /a"),
    ("/[[:alpha:]]+;.*", "/a;v=1 /a; /a /1;"),
];
const VALUE_REGEXES: &[(&str, &str)] = &[
    ("j.*n", "jason jn Jason jasons"),
    (r"v\d", "v1 v10 v"),
    ("(?i)TRUE|1", "true 1 true1"),
    (".*", "~~ a"),
    (".+", "~~ a é"),
    ("[^,]*", "a a,b ~~"),
    ("GET|P.T", "GET PUT POST"),
];
/// A template, paths near it, and rewrites that use its variables.
const TEMPLATES: &[(&str, &str, &str)] = &[
    ("/a/*", "/a/b /a/ /a/b/c /a/b=c /a/*", "/new /"),
    ("/a/**", "/a/ /a /a/b/c /a//", "/new"),
    (
        "/api/{v}/{rest=**}",
        "/api/v1/a/b /api/v1/ /api//a",
        "/{rest}/{v} /{rest} /x/{v}.json",
    ),
    ("/{id}/b", "/a/b /a.b/b //b /a%20/b", "/of/{id} /{id}/{id}/"),
    ("/{p=api/*}/x", "/api/v1/x /api//x /api/x", "/{p} /y/{p}/"),
    (
        "/a/{file}.png",
        "/a/b.png /a/.png /a/b.png.png /a/bxpng",
        "/{file}",
    ),
    ("/**.png", "/a/b.png /.png /a.pngs", "/picture"),
];

#[derive(Default)]
pub struct Aim {
    pub path: String,
    pub query: Vec<String>,
    pub headers: Vec<(String, String)>,
    /// Those that suit the match's template, if it has one.
    pub template_rewrites: Option<&'static str>,
}

pub fn route_match(dice: &mut Dice) -> (Value, Aim) {
    let mut aim = Aim::default();
    let mut matcher = path(dice, &mut aim);
    if dice.one_in(3) {
        matcher["case_sensitive"] = dice.one_in(4).into();
    }
    if dice.one_in(3) {
        matcher["headers"] = dice.several(2, |dice| header(dice, &mut aim)).into();
    }
    if dice.one_in(3) {
        matcher["query_parameters"] = dice.several(2, |dice| parameter(dice, &mut aim)).into();
    }
    if dice.one_in(30) {
        matcher["grpc"] = json!({});
        aim.headers.push(content_type(dice));
    }
    (matcher, aim)
}

pub fn content_type(dice: &mut Dice) -> (String, String) {
    let kinds = "application/grpc application/grpc+proto application/grpc-web application/grpc;a";
    ("content-type".to_owned(), dice.word(kinds))
}

fn path(dice: &mut Dice, aim: &mut Aim) -> Value {
    aim.path = dice.word(PATHS);
    match dice.below(8) {
        0 | 1 => {
            aim.path = dice.word(PREFIXES);
            json!({"prefix": aim.path})
        }
        2 | 3 => json!({"prefix": aim.path}),
        4 => json!({"path": aim.path}),
        5 => json!({"path_separated_prefix": aim.path}),
        6 => {
            let (regex, near) = dice.pick(PATH_REGEXES);
            aim.path = dice.word(near);
            json!({"safe_regex": {"regex": regex}})
        }
        _ => {
            let (template, near, rewrites) = dice.pick(TEMPLATES);
            (aim.path, aim.template_rewrites) = (dice.word(near), Some(*rewrites));
            json!({"path_match_policy": {"name": "template", "typed_config": {
                "@type": format!("{EXTENSIONS}.path.match.uri_template.v3.UriTemplateMatchConfig"),
                "path_template": template,
            }}})
        }
    }
}

/// A `StringMatcher`, and a value near it.
fn string(dice: &mut Dice, values: &str) -> (Value, String) {
    if dice.one_in(4) {
        let (regex, near) = dice.pick(VALUE_REGEXES);
        return (json!({"safe_regex": {"regex": regex}}), dice.word(near));
    }
    let (kind, mut value) = (
        dice.word("exact exact prefix suffix contains"),
        dice.word(values),
    );
    if kind == "exact" && dice.one_in(8) {
        value.clear();
    }
    (json!({kind: value, "ignore_case": dice.one_in(3)}), value)
}

fn header(dice: &mut Dice, aim: &mut Aim) -> Value {
    let derived = [
        (":method", "GET POST get T"),
        (":authority", "shop.test :80 SHOP test"),
        ("host", "shop.test :80"),
        (":path", "/a ? / q=1 ;"),
        (":scheme", "http https"),
        ("x-forwarded-proto", "http https"),
    ];
    let is_derived = dice.one_in(4);
    let plain = dice.word(HEADER_NAMES);
    let (name, values) = match is_derived {
        true => *dice.pick(&derived),
        false => (plain.as_str(), VALUES),
    };
    let (mut matcher, value) = match dice.below(8) {
        0 => (json!({"present_match": dice.one_in(2)}), dice.word(values)),
        1 => (json!({}), dice.word(values)),
        2 => {
            let range = json!({"start": dice.word("-1 0 1"), "end": dice.word("1 6 10")});
            let near = dice.word("-2 -1 -0 0 1 +5 05 6 9 10 1.0 0x1 1e0 ~~ 99999999999999999999");
            (json!({"range_match": range}), near)
        }
        3 => {
            let kind = dice.word("exact_match prefix_match suffix_match contains_match");
            let value = dice.word(values);
            (json!({kind: value}), value)
        }
        _ => {
            let (matcher, value) = string(dice, values);
            (json!({"string_match": matcher}), value)
        }
    };
    matcher["name"] = name.into();
    matcher["invert_match"] = dice.one_in(4).into();
    matcher["treat_missing_header_as_empty"] = dice.one_in(4).into();
    if !is_derived {
        aim.headers.push((name.to_owned(), value));
    }
    matcher
}

fn parameter(dice: &mut Dice, aim: &mut Aim) -> Value {
    let name = dice.word(QUERY_NAMES);
    let (matcher, value) = string(dice, VALUES);
    aim.query.push(format!("{name}={value}"));
    match dice.below(6) {
        0 => json!({"name": name}),
        1 => json!({"name": name, "present_match": dice.one_in(2)}),
        _ => json!({"name": name, "string_match": matcher}),
    }
}
