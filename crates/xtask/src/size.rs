//! What a first visit downloads.

use std::fs;
use std::io::Write;

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};

use crate::files;
use crate::site::DIST;

/// Fetched only for a lesson or notes, once the editor is used, and by other programs.
const ON_DEMAND: [&str; 3] = ["markdown", "help", "api"];

/// Prints a table of the page's own files, and returns their total gzipped size in bytes.
pub(crate) fn report_first_load() -> Result<usize> {
    println!("{:<24} {:>10} {:>10}", "First load", "raw kB", "gzip kB");
    let (mut all_raw, mut all_gzipped) = (0, 0);
    for suffix in [".html", ".css", ".js", ".wasm"] {
        for stem in files::stems(DIST, suffix)? {
            if ON_DEMAND.contains(&stem.as_str()) {
                continue;
            }
            let content = fs::read(format!("{DIST}/{stem}{suffix}"))?;
            let gzipped = gzipped_size(&content)?;
            print_row(&(stem + suffix), content.len(), gzipped);
            all_raw += content.len();
            all_gzipped += gzipped;
        }
    }
    print_row("total", all_raw, all_gzipped);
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
