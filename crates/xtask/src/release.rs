//! Names the folder of a release's files after their content, so that no cache can mix two releases.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use sha2::{Digest, Sha256};

use crate::files;
use crate::site::DIST;

/// The folder while it is being filled, as the files above it name it.
pub(crate) const UNNAMED: &str = "RELEASE";
const PREFIX: &str = "release-";
/// All that lies above the folder and points into it.
const ENTRANCES: [&str; 3] = ["index.html", "xdslab.js", "api.js"];

pub(crate) fn seal() -> Result<()> {
    let (dist, mut hash) = (Path::new(DIST), Sha256::new());
    digest(&dist.join(UNNAMED), "", &mut hash)?;
    let digits: String = hash.finalize()[..6]
        .iter()
        .map(|it| format!("{it:02x}"))
        .collect();
    let name = PREFIX.to_owned() + &digits;
    for entrance in ENTRANCES.map(|it| dist.join(it)) {
        let text = fs::read_to_string(&entrance)?;
        fs::write(
            entrance,
            text.replace(&format!("{UNNAMED}/"), &format!("{name}/")),
        )?;
    }
    Ok(fs::rename(dist.join(UNNAMED), dist.join(name))?)
}

/// `prefix` is the folder's path within the release.
fn digest(folder: &Path, prefix: &str, hash: &mut Sha256) -> Result<()> {
    for path in files::list(folder)? {
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().display());
        if path.is_dir() {
            digest(&path, &format!("{name}/"), hash)?;
        } else {
            hash.update(name);
            hash.update(Sha256::digest(fs::read(path)?));
        }
    }
    Ok(())
}

/// The folder of the release that was last built.
pub(crate) fn folder() -> Result<PathBuf> {
    let is_release = |it: &PathBuf| {
        it.file_name()
            .is_some_and(|it| it.to_string_lossy().starts_with(PREFIX))
    };
    let found = files::list(DIST)?.into_iter().find(is_release);
    found.ok_or_else(|| anyhow::anyhow!("{DIST}/ has no release: run `cargo xtask build`"))
}
