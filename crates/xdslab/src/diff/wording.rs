//! Envoy's fields and values in the learner's words.

use serde_json::Value as Json;

use crate::explain::words::{counted, percentage};

/// By a part of a field's name. The first that fits is taken.
const TOPICS: [(&str, &str); 27] = [
    ("replaced", "part of the path that is rewritten"),
    ("idle_timeout", "idle timeout"),
    ("connect_timeout", "connection timeout"),
    ("timeout", "timeout"),
    ("max_stream_duration", "timeout"),
    ("retry", "retries"),
    ("host_rewrite", "host rewrite"),
    ("rewrite", "path rewrite"),
    ("request_headers_to_add", "request headers set"),
    ("request_headers_to_remove", "request headers removed"),
    ("response_headers_to_add", "response headers set"),
    ("response_headers_to_remove", "response headers removed"),
    ("mirror", "mirror"),
    ("filters.http.fault", "fault"),
    ("cors", "CORS"),
    ("rbac", "access policy"),
    ("ext_authz", "access policy"),
    ("jwt_authn", "token checks"),
    ("transport_socket", "TLS"),
    ("require_tls", "redirect to HTTPS"),
    ("hash_policy", "session affinity"),
    ("lb_", "load balancing"),
    ("load_balancing", "load balancing"),
    ("outlier", "outlier detection"),
    ("circuit_breakers", "connection limits"),
    ("protocol_options", "HTTP settings"),
    ("filter_chain_match", "choice of filter chain"),
];

pub(super) fn known_topic(text: &str) -> Option<&'static str> {
    let (_, topic) = TOPICS.iter().find(|(part, _)| text.contains(part))?;
    Some(topic)
}

pub(super) fn topic(field: &str) -> String {
    known_topic(field).map_or_else(|| field.replace('_', " "), str::to_owned)
}

/// As in `2 s → 3 s`. Where the usual words hide the difference, the values that differ stand in.
pub(super) fn change(
    field: &str,
    values: [Option<&Json>; 2],
    words: [Option<String>; 2],
) -> String {
    let usual = |at: usize| {
        let plain = || values[at].map_or("none".to_owned(), |it| value(field, it));
        words[at].clone().unwrap_or_else(plain)
    };
    let (old, new) = (usual(0), usual(1));
    if let Some(shift) = shift(values, [&old, &new]).filter(|_| field == "destination") {
        return shift;
    }
    match values {
        _ if old != new => format!("{old} → {new}"),
        _ if field == "endpoints" => {
            "their addresses, weights, localities or TLS change".to_owned()
        }
        [Some(old), Some(new)] => format!("{} → {}", unshared(old, new), unshared(new, old)),
        _ => format!(
            "{} → {}",
            values[0].map_or("unset".to_owned(), flow),
            values[1].map_or("unset".to_owned(), flow)
        ),
    }
}

/// As in `reviews · v1 from 90% to 75%, reviews · v2 from 10% to 25%`, where a split changes and
/// some cluster is in it before and after.
fn shift(values: [Option<&Json>; 2], words: [&str; 2]) -> Option<String> {
    let (old, new) = (split(values[0]?, words[0])?, split(values[1]?, words[1])?);
    let share_in = |split: &[Share], cluster: &str| {
        let found = split.iter().find(|it| it.cluster == cluster);
        found.map(|it| it.percentage.clone())
    };
    new.iter().find_map(|it| share_in(&old, it.cluster))?;
    let dropped = old.iter().filter(|it| share_in(&new, it.cluster).is_none());
    let mut moves = Vec::new();
    for Share { cluster, title, .. } in dropped.chain(&new) {
        let [from, to] = [&old, &new].map(|it| share_in(it, cluster).unwrap_or(percentage(0.0)));
        moves.extend((from != to).then(|| format!("{title} from {from} to {to}")));
    }
    (!moves.is_empty()).then(|| moves.join(", "))
}

struct Share<'a> {
    cluster: &'a str,
    percentage: String,
    title: &'a str,
}

/// A destination's value lists `SHARE CLUSTER`, and its words give the same in the same order.
fn split<'a>(value: &'a Json, words: &'a str) -> Option<Vec<Share<'a>>> {
    let items = value
        .as_array()
        .filter(|it| it.len() == words.split(", ").count())?;
    let share = |(item, words): (&'a Json, &'a str)| {
        let (share, cluster) = item.as_str()?.split_once(' ')?;
        let percentage = percentage(share.parse().ok()?);
        let title = words
            .strip_prefix(&percentage)
            .unwrap_or(words)
            .trim_start();
        Some(Share {
            cluster,
            percentage,
            title,
        })
    };
    items.iter().zip(words.split(", ")).map(share).collect()
}

fn value(field: &str, value: &Json) -> String {
    let each = |words: &dyn Fn(&Json) -> String| {
        let items = value.as_array().into_iter().flatten();
        items.map(words).collect::<Vec<_>>().join(", ")
    };
    match field {
        "timeout" => match value
            .as_str()
            .and_then(|it| it.strip_suffix('s')?.parse::<f64>().ok())
        {
            Some(seconds) if seconds > 0.0 => format!("{seconds} s"),
            _ => "none".to_owned(),
        },
        "retry_policy" => {
            let count = counted(value["num_retries"].as_u64().unwrap_or(1), "retry");
            format!("{count} on {}", flow(&value["retry_on"]))
        }
        "regex_rewrite" => format!(
            "{} to {}",
            flow(&value["pattern"]["regex"]),
            flow(&value["substitution"])
        ),
        "request_mirror_policies" => each(&|it| flow(&it["cluster"])),
        _ if field.ends_with("headers_to_add") => each(&|it| {
            format!(
                "{}={}",
                flow(&it["header"]["key"]),
                flow(&it["header"]["value"])
            )
        }),
        _ => flow(value),
    }
}

pub(super) fn answer(action: &Json, is_redirect: bool) -> String {
    match is_redirect {
        true => format!("a redirect ({})", flow(action)),
        false => format!("a {} from the proxy itself", flow(&action["status"])),
    }
}

/// The fields of `own` that `other` does not share.
fn unshared(own: &Json, other: &Json) -> String {
    let fields: Vec<_> = match (own, other) {
        (Json::Object(fields), Json::Object(_)) => {
            let differing = fields
                .iter()
                .filter(|(name, value)| other[*name] != **value);
            differing
                .map(|(name, value)| {
                    format!(
                        "{} {}",
                        name.replace('_', " "),
                        unshared(value, &other[name])
                    )
                })
                .collect()
        }
        (Json::Array(items), Json::Array(others)) if items.len() == others.len() => {
            let differing = items.iter().zip(others).filter(|(own, other)| own != other);
            differing.map(|(own, other)| unshared(own, other)).collect()
        }
        _ => return flow(own),
    };
    if fields.is_empty() {
        "unset".to_owned()
    } else {
        fields.join(", ")
    }
}

/// On one line, without JSON's punctuation.
fn flow(value: &Json) -> String {
    const LONGEST: usize = 160;
    let parts: Vec<_> = match value {
        Json::Null => return "none".to_owned(),
        Json::String(text) => vec![text.clone()],
        Json::Array(items) => items.iter().map(flow).collect(),
        Json::Object(fields) => {
            let fields = fields.iter().filter(|(name, _)| *name != "@type");
            fields
                .map(|(name, value)| format!("{} {}", name.replace('_', " "), flow(value)))
                .collect()
        }
        other => return other.to_string(),
    };
    let text = parts.join(", ");
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
