//! What a first visit downloads.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};

use crate::site::DIST;
use crate::{files, release, split};

/// Fetched only for a lesson or notes, once the page is used, and by widgets.
const ON_DEMAND: [&str; 4] = ["markdown.js", "help.js", split::REST, split::WHOLE];

/// Prints a table of the page's own files, and returns their total gzipped size in bytes.
pub(crate) fn report_first_load() -> Result<usize> {
    println!("{:<24} {:>10} {:>10}", "First load", "raw kB", "gzip kB");
    let (mut all_raw, mut all_gzipped) = (0, 0);
    let mut later = Vec::new();
    for path in files::list(release::folder()?)?
        .into_iter()
        .chain([Path::new(DIST).join("index.html")])
    {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        if ![".html", ".css", ".svg", ".js", ".wasm"]
            .iter()
            .any(|it| name.ends_with(it))
        {
            continue;
        }
        let content = fs::read(path)?;
        let gzipped = gzipped_size(&content)?;
        if ON_DEMAND.contains(&name.as_str()) {
            later.push((name, content.len(), gzipped));
        } else {
            print_row(&name, content.len(), gzipped);
            (all_raw, all_gzipped) = (all_raw + content.len(), all_gzipped + gzipped);
        }
    }
    print_row("total", all_raw, all_gzipped);
    println!("On demand");
    for (name, raw, gzipped) in later {
        print_row(&name, raw, gzipped);
    }
    Ok(all_gzipped)
}

/// The gzipped size in bytes of the one script that every page with a widget loads.
pub(crate) fn loader() -> Result<usize> {
    gzipped_size(&fs::read(format!("{DIST}/xdslab.js"))?)
}

fn gzipped_size(content: &[u8]) -> Result<usize> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(content)?;
    Ok(encoder.finish()?.len())
}

fn print_row(name: &str, raw: usize, gzipped: usize) {
    let [raw, gzipped] = [raw, gzipped].map(|bytes| bytes as f64 / 1000.0);
    println!("{name:<24} {raw:>10.1} {gzipped:>10.1}");
}
