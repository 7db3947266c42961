//! Folder operations whose errors name their paths.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// What lies directly in `folder`, sorted.
pub(crate) fn list(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let folder = folder.as_ref();
    let entries = fs::read_dir(folder);
    let entries = entries.with_context(|| format!("cannot list {}", folder.display()))?;
    let paths = entries.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// The names in `folder` that end in `suffix`, without it.
pub(crate) fn stems(folder: &str, suffix: &str) -> Result<Vec<String>> {
    let stem = |path: &PathBuf| Some(path.file_name()?.to_str()?.strip_suffix(suffix)?.to_owned());
    Ok(list(folder)?.iter().filter_map(stem).collect())
}

/// Copies a file, or a folder with all that it holds, into `folder`.
pub(crate) fn copy_into(from: &Path, folder: &Path) -> Result<()> {
    let to = folder.join(from.file_name().unwrap_or_default());
    if from.is_dir() {
        fs::create_dir_all(&to)?;
        return list(from)?.iter().try_for_each(|path| copy_into(path, &to));
    }
    fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))?;
    Ok(())
}

pub(crate) fn make_empty(folder: &str) -> Result<()> {
    if Path::new(folder).exists() {
        fs::remove_dir_all(folder).with_context(|| format!("cannot empty {folder}"))?;
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot create {folder}"))
}
