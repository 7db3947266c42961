//! Lists the examples for the page's menu.

use std::fs;

use anyhow::{Context, Result};
use serde_json::json;

use crate::files;

const FOLDER: &str = "static/examples";

/// As JSON: each one's `name` and `title`.
pub(crate) fn index() -> Result<String> {
    let mut entries = Vec::new();
    for name in files::stems(FOLDER, ".yaml")? {
        let path = format!("{FOLDER}/{name}.yaml");
        let text = fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
        let title = text.lines().find_map(|line| line.strip_prefix("title: "));
        let title = title.with_context(|| format!("{path} has no title"))?;
        entries.push(json!({"name": name, "title": title}));
    }
    Ok(json!(entries).to_string())
}
