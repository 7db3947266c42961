//! Keeps `static/schema.json`, from which the editor completes and explains, true to the schema.
//! `web/js/help/schema.ts` describes the format.

use serde_json::{Value, json};

use super::{Field, Message, Status, Type};
use crate::kinds::{KINDS, UNMODELLED_KINDS};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../static/schema.json");
const REWRITE: &str = "REWRITE=1 cargo test -p xdslab-manifest --lib";

/// Each message once, named after the first place where it can be written.
#[derive(Default)]
struct Messages(Vec<(&'static Message, String, Vec<Value>)>);

impl Messages {
    fn describe(&mut self, value: Type, place: &str) -> Value {
        match value {
            Type::Bool => json!("boolean"),
            Type::Integer { .. } => json!("whole number"),
            Type::Number => json!("number"),
            Type::Text => json!("text"),
            Type::Bytes => json!("base64"),
            Type::Duration => json!("duration"),
            Type::Port => json!("port number or name"),
            Type::Any => json!("anything"),
            Type::Enum(names) => json!({"enum": names}),
            Type::List(item) => json!({"list": self.describe(*item, place)}),
            Type::Map(item) => json!({"map": self.describe(*item, place)}),
            Type::Message(message) => json!({"message": self.name(message, place)}),
        }
    }

    fn name(&mut self, message: &'static Message, place: &str) -> String {
        if let Some((_, name, _)) = self.0.iter().find(|it| std::ptr::eq(it.0, message)) {
            return name.clone();
        }
        let index = self.0.len();
        self.0.push((message, place.to_owned(), Vec::new()));
        self.0[index].2 = (message.fields.iter())
            .map(|field| self.field(field, place))
            .collect();
        place.to_owned()
    }

    fn field(&mut self, field: &Field, parent: &str) -> Value {
        let place = format!("{parent}.{}", field.name);
        assert!(field.help.ends_with('.'), "{place} needs a sentence");
        let value = self.describe(field.value, &place);
        let mut described = json!({"name": field.name, "help": field.help, "type": value});
        if field.required {
            described["required"] = json!(true);
        }
        if let Some(group) = field.group {
            described["group"] = json!(group);
        }
        match field.status {
            Status::Modelled => {}
            Status::Inert => described["status"] = json!("inert"),
            Status::Unmodelled => described["status"] = json!("unmodelled"),
        }
        described
    }
}

fn kinds(messages: &mut Messages) -> Vec<Value> {
    let mut kinds = Vec::new();
    for kind in KINDS {
        let versions: Vec<_> = (kind.versions.iter())
            .map(|version| format!("{}/{version}", kind.group))
            .map(|written| written.trim_start_matches('/').to_owned())
            .collect();
        let place = format!("{}/{}", kind.group, kind.name);
        kinds.push(json!({
            "name": kind.name,
            "group": kind.group,
            "versions": versions,
            "spec": messages.describe(kind.spec, place.trim_start_matches('/')),
            "flat": kind.flat,
            "modelled": true,
        }));
    }
    for (group, names) in UNMODELLED_KINDS {
        kinds.extend(names.iter().map(|name| {
            json!({"name": name, "group": group, "versions": [], "spec": "anything", "modelled": false})
        }));
    }
    kinds
}

/// One to a line, so that a changed field is a changed line.
fn list(values: &[Value]) -> String {
    let lines: Vec<_> = values.iter().map(Value::to_string).collect();
    format!("[\n{}\n]", lines.join(",\n"))
}

fn schema() -> String {
    let mut messages = Messages::default();
    let metadata = messages.describe(crate::read::METADATA, "metadata");
    let kinds = list(&kinds(&mut messages));
    let messages: Vec<_> = (messages.0.iter())
        .map(|(_, name, fields)| format!("{}: {}", json!(name), list(fields)))
        .collect();
    let messages = messages.join(",\n");
    format!(
        "{{\"metadata\": {metadata},\n\"kinds\": {kinds},\n\"messages\": {{\n{messages}\n}}}}\n"
    )
}

#[test]
#[allow(clippy::disallowed_methods, reason = "a test may touch files")]
fn the_editor_knows_every_field() {
    if std::env::var_os("REWRITE").is_some() {
        return std::fs::write(FILE, schema()).unwrap();
    }
    assert!(
        std::fs::read_to_string(FILE).unwrap() == schema(),
        "static/schema.json is out of date: run `{REWRITE}`"
    );
}
