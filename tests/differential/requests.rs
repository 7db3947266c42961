//! Generates requests that match a route, or miss it narrowly.

use crate::dice::Dice;
use crate::http::Probe;
use crate::matchers::{self, Aim, HEADER_NAMES, QUERY_NAMES, VALUES};
use crate::tables::Table;

const PATH_ENDINGS: &str = "/ // x /x /v1/users ; ;v=1 ;v=1/b /. /.. /../a /%2e%2E/a %2F %2fx %5C \
    \\ %20 %00 %zz % .png é /a/a # #part * | [ \" ^ < > ` { } @ %7E %C3%A9 %2E.";
const PATH_BEGINNINGS: &str = "/ // /. /x/.. /.. /%2e /x%2F.. /x\\.. /x//.. /;p";
const REFERERS: &str = "http://a.test/b?c http://a.test http://a.test/#b http://u@a.test/ \
    http://a.test/@b http://a.test/{b} http://a.test/__b http:/a http:// a:b /a:b /a#b /{a} //a.test/b";

pub fn aimed(table: &Table, port: u16, dice: &mut Dice) -> Probe {
    let (domains, aims) = dice.pick(&table.aims);
    let (domain, aim) = (dice.pick(domains), dice.pick(aims));
    let target = path(aim, dice) + &query(aim, dice);
    let mut probe = Probe::get(port, &host(domain, port, dice), &target);
    probe.method = dice.word("GET GET GET POST PUT OPTIONS");
    probe.headers.extend(headers(aim, dice));
    probe
}

fn host(domain: &str, own_port: u16, dice: &mut Dice) -> String {
    let host = domain.replace('*', &dice.word("a a shop.test api.shop 80 ~~"));
    match dice.below(16) {
        0 => host.to_uppercase(),
        1 => format!("{host}:{own_port}"),
        2 | 3 => host + &dice.word(":80 :443 :8080 :abc : :080 :99999 :+80 . .:80 .. x"),
        4 => dice.word("x . a. u@") + &host,
        _ => host,
    }
}

fn path(aim: &Aim, dice: &mut Dice) -> String {
    let path = format!("/{}", aim.path.strip_prefix('/').unwrap_or(&aim.path));
    match dice.below(12) {
        0 => path.to_uppercase(),
        1 => path.replacen('a', "%61", 1),
        2 => dice.word(PATH_BEGINNINGS) + &path,
        3 => path[..1].to_owned() + &path[1..].replace('/', &dice.word("// %2F /./ \\")),
        4..=6 => path + &dice.word(PATH_ENDINGS),
        7 => path + &dice.word(PATH_ENDINGS) + &dice.word(PATH_ENDINGS),
        _ => path,
    }
}

fn query(aim: &Aim, dice: &mut Dice) -> String {
    let mut pairs: Vec<_> = aim.query.iter().map(|it| nudged(it, dice)).collect();
    if dice.one_in(3) {
        let stray = match dice.below(3) {
            0 => dice.word("~~ = q flag q= =1 to=/a//../b%2F a;q=1 ?"),
            _ => format!("{}={}", dice.word(QUERY_NAMES), dice.word(VALUES)),
        };
        pairs.insert(dice.below(pairs.len() + 1), stray);
    }
    match pairs.is_empty() {
        true => String::new(),
        false => format!("?{}", pairs.join("&")),
    }
}

fn headers(aim: &Aim, dice: &mut Dice) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    for (name, value) in &aim.headers {
        if !dice.one_in(8) {
            headers.push((name.clone(), nudged(value, dice)));
        }
    }
    let strays = [
        (2, HEADER_NAMES, VALUES),
        (8, HEADER_NAMES, "~~ ~~ __a__ a__b é"),
        (2, "x-to", "a b c A missing ~~"),
        (12, "x-to", "a b"),
        (1, "x-roll", "0 1 2 3 4 5 6 1000"),
        (5, "x-forwarded-proto", "https https http HTTPS ftp"),
        (
            6,
            "x-forwarded-host",
            "old.test shop.test a,shop.test only.example ~~",
        ),
        (12, "referer", REFERERS),
        (16, "x-envoy-original-path x-envoy-original-host", "/old"),
    ];
    for (odds, names, values) in strays {
        if dice.one_in(odds) {
            headers.push((dice.word(names), dice.word(values)));
        }
    }
    if dice.one_in(30) && headers.iter().all(|(name, _)| name != "content-type") {
        headers.push(matchers::content_type(dice));
    }
    headers
}

fn nudged(value: &str, dice: &mut Dice) -> String {
    match dice.below(12) {
        0 => value.to_uppercase(),
        1 => format!("x{value}"),
        2 => format!("{value}0"),
        _ => value.to_owned(),
    }
}
