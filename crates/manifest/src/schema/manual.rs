//! Keeps the table in `docs/modelled.md` true to the schema.

use super::decode::Decode;
use super::{Message, Status, Type};
use crate::PodStatus;
use crate::kinds::{KINDS, UNMODELLED_KINDS};
use crate::mesh_config::MESH_CONFIG;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/modelled.md");
const HEAD: &str = "| Kind and place | Modelled | Inert | Unmodelled |\n|---|---|---|---|\n";
const REWRITE: &str = "REWRITE=1 cargo test -p xdslab-manifest --lib";

/// One message, with every place where it can be written.
struct Row {
    message: &'static Message,
    places: Vec<String>,
}

/// Goes only into modelled fields: the others pass their status on to all that they hold.
fn collect(kind: &str, path: &str, value: Type, rows: &mut Vec<Row>) {
    let message = match value {
        Type::List(inner) | Type::Map(inner) => return collect(kind, path, *inner, rows),
        Type::Message(message) => message,
        _ => return,
    };
    let place = match path {
        "" => kind.to_owned(),
        path => format!("{kind} `{path}`"),
    };
    if let Some(row) = rows
        .iter_mut()
        .find(|row| std::ptr::eq(row.message, message))
    {
        return row.places.push(place);
    }
    rows.push(Row {
        message,
        places: vec![place],
    });
    for field in message
        .fields
        .iter()
        .filter(|it| it.status == Status::Modelled)
    {
        let path = format!("{path}.{}", field.name);
        let path = path
            .strip_prefix("spec.")
            .or(path.strip_prefix('.'))
            .unwrap_or(&path);
        collect(kind, path, field.value, rows);
    }
}

fn line(row: &Row) -> String {
    let cells = [Status::Modelled, Status::Inert, Status::Unmodelled].map(|status| {
        let fields = row.message.fields.iter().filter(|it| it.status == status);
        let mut names: Vec<_> = fields.map(|it| format!("`{}`", it.name)).collect();
        if row.message.open && status == Status::Inert {
            names.push("others".to_owned());
        }
        names.join(" ")
    });
    format!("| {} | {} |\n", row.places.join("<br>"), cells.join(" | "))
}

fn table() -> String {
    let (mut rows, mut whole_kinds) = (Vec::new(), String::new());
    for kind in KINDS {
        let name = match (kind.name, kind.group) {
            ("Gateway", crate::gateway_api::GROUP) => crate::Kind::KUBERNETES_GATEWAY,
            (name, _) => name,
        };
        let root = if kind.flat { "" } else { "spec" };
        match kind.spec {
            Type::Message(_) => collect(name, root, kind.spec, &mut rows),
            _ => whole_kinds += &format!("| {name} | `metadata` | others | |\n"),
        }
        if name == "Pod" {
            collect(name, "status", PodStatus::TYPE, &mut rows);
        }
    }
    collect("ConfigMap `istio`,", "mesh", MESH_CONFIG, &mut rows);
    for (group, kinds) in UNMODELLED_KINDS {
        let group = if group.is_empty() { "core" } else { group };
        whole_kinds += &format!("| {} (`{group}`) | | | all |\n", kinds.join(", "));
    }
    let rows: String = rows.iter().map(line).collect();
    format!("{HEAD}{rows}{whole_kinds}| Any other kind | | all | |\n")
}

#[test]
#[allow(clippy::disallowed_methods, reason = "a test may touch files")]
fn the_manual_lists_every_field() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (introduction, written) = page.split_at(page.find(HEAD).unwrap_or(page.len()));
    if std::env::var_os("REWRITE").is_some() {
        return std::fs::write(PAGE, format!("{introduction}{}", table())).unwrap();
    }
    assert!(
        written == table(),
        "docs/modelled.md is out of date: run `{REWRITE}`"
    );
}
