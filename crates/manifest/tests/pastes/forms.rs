use crate::{Paste, ROUTES, RULE, clean, margin};

#[test]
fn ordinary_pastes_read_as_the_clean_file() {
    let all = clean();
    let (bare, quoted) = (all.trim_end(), margin(&all, "> "));
    let pastes = [
        format!("Here is my config:\n\n{all}\nIt gives a 503. Any idea?\n"),
        format!("my rule\n{RULE}and the routes:\n{ROUTES}Thanks!\n"),
        format!("설정입니다:\n{}\n감사합니다\n", margin(&all, "    ")),
        format!("**Rule**\n\n{RULE}\nVirtualService:\n\n{ROUTES}"),
        format!("On Monday, Kim wrote:\n{quoted}\nThat looks right.\n"),
        format!("See:\n{}", margin(&format!("```yaml\n{all}```"), "> > ")),
        margin(&all, ">"),
        margin(&all, "  > "),
        margin(&all, "    ").trim_start().to_owned(),
        format!("My config: ```{bare}```\n"),
        format!("```yaml {all}```\n"),
        format!("`{bare}`\n"),
        format!("```text\n{all}```\n```text\n{{\"status\": 503}}\n```\n"),
        format!("<details>\n<summary>YAML</summary>\n\n{all}</details>\n"),
        format!("kim@box:~/mesh$ kubectl get dr,vs -o yaml\n{all}kim@box:~/mesh$ \n"),
        format!("[root@box ~]# cat a.yaml\n{RULE}[root@box ~]# cat b.yaml\n{ROUTES}"),
        format!("PS C:\\mesh> kubectl get dr,vs -o yaml\n{all}PS C:\\mesh>\n"),
        format!("➜  mesh git:(main) k get dr -o yaml\n{RULE}❯ k get vs -o yaml\n{ROUTES}"),
        format!("kubectl get dr -o yaml\n{RULE}\nkubectl get vs \\\n  -o yaml\n{ROUTES}"),
        format!("$ kubectl get pods\nNAME  READY\nshop  2/2\n$ cat mesh.yaml\n{all}"),
        format!("{all}virtualservice.networking.istio.io/shop created\n"),
        format!(
            "NAME: shop\nSTATUS: pending-install\nMANIFEST:\n---\n{all}\nNOTES:\n1. Open the shop.\n"
        ),
        all.replace(": ", ":\u{A0}"),
        all.replace("  ", "\u{2002}\u{2002}"),
        all.replace("old\n", "old\u{A0}\n\u{200B}\n"),
        all.replace('\n', "\r\r\n"),
        source::decode(all.replace('\n', "\r").as_bytes()).unwrap(),
    ];
    let pastes = pastes.iter().map(|text| Paste::new(text));
    let wrong = pastes.filter(|paste| !paste.reads_as_clean());
    let wrong: Vec<_> = wrong.map(|it| (it.messages(), it.text)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_namespace_of_the_command_counts() {
    for text in [
        format!("[root@box ~]# kubectl -n eu apply -f - <<EOF\n{RULE}EOF\n"),
        format!("# kubectl apply -n eu -f - <<EOF\n{RULE}EOF\n"),
        format!(
            "% cat <<EOF | kubectl apply -n eu -f -\n{}",
            margin(&format!("{RULE}EOF"), "pipe heredoc> ")
        ),
        format!("@\"\n{RULE}\"@ | kubectl apply -n eu -f -\n"),
        format!("echo '\n{RULE}' | kubectl apply --namespace eu -f -\n"),
    ] {
        let paste = Paste::new(&text);
        assert_eq!(paste.messages(), [""; 0], "for {text}");
        assert_eq!(paste.contents.resources[0].meta.namespace, "eu");
    }
}

#[test]
fn a_namespace_that_is_left_to_a_variable_is_not_guessed_silently() {
    let paste = Paste::new(&format!("kubectl apply -n \"$NS\" -f - <<EOF\n{RULE}EOF\n"));
    assert!(
        matches!(&paste.messages()[..], [only] if only.starts_with("5 ") && only.contains("`$NS`"))
    );
    assert_eq!(paste.contents.resources[0].meta.namespace, "default");
}

#[test]
fn a_damaged_line_is_not_taken_for_prose() {
    for damage in ["and so on\n  http:", "Http:", "two words\n  http:"] {
        let paste = Paste::new(&ROUTES.replace("  http:", damage));
        assert!(paste.contents.resources.is_empty(), "for {damage}");
        assert_eq!(paste.sources.set_aside(), []);
    }
}

#[test]
fn fragments_are_completed_and_can_be_written_out() {
    let from = |start| {
        let at = ROUTES.find(start).unwrap();
        &ROUTES[at..]
    };
    let rule = from("  - match").replacen('-', " ", 1);
    let fragments = [
        "metadata:",
        "spec:",
        "  hosts:",
        "  http:",
        "  - match",
        "    route:",
        "    - destination",
    ];
    for text in fragments.map(from).into_iter().chain([rule.as_str()]) {
        let paste = Paste::new(&format!("What is wrong here?\n\n```\n{text}```\n"));
        let [notice] = paste.contents.diagnostics.as_slice() else {
            panic!("{:?} for {text}", paste.messages())
        };
        assert!(
            notice
                .message
                .contains("assumed: the VirtualService `shop`")
        );
        assert_eq!(paste.contents.resources.len(), 1);
        let whole = Paste::new(&paste.fixed(notice).unwrap());
        assert_eq!(whole.messages(), [""; 0], "for {}", whole.text);
        assert_eq!(whole.contents.resources.len(), 1);
    }
    let paste = Paste::new("host: shop.eu.svc.cluster.local\nsubsets: [{name: a}]\n");
    assert!(paste.messages()[0].ends_with("the DestinationRule `shop`"));
    let values = Paste::new("image: shop\nreplicas: 2\nhttp: {port: 80}\n");
    assert!(values.messages()[0].contains("needs `kind`"));
}
