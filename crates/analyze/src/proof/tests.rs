use engine::{Dice, Headers, Matches, Purpose, Request};
use serde_json::{Value, json};

use super::{Budget, Space, Verdict};

fn compile(matches: &[Value]) -> Matches {
    let routes: Vec<_> = matches.iter().map(|it| json!({"match": it})).collect();
    let table = json!({"virtual_hosts": [{"routes": routes}]}).to_string();
    let table = xds::read(&source::parse(&table).unwrap(), xds::Layer::Route.message()).0;
    Matches::new(table.each("virtual_hosts")[0].each("routes"))
}

fn ample() -> Budget {
    Budget::new(10_000_000)
}

fn space<'a>(lists: &'a [&'a Matches], budget: &mut Budget) -> Space<'a> {
    Space::new(lists, &["shop".into(), "*.shop".into()], "shop", budget)
}

fn spell(verdict: Verdict) -> String {
    match verdict {
        Verdict::Example(request) => {
            let headers = request
                .headers
                .iter()
                .map(|(name, value)| format!(" {name}={value}"));
            format!("{} {}{}", request.method, request.authority, request.path)
                + &headers.collect::<String>()
        }
        Verdict::Never(by) => format!("never {by:?}"),
        Verdict::Undecided => "undecided".to_owned(),
    }
}

/// Says what reaches the last route.
#[track_caller]
fn check(matches: &[Value], expected: &str) {
    let (list, budget) = (compile(matches), &mut ample());
    let lists = [&list];
    assert_eq!(
        spell(space(&lists, budget).reach(Some(matches.len() - 1), budget)),
        expected
    );
}

fn regex(pattern: &str) -> Value {
    json!({"safe_regex": {"regex": pattern}})
}

fn header(name: &str, test: Value) -> Value {
    let mut test = test;
    test["name"] = name.into();
    json!({"prefix": "/", "headers": [test]})
}

fn exact(text: &str) -> Value {
    json!({"string_match": {"exact": text}})
}

#[test]
fn one_route_or_several_cover_another() {
    check(
        &[regex("/api/.*"), regex("/api/v[0-9]+/users")],
        "never [0]",
    );
    check(
        &[regex("/api/v[0-9]/.*"), regex("/api/v[0-9]+/x")],
        "GET shop/api/v11/x",
    );
    check(
        &[
            regex("/v[0-4]"),
            regex("/w"),
            regex("/v[5-9]"),
            regex(r"/v\d"),
        ],
        "never [0, 2]",
    );
    check(
        &[
            json!({"prefix": "/API", "case_sensitive": false}),
            json!({"path": "/api/x"}),
        ],
        "never [0]",
    );
    check(
        &[
            json!({"path_separated_prefix": "/a"}),
            json!({"prefix": "/a"}),
        ],
        "GET shop/aa",
    );
    check(&[regex(r".*\bid\b.*"), regex("/id[a-z]?")], "GET shop/ida");
    let present = |present| header("x", json!({"present_match": present}));
    check(
        &[present(true), present(false), json!({"prefix": "/"})],
        "never [0, 1]",
    );
}

#[test]
fn fields_range_over_what_a_client_can_send() {
    check(&[json!({"prefix": "api"})], "never []");
    check(&[json!({"path": "/a?b"})], "never []");
    check(&[header("x", exact("a "))], "never []");
    check(&[header("x", exact("a b"))], "GET shop/ x=a b");
    check(&[header(":authority", exact("other"))], "never []");
    check(
        &[header(":authority", exact("eu.shop:80"))],
        "GET eu.shop:80/",
    );
    check(
        &[header(":method", exact("GET")), json!({"prefix": "/"})],
        "POST shop/",
    );
}

#[test]
fn what_cannot_be_worked_out_is_not_guessed() {
    let range = header("x", json!({"range_match": {"start": 1, "end": 5}}));
    check(std::slice::from_ref(&range), "undecided");
    check(&[range.clone(), range], "never [0]");
    let unmodelled = json!({"prefix": "/", "tls_context": {"presented": true}});
    check(&[unmodelled, json!({"prefix": "/"})], "undecided");
    check(
        &[regex("/[ab]*a[ab]{20}"), regex("/[ab]*aa[ab]{19}")],
        "undecided",
    );
}

/// Draws tables and requests from a few letters, so that they often meet.
struct Draw(Dice<'static>, u64);

impl Draw {
    fn below(&mut self, bound: usize) -> usize {
        self.1 += 1;
        self.0.below(bound as u64, Purpose::named("test"), self.1) as usize
    }

    fn text(&mut self, parts: &[&str], most: usize) -> String {
        (0..self.below(most + 1))
            .map(|_| parts[self.below(parts.len())])
            .collect()
    }

    fn pattern(&mut self) -> String {
        self.text(
            &[
                "a", "b", "/", ".*", "[ab]", "(a|b/)", "a?", "b+", r"\b", "[^/]+",
            ],
            3,
        )
    }

    fn value_test(&mut self, name: &str) -> Value {
        let text = self.text(&["a", "b", "A"], 1) + "a";
        let mut test = match self.below(6) {
            0 => json!({"present_match": true}),
            1 => json!({"string_match": regex(&(self.pattern() + "a?"))}),
            kind => {
                let kind = ["exact", "prefix", "suffix", "contains"][kind - 2];
                json!({"string_match": {kind: text, "ignore_case": self.below(3) == 0}})
            }
        };
        test["name"] = name.into();
        test
    }

    fn route(&mut self) -> Value {
        let path = format!("/{}", self.text(&["a", "b", "/"], 2));
        let mut route = match self.below(4) {
            0 => json!({"path": path}),
            1 => regex(&format!("/{}", self.pattern())),
            _ => json!({"prefix": path, "case_sensitive": self.below(4) > 0}),
        };
        let mut headers = Vec::new();
        for _ in 0..self.below(3) {
            let name = ["x", "y"][self.below(2)];
            let mut test = self.value_test(name);
            test["invert_match"] = (self.below(3) == 0).into();
            test["treat_missing_header_as_empty"] = (self.below(3) == 0).into();
            headers.push(test);
        }
        route["headers"] = headers.into();
        if self.below(5) == 0 {
            route["query_parameters"] = json!([self.value_test("q")]);
        }
        route
    }

    fn table(&mut self) -> Vec<Value> {
        (0..2 + self.below(8)).map(|_| self.route()).collect()
    }

    fn request(&mut self) -> Request {
        let mut headers = Headers::default();
        for name in ["x", "y"] {
            if self.below(3) > 0 {
                headers.append(name, self.text(&["a", "b", "A", "/"], 3));
            }
        }
        let mut path = format!("/{}", self.text(&["a", "b", "/", "A"], 4));
        if self.below(2) == 0 {
            path += &format!("?q={}", self.text(&["a", "b"], 2));
        }
        Request::new("GET", "shop", &path, headers)
    }
}

#[test]
fn no_request_reaches_a_dead_route_and_every_other_has_an_example() {
    let mut dead = 0;
    for seed in 0..150 {
        let draw = &mut Draw(Dice::new(seed, 0), 0);
        let table = draw.table();
        let (list, budget) = (compile(&table), &mut ample());
        let requests: Vec<_> = (0..200).map(|_| draw.request()).collect();
        let lists = [&list];
        let space = space(&lists, budget);
        for route in (0..table.len()).map(Some).chain([None]) {
            match space.reach(route, budget) {
                Verdict::Example(request) => assert_eq!(list.first(&request), route, "seed {seed}"),
                Verdict::Never(by) => {
                    dead += 1;
                    for request in requests
                        .iter()
                        .filter(|it| route.is_none_or(|route| list.accepts(route, it)))
                    {
                        assert!(
                            by.iter().any(|by| list.accepts(*by, request)),
                            "seed {seed}: {request:?}"
                        );
                    }
                }
                Verdict::Undecided => panic!("seed {seed}: route {route:?} of {table:#?}"),
            }
        }
    }
    assert!(dead > 100, "only {dead} routes were dead");
}

#[test]
fn no_request_makes_a_move_that_is_proven_impossible() {
    for seed in 0..100 {
        let draw = &mut Draw(Dice::new(seed, 1), 0);
        let old = draw.table();
        let mut new = old.clone();
        new.swap(draw.below(old.len()), draw.below(old.len()));
        new[draw.below(old.len())] = draw.route();
        let (old, new, budget) = (compile(&old), compile(&new), &mut ample());
        let lists = [&old, &new];
        let space = space(&lists, budget);
        for _ in 0..100 {
            let request = draw.request();
            let (before, after) = (old.first(&request), new.first(&request));
            let verdict = space.moves(before, after, budget);
            assert!(
                matches!(verdict, Verdict::Example(_)),
                "seed {seed}: {request:?} {verdict:?}"
            );
            if let Some(earlier) = before
                && let Some(later) =
                    (earlier + 1..old.demands().len()).find(|later| old.accepts(*later, &request))
            {
                assert!(
                    matches!(
                        space.order_decides(earlier, later, budget),
                        Verdict::Example(_)
                    ),
                    "seed {seed}"
                );
            }
        }
    }
}
