//! The differences between recorded JSON and ours, each with its path.

use std::collections::BTreeSet;

use serde_json::Value;

/// Lists whose order means nothing to Envoy.
const UNORDERED: [&str; 5] = [
    "domains",
    "endpoints",
    "filter_chains",
    "lb_endpoints",
    "virtual_hosts",
];

pub fn differences(path: &str, want: &Value, got: &Value) -> Vec<String> {
    match (want, got) {
        (Value::Object(_), Value::Object(_)) => {
            let field = |name: &String| {
                let path = format!("{path}.{name}");
                match (want.get(name), got.get(name)) {
                    (Some(Value::Array(want)), Some(Value::Array(got)))
                        if UNORDERED.contains(&name.as_str()) =>
                    {
                        differences(&path, &sorted(want), &sorted(got))
                    }
                    (Some(want), Some(got)) => differences(&path, want, got),
                    (Some(want), None) => vec![format!(
                        "{path}: want {want:.200}, got nothing",
                        want = want.to_string()
                    )],
                    (None, _) => vec![format!(
                        "{path}: want nothing, got {:.200}",
                        got[name].to_string()
                    )],
                }
            };
            keys(want, got).into_iter().flat_map(field).collect()
        }
        (Value::Array(want), Value::Array(got)) if want.len() == got.len() => {
            let pairs = want.iter().zip(got).enumerate();
            let item = |(index, (want, got))| differences(&format!("{path}[{index}]"), want, got);
            pairs.flat_map(item).collect()
        }
        (Value::Number(want), Value::Number(got)) if want.as_f64() == got.as_f64() => Vec::new(),
        _ if want == got => Vec::new(),
        _ => vec![format!(
            "{path}: want {:.200}, got {:.200}",
            want.to_string(),
            got.to_string()
        )],
    }
}

/// The keys of either object.
pub fn keys<'a>(want: &'a Value, got: &'a Value) -> BTreeSet<&'a String> {
    let objects = [want, got].into_iter().filter_map(Value::as_object);
    objects.flat_map(|object| object.keys()).collect()
}

fn sorted(items: &[Value]) -> Value {
    let identity = |item: &Value| {
        let fields = [
            "name",
            "filter_chain_match",
            "locality",
            "priority",
            "endpoint",
        ];
        let mut identity = match item.is_object() {
            true => fields.iter().map(|field| item[field].clone()).collect(),
            false => item.clone(),
        };
        identity.sort_all_objects();
        identity.to_string()
    };
    let mut items = items.to_vec();
    items.sort_by_cached_key(identity);
    items.into()
}
