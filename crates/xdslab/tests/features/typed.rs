//! What is typed or pasted into the request box.

use xdslab::page::{Query, Selection, Session};
use xdslab::{Request, Scenario};

use crate::dice::Dice;

fn spell(request: &Request) -> String {
    let mut parts = vec![format!("{} {}", request.method, request.url)];
    parts.extend(
        request
            .headers
            .iter()
            .map(|(name, value)| format!("{name}={value}")),
    );
    for (name, value) in [
        ("sni", &request.sni),
        ("cert", &request.cert),
        ("from", &request.from),
    ] {
        parts.extend(value.iter().map(|value| format!("{name} {value}")));
    }
    parts.join(" | ")
}

const LOG: &str = r#"[2026-01-02T03:04:05.678Z] "GET /api?a=1 HTTP/1.1" 418 - direct_response - "-" 0 0 0 - "-" "curl/8.5 (x)" "84961386" "reviews:9080" "-" - - 10.96.0.5:9080 10.1.0.2:46520 - tea"#;

#[rustfmt::skip]
const READ: &[(&str, &str)] = &[
    ("reviews:9080/a?to=http://b", "GET http://reviews:9080/a?to=http://b"),
    (" `tcp://db:3306` ", "GET tcp://db:3306"),
    ("DELETE reviews/1", "DELETE http://reviews/1"),
    ("curl reviews", "GET http://reviews"),
    ("$ curl -sSkI a/b | head -1", "HEAD http://a/b"),
    ("me@box:~/x$ curl -sXPUT a -o /dev/null -w '%{http_code}\\n' 2>&1 >$OUT", "PUT http://a"),
    ("/ # curl a/b # why\nHTTP/1.1 200 OK", "GET http://a/b"),
    ("```sh\n# try it\ncurl a \\\r\n  -H \"x: \\\"1\\\"\" \\ \n  -H y:2\n```", r#"GET http://a | x="1" | y=2"#),
    ("curl a \\   -H 'x: it'\\''s'\n -H 'y;' -H 'z:'", "GET http://a | x=it's | y="),
    (r"curl a -H $'x: \u00e9\xc3\xa9\041\''", "GET http://a | x=éé!'"),
    ("curl a -d \"$BODY\"", "POST http://a | content-type=application/x-www-form-urlencoded"),
    ("curl a --json {} -H 'Accept: b'", "POST http://a | Accept=b | content-type=application/json"),
    ("curl -G a/?x -d y=1 --data-urlencode 'z=a b&'", "GET http://a/?x&y=1&z=a+b%26"),
    ("curl -u me:pw -A bot -b a=1 -b b=2 a", "GET http://a | authorization=Basic bWU6cHc= | user-agent=bot | cookie=a=1; b=2"),
    ("curl http://me:p%77@a/", "GET http://a/ | authorization=Basic bWU6cHc="),
    ("curl 'a/b/../c/./d?e=/../#f'", "GET http://a/c/d?e=/../"),
    ("curl --path-as-is a/b/../c", "GET http://a/b/../c"),
    ("curl --resolve a.com:443:10.0.0.1 https://a.com/", "GET https://10.0.0.1/ | host=a.com | sni a.com"),
    ("curl --resolve a.com:80:10.0.0.1 https://a.com/", "GET https://a.com/"),
    ("curl --connect-to a:80:[::1]:81 -HHost:b a/", "GET http://[::1]:81/ | Host=b"),
    ("curl https://a --cert certs/me.example.com.crt --key k", "GET https://a | cert me.example.com"),
    ("kubectl exec -it deploy/sleep -n shop -c sleep -- curl -s a", "GET http://a | from shop/sleep"),
    ("kubectl --namespace=shop exec p -- sh -c 'curl a -H \"x: 1\"'", "GET http://a | x=1 | from shop/p"),
    (r#"kubectl exec "$(kubectl get pod -l app=ratings -o jsonpath='{.items[0].metadata.name}')" -c ratings -- curl -sS page:9080/p | grep -o "<title>.*</title>""#, "GET http://page:9080/p | from ratings"),
    // Chrome for bash and for cmd, Firefox, and Safari.
    ("curl 'https://a/?b\\[0\\]=1' \\\n  -H 'accept: */*' \\\n  -b 'c=1' \\\n  --insecure", "GET https://a/?b[0]=1 | accept=*/* | cookie=c=1"),
    ("curl ^\"https://a/?b=1^&c=^%^20^\" ^\n  -H ^\"ua: ^\\^\"Chromium^\\^\";v=1^\"", r#"GET https://a/?b=1&c=%20 | ua="Chromium";v=1"#),
    ("C:\\Users\\me>curl.exe \"a/?b&c\" ^\r\n -H \"x: \"\"1\"\"\"", r#"GET http://a/?b&c | x="1""#),
    ("curl 'https://a/[1]' --globoff --compressed -X POST -H 'Accept-Encoding: br'", "POST https://a/[1] | Accept-Encoding=br"),
    ("curl 'https://a/' \\\n-X 'POST' \\\n-H 'Content-Type: b' \\\n--data-binary $'{\\n}'", "POST https://a/ | Content-Type=b"),
    ("end-user: jason", "GET  | end-user=jason"),
    ("a: 1\r\n\r\nb:2\nnote: $ curl x", "GET  | a=1 | b=2 | note=$ curl x"),
    ("POST /a HTTP/1.1\nHost: b:81\nx: 1\n\n{\"y\": 2}", "POST http://b:81/a | x=1"),
    ("* Connected\n> GET /a HTTP/1.1\n> Host: b\n>\n< HTTP/1.1 200 OK\n< x: 1", "GET http://b/a"),
    (":authority: b\n:method: PUT\n:path: /a\n:scheme: https", "PUT https://b/a"),
    ("':authority', 'b'\n':path', '/a'\n'x', '1'", "GET http://b/a | x=1"),
    (LOG, "GET http://reviews:9080/api?a=1 | user-agent=curl/8.5 (x)"),
    (r#"[pod/gw/istio-proxy] [2026-01-02T03:04:05.678Z] "PUT / HTTP/2" 404 NR route_not_found - "-" 0 0 0 - "10.0.0.1" "-" "7" "b.com" "-" - - 10.1.0.9:8443 10.0.0.1:1 a.com -"#, "PUT https://b.com/ | sni a.com"),
    (r#"[2026-01-02T03:04:05.678Z] "- - -" 0 UH - - "-" 0 0 0 - "-" "-" "-" "-" "-" outbound|3306||db.shop.svc.cluster.local; - 10.96.0.5:3306 10.1.0.2:1 - -"#, "GET tcp://db.shop.svc.cluster.local:3306"),
    (r#"{"authority":"a","method":"GET","path":"/b","response_code":200,"user_agent":null,"downstream_local_address":"10.96.0.5:9080"}"#, "GET http://a:9080/b | host=a"),
];

#[rustfmt::skip]
const REFUSED: &[(&str, &str)] = &[
    ("", "no request here"),
    ("curl -s", "has no URL"),
    ("curl \"http://$GATEWAY_URL/a\"", "`$GATEWAY_URL`"),
    ("${HOST}/a", "`${HOST}`"),
    ("curl a -H \"x: $(cat token)\"", "`$(cat token)`"),
    ("curl ^\"http://%HOST%/^\"", "`%HOST%`"),
    ("curl http://<gateway>/a", "`<gateway>` is a placeholder"),
    ("curl -x proxy:3128 a", "curl's `-x`"),
    ("curl --aws-sigv4 x a", "curl's `--aws-sigv4`"),
    ("curl a -H", "`-H` needs a value"),
    ("curl a -H x: 1", "both `a` and `1`"),
    ("curl a -H @headers", "reads a file"),
    ("curl a -b jar.txt", "reads a file"),
    ("curl a -H 'x: 1", "never closed"),
    ("curl a -H “x: 1”", "typographic quote"),
    ("curl a –H x:1", "typographic dash"),
    ("curl a/?b=1&c=2", "Put the URL in quotes"),
    ("curl 'a/[1-9]'", "several requests"),
    ("curl a ;\ncurl b", "more than one"),
    ("curl a -H $'x: \\e[2J'", "control character"),
    ("curl ftp://a", "must start with http://"),
    ("kubectl get pods", "only `kubectl exec"),
    ("kubectl exec $POD -- curl a", "`$POD`"),
    ("kubectl exec p -- wget a", "`wget`"),
    ("kubectl exec p -c istio-proxy -- curl a", "around the sidecar"),
    ("GET /a HTTP/1.1\nx: 1", "Host: "),
    ("a: 1\nand so on", "Line 2"),
    ("HTTP/1.1 200 OK\nx: 1", "a response"),
    ("http://a/b c", "%20"),
    ("apiVersion: v1\nkind: Service", "the editor"),
    (r#"[2026-01-02T03:04:05.678Z] "GET / HTTP/1.1" 200 -"#, "cut short"),
    ("{\"response_code\":200}\n{\"response_code\":503}", "2 log lines"),
];

fn read(text: &str) -> Result<String, String> {
    let reading = Request::read(text).map_err(|why| why.to_string())?;
    Ok(spell(&reading.request))
}

#[test]
fn each_form_becomes_the_request_that_it_means() {
    let wrong = READ
        .iter()
        .filter(|(text, meant)| read(text).as_deref() != Ok(meant));
    assert_eq!(
        wrong
            .map(|(text, _)| (*text, read(text)))
            .collect::<Vec<_>>(),
        []
    );
}

#[test]
fn what_cannot_be_read_names_the_cause() {
    let wrong = REFUSED
        .iter()
        .filter(|(text, cause)| !read(text).is_err_and(|why| why.contains(cause)));
    assert_eq!(
        wrong
            .map(|(text, _)| (*text, read(text)))
            .collect::<Vec<_>>(),
        []
    );
}

#[test]
fn a_real_pod_stands_for_one_of_its_workload() {
    let pods = [
        "shop/sleep-0",
        "default/sleep-0",
        "default/sleep-1",
        "default/ratings-v1-0",
    ];
    for (named, sender) in [
        ("sleep-1", Some("default/sleep-1")),
        ("sleep-5d8f7c9b6-x2k4p -n shop", Some("shop/sleep-0")),
        ("deploy/sleep", Some("default/sleep-0")),
        ("ratings", Some("default/ratings-v1-0")),
        ("sleep-admin", None),
        ("sleep -n other", None),
    ] {
        let mut reading = Request::read(&format!("kubectl exec {named} -- curl a")).unwrap();
        reading.choose_sender(&pods);
        assert_eq!(reading.request.from.as_deref(), sender, "{named}");
        assert_eq!(reading.notes.is_empty(), sender.is_some());
    }
}

impl Dice {
    fn text(&mut self, among: &[&str]) -> String {
        (0..self.below(6)).map(|_| self.pick(among)).collect()
    }
}

#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "a", "'", "\"", "\\", "$x", "$(id)", "`id`", "!", "^\"", "%AB%", ";", "|", "&", ">", "<a>", "#", "?", "/",
    "/../", "[1]", "{", "é", "“", "@", ":", "*", "\"response_code\"",
];

fn any_request(dice: &mut Dice) -> Request {
    let origin = dice.pick(&[
        "http://a",
        "https://a.com",
        "https://10.0.0.1:8443",
        "https://[::1]",
    ]);
    let mut request = Request::get(format!("{origin}/{}", dice.text(AWKWARD)));
    request.method = dice
        .pick(&["GET", "HEAD", "POST", "-x", "$a`b`"])
        .to_owned();
    for _ in 0..dice.below(4) {
        let value = format!(
            "{}{}a",
            dice.text(AWKWARD),
            dice.text(&[" ", "\t", "\u{9b}", " curl "])
        );
        let value = [value.trim_start_matches([' ', '\t']), ""][dice.below(5) / 4].to_owned();
        request = request.with_header(dice.pick(&["x", "Host", "cookie", "-o", "$'&"]), value);
    }
    let mut maybe = |among: &[&str]| Some(dice.pick(among).to_owned()).filter(|it| !it.is_empty());
    request.from = maybe(&["", "", "shop/web-0", "-n/-c", "a b;c", "10.1.2.3"]);
    if origin.starts_with("https") {
        (request.sni, request.cert) = (maybe(&["", "b.com"]), maybe(&["", "me.com"]));
    }
    request
}

#[test]
fn a_copied_command_reads_back_as_the_same_request() {
    let mut dice = Dice::new(1);
    for _ in 0..3000 {
        let request = any_request(&mut dice);
        let command = request.to_curl().unwrap();
        assert!(!command.contains(char::is_control), "{command:?}");
        assert_eq!(read(&command), Ok(spell(&request)), "{command}");
    }
}

#[test]
fn damaged_text_is_read_or_refused_in_plain_words() {
    let mut dice = Dice::new(2);
    for _ in 0..20_000 {
        let mut text: Vec<char> = READ[dice.below(READ.len())].0.chars().collect();
        for _ in 0..=dice.below(3) {
            let at = dice.below(text.len() + 1);
            let end = text.len().min(at + dice.below(4));
            let damage = dice.text(AWKWARD) + dice.pick(&["", " ", "\n", "\x1b", " -"]);
            text.splice(at..end, damage.chars());
        }
        let text = String::from_iter(text);
        if let Err(why) = read(&text) {
            assert!(
                why.ends_with('.') && !why.contains(char::is_control),
                "{text:?}: {why:?}"
            );
        }
    }
}

const RULES: &str = "
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: reviews}
spec:
  hosts: [reviews]
  http:
    - name: tea
      match: [{uri: {prefix: /api}}, {headers: {end-user: {exact: jason}}}]
      directResponse: {status: 418}
    - route: [{destination: {host: reviews, port: {number: 9080}}}]
";

fn show(text: &str) -> xdslab::page::Answer {
    let mut scenario = Scenario::of_text("mesh.yaml", RULES);
    scenario.requests.push(Request::read(text).unwrap().request);
    Session::default().answer(Query::Show {
        revision: 1,
        scenario: Box::new(scenario),
        difference: xdslab::page::Difference::Other,
        fresh: true,
        selection: Selection::default(),
    })
}

#[test]
fn a_replayed_log_line_is_compared_with_the_outcome() {
    let inbound = LOG
        .replace("/api", "/b")
        .replace("418 - direct_response", "200 - via_upstream")
        .replace("\"-\" - - 10", "\"-\" inbound|9080|| - 10")
        .replace("- tea", "- default");
    for (line, agrees, words) in [
        (
            LOG.to_owned(),
            true,
            "same status, flags, details, cluster and route",
        ),
        (
            LOG.replace("418 -", "503 UH"),
            false,
            "status `503`, here `418`; flags `UH` (no healthy endpoint), here none",
        ),
        (inbound.clone(), true, "the server's sidecar"),
        (inbound.replace("/b", "/api"), false, "reaches none"),
    ] {
        let (said, agreed) = show(&line).run.against_log.clone().unwrap();
        assert!(said.contains(words) && agreed == agrees, "{line}: {said}");
    }
}

#[test]
fn the_rules_hosts_paths_and_headers_are_suggested() {
    let input = show("reviews:9080/").views.unwrap().input;
    assert_eq!(
        input.mentions.urls,
        ["http://reviews:9080/", "http://reviews:9080/api"]
    );
    assert_eq!(
        input.mentions.headers,
        [("end-user".to_owned(), "jason".to_owned())]
    );
}
