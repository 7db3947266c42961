//! Reads the notation that `messages/README.md` describes.

use super::{
    Constraints, EnumId, EnumType, Field, MessageId, MessageType, Schema, Shape, Status, Type,
};

/// Takes two passes, as a field may name a type that is declared further down.
pub(super) fn schema(tables: &[&'static str]) -> Schema {
    let mut schema = Schema::default();
    let mut fields = Vec::new();
    let mut package = "";
    for line in tables.iter().flat_map(|table| table.lines()) {
        match line.split_once(' ') {
            Some(("package", name)) => package = name,
            Some(("message", rest)) => schema.declare_message(package, rest),
            Some(("enum", rest)) => schema.declare_enum(package, rest),
            Some(("", rest)) => fields.push((schema.messages.len() - 1, package, rest)),
            _ => {}
        }
    }
    for (message, package, line) in fields {
        let field = schema.field(package, line);
        let message = &mut schema.messages[message];
        if field.constraints.required {
            message.required.push(message.fields.len());
        }
        message.fields.push(field);
    }
    schema
}

impl Schema {
    fn declare_message(&mut self, package: &str, line: &'static str) {
        let name = line.split(' ').next().unwrap_or(line);
        let id = Type::Message(MessageId(self.messages.len()));
        self.by_name.insert([package, name].join("."), id);
        self.messages.push(MessageType {
            name,
            status: status(line),
            fields: Vec::new(),
            required: Vec::new(),
        });
    }

    fn declare_enum(&mut self, package: &str, line: &'static str) {
        let mut words = line.split(' ');
        let name = words.next().unwrap_or(line);
        let id = Type::Enum(EnumId(self.enums.len()));
        self.by_name.insert([package, name].join("."), id);
        let numbered = words
            .zip(0..)
            .map(|(word, rank)| match word.split_once('=') {
                Some((name, number)) => (name, number.parse().expect("an enum value's number")),
                None => (word, rank),
            });
        let values = numbered.collect();
        self.enums.push(EnumType { values });
    }

    fn field(&self, package: &str, line: &'static str) -> Field {
        let mut words = line.split_ascii_whitespace();
        let name = words.next().expect("a field's name");
        let spelling = words.next().expect("a field's type");
        let shape = match spelling.as_bytes() {
            [b'[', ..] => Shape::List,
            [b'{', ..] => Shape::Map,
            [.., b'?'] => Shape::Wrapped,
            _ => Shape::Single,
        };
        Field {
            name,
            of: self.resolve(package, spelling.trim_matches(['[', ']', '{', '}', '?'])),
            shape,
            constraints: constraints(words.clone()),
            oneof: words.find_map(|word| word.strip_prefix("oneof=")),
            status: status(line),
        }
    }

    fn resolve(&self, package: &str, name: &str) -> Type {
        match name {
            "string" => Type::String,
            "bool" => Type::Bool,
            "int32" => Type::Int32,
            "uint32" => Type::Uint32,
            "int64" => Type::Int64,
            "uint64" => Type::Uint64,
            "double" => Type::Double,
            "duration" => Type::Duration,
            "any" => Type::Any,
            "struct" => Type::Struct,
            "json" => Type::Json,
            _ => {
                let local = || self.by_name.get(&[package, name].join("."));
                let declared = self.by_name.get(name).or_else(local);
                *declared.unwrap_or_else(|| panic!("the table of messages lacks {name}"))
            }
        }
    }
}

fn constraints<'a>(words: impl Iterator<Item = &'a str>) -> Constraints {
    let mut constraints = Constraints::default();
    for word in words {
        match word.split_once('=').unwrap_or((word, "")) {
            ("required", _) => constraints.required = true,
            ("one-line", _) => constraints.one_line = true,
            ("min", number) => constraints.min = number.parse().ok(),
            ("max", number) => constraints.max = number.parse().ok(),
            _ => {}
        }
    }
    constraints
}

fn status(line: &str) -> Status {
    match line.rsplit(' ').next() {
        Some("inert") => Status::Inert,
        Some("unmodelled") => Status::Unmodelled,
        _ => Status::Modelled,
    }
}
