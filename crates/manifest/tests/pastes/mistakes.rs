use crate::{Paste, ROUTES, RULE, clean, margin};

/// The clean file with `good` made `bad`; the line and words of the first message.
type Case = (&'static str, &'static str, u32, &'static str);

const FIXABLE: &[Case] = &[
    ("  host: shop\n  sub", "\thost: shop\n  sub", 6, "tab"),
    ("\"yes\"", "“yes”", 23, "typographic"),
    ("\"yes\"", "”yes”", 23, "typographic"),
    ("\"yes\"", "\"yes”", 23, "typographic"),
    ("\"yes\"", "yes", 23, "put it in quotes"),
    ("---\n", "", 11, "`---`"),
    (
        "      weight: 100\n",
        "      weight: 100\n      weight: 100\n",
        29,
        "twice",
    ),
    ("subset: old", "subset:old", 27, "space"),
    ("version: v1", "version:v1", 10, "space"),
    ("kind: Virt", "kind:Virt", 13, "space"),
    ("exact: \"yes\"", "exact:\"yes\"", 23, "space"),
    ("kind: Dest", "Kind: Dest", 2, "did you mean `kind`"),
    (
        "apiVersion: n",
        "api_version: n",
        1,
        "did you mean `apiVersion`",
    ),
    ("io/v1\n", "io/v2\n", 1, "a cluster has no"),
    (
        "      weight: 100",
        "        weight: 100",
        28,
        "one level up",
    ),
    ("weight: 100", "weight: '100'", 28, "remove the quotes"),
];

const UNFIXABLE: &[Case] = &[
    (
        "  - shop",
        "  - <service>",
        18,
        "`<service>` is a placeholder",
    ),
    (
        "        host: shop",
        "        host: shop.<your namespace>",
        26,
        "placeholder",
    ),
    (
        "        host: shop",
        "        host: ${HOST}",
        26,
        "`${HOST}` is a shell variable",
    ),
    ("hosts:\n  - shop", "hosts: [${HOST}]", 17, "shell variable"),
    (
        "weight: 100",
        "weight: $WEIGHT",
        28,
        "`$WEIGHT` is a shell variable",
    ),
    (
        "subset: old",
        "subset: old-{{ .Values.tag }}",
        27,
        "helm template",
    ),
    ("\"yes\"", "\"{{ .Values.new }}\"", 23, "helm template"),
    (
        "  http:",
        "{{- if .Values.on }}\n  http:",
        19,
        "helm template",
    ),
    ("subset: old", "subset: ...", 27, "left out"),
    ("  - shop", "  - ...", 18, "left out"),
    (
        "subset: old\n",
        "subset: old\n          ...\n",
        27,
        "left out",
    ),
    (
        "weight: 100\n",
        "weight: 100\n      weight: 50\n",
        29,
        "twice",
    ),
    (
        "    route:",
        "    appendHeaders: {a: b}\n    route:",
        24,
        "retired it, so use `headers.request.add`",
    ),
    (
        "networking.istio.io/v1\nkind: DestinationRule",
        "rbac.istio.io/v1alpha1\nkind: ServiceRole",
        2,
        "AuthorizationPolicy",
    ),
    (
        "subset: old\n",
        "port:\n          number: 80\n          weight: 1\n",
        29,
        "two levels up",
    ),
    ("---\n", "a: 1\r---\r", 1, "carriage return"),
];

fn first_message(text: &str, line: u32, words: &str) -> Result<Paste, String> {
    let paste = Paste::new(text);
    match paste.contents.diagnostics.first() {
        Some(found) if paste.line(found) == line && found.message.contains(words) => Ok(paste),
        _ => Err(format!("wanted {line} {words}, got {:?}", paste.messages())),
    }
}

#[test]
fn a_fix_gives_back_the_clean_file_however_it_is_wrapped() {
    let wrappers: [fn(&str) -> String; 4] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| margin(text, "> "),
        |text| format!("```{}```\n", text.trim_end()),
    ];
    let mut wrong = Vec::new();
    for (good, bad, line, words) in FIXABLE {
        for wrap in wrappers {
            let text = wrap(&clean().replacen(good, bad, 1));
            let fixed = first_message(&text, *line, words)
                .map(|paste| paste.fixed(&paste.contents.diagnostics[0]));
            if fixed != Ok(Some(wrap(&clean()))) {
                wrong.push((bad, fixed));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn what_has_no_safe_fix_is_only_named() {
    let mut wrong = Vec::new();
    for (good, bad, line, words) in UNFIXABLE {
        let text = clean().replacen(good, bad, 1);
        let found = first_message(&text, *line, words);
        let has_fix = found.map(|paste| paste.contents.diagnostics[0].fix.is_some());
        if has_fix != Ok(false) {
            wrong.push((bad, has_fix));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn fixes_follow_one_another() {
    let text = ROUTES
        .replace("  - shop", "  - *.shop.example\n  ...")
        .replace("subset: old", "subset:old")
        .replace("    route:", "    cors_policy: {}\n    route:");
    let mut paste = Paste::new(&text);
    for _ in 0..4 {
        paste = Paste::new(&paste.fixed(&paste.contents.diagnostics[0]).unwrap());
    }
    assert_eq!(paste.messages(), [""; 0]);
    assert!(paste.text.contains("  - \"*.shop.example\"\n  # ...\n"));
}

#[test]
fn describe_output_is_named_wherever_it_stands() {
    let output = "Name:         shop\nNamespace:    default\nLabels:       a=b\n              c=d\nAnnotations:  a: b\nKind:         VirtualService\n";
    for (text, line) in [
        (output.to_owned(), 1),
        (format!("$ kubectl describe vs\n{output}\n\n{output}"), 2),
        (format!("Look:\n```\n{output}```\n```\n{RULE}```\n"), 3),
    ] {
        first_message(&text, line, "kubectl get -o yaml").unwrap_or_else(|why| panic!("{why}"));
    }
}

#[test]
fn a_comment_above_json_is_named() {
    let object = "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"Namespace\"\n}";
    let tight = object.replace([' ', '\n'], "");
    for comment in ["// a mesh", "/*\n * a mesh\n */"] {
        for json in [object, &tight, &format!("[\n{object}\n]")] {
            let text = format!("{comment}\n{json}\n");
            first_message(&text, 1, "this kind of comment").unwrap_or_else(|why| panic!("{why}"));
        }
    }
}

#[test]
fn slips_that_would_be_ignored_get_a_warning() {
    let service =
        "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec:\n  ports:\n  - port: 80\n";
    for (text, line, words) in [
        (
            format!("{service}    target_port: 81\n"),
            7,
            "did you mean `targetPort`",
        ),
        (
            format!("{service}    selector: {{app: a}}\n"),
            7,
            "one level up",
        ),
        (
            ROUTES.replace(
                "    route:",
                "        uri:\n          prefix: /a\n    route:",
            ),
            13,
            "one level up",
        ),
    ] {
        let paste = first_message(&text, line, words).unwrap_or_else(|why| panic!("{why}"));
        let fixed = paste.fixed(&paste.contents.diagnostics[0]).unwrap();
        assert_eq!(Paste::new(&fixed).messages(), [""; 0]);
    }
}

#[test]
fn real_values_are_not_taken_for_placeholders() {
    for value in [
        "'^/(?P<id>a+)$'",
        "/odata/$metadata",
        "<b>hi</b>",
        "'a...'",
        "5$",
    ] {
        let paste = Paste::new(&ROUTES.replace("\"yes\"", value));
        assert_eq!(paste.messages(), [""; 0], "for {value}");
    }
}
