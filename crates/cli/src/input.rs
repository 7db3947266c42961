//! Files, folders and standard input, as scenarios.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use xdslab::{File, Scenario};

use crate::Failure;

/// Reading stops here, so that an endless stream is an error and not a hang.
const MAX_MEBIBYTES: u64 = 128;

#[derive(clap::Args)]
pub struct Manifests {
    /// A file, a folder with its subfolders, or - for standard input (may be repeated)
    #[arg(short, long = "filename", value_name = "PATH", required = true)]
    files: Vec<PathBuf>,
    /// Take the input as the whole cluster, and make up no Service or pod
    #[arg(long)]
    no_assume: bool,
}

impl Manifests {
    pub fn scenario(&self) -> Result<Scenario, Failure> {
        let mut scenario = Scenario::default();
        for path in &self.files {
            scenario.files.extend(files_at(path)?);
        }
        scenario.assume = !self.no_assume;
        Ok(scenario)
    }
}

/// Reads a scenario, and the files that it names by their paths from its own folder.
pub fn scenario_at(path: &Path) -> Result<Scenario, Failure> {
    let File { name, text, .. } = file_at(path)?;
    let mut scenario = Scenario::read(&text).map_err(|error| Failure::Scenario(name, error))?;
    read_paths(&mut scenario.files, path)?;
    Ok(scenario)
}

/// Replaces each path by what it names, from the folder of the scenario that lists it.
pub fn read_paths(files: &mut Vec<File>, scenario: &Path) -> Result<(), Failure> {
    let folder = scenario.parent().unwrap_or(Path::new(""));
    for file in std::mem::take(files) {
        match file.unread {
            true => files.extend(files_at(&folder.join(file.name))?),
            false => files.push(file),
        }
    }
    Ok(())
}

pub fn files_at(path: &Path) -> Result<Vec<File>, Failure> {
    if !path.is_dir() {
        return Ok(vec![file_at(path)?]);
    }
    let name = path.display().to_string();
    match manifests_under(path) {
        Err(cause) => Err(Failure::Unreadable(name, cause)),
        Ok(paths) if paths.is_empty() => Err(Failure::EmptyFolder(name)),
        Ok(paths) => paths.iter().map(|path| file_at(path)).collect(),
    }
}

/// In the order of their paths. Hidden entries and links to folders, which may loop, are passed over.
fn manifests_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        let extension = path.extension().and_then(|extension| extension.to_str());
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if entry.file_type()?.is_dir() {
            paths.extend(manifests_under(&path)?);
        } else if matches!(extension, Some("yaml" | "yml" | "json")) {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

fn file_at(path: &Path) -> Result<File, Failure> {
    let (name, bytes) = match path == Path::new("-") {
        true => ("stdin".to_owned(), read_all(io::stdin(), 0)),
        false => (
            path.display().to_string(),
            fs::File::open(path).and_then(|file| read_all(&file, file.metadata()?.len())),
        ),
    };
    let bytes = bytes.map_err(|cause| Failure::Unreadable(name.clone(), cause))?;
    match xdslab::decode(&bytes) {
        Ok(text) => Ok(File::new(name, text)),
        Err(cause) => Err(Failure::NotText(name, cause)),
    }
}

fn read_all(source: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let limit = MAX_MEBIBYTES << 20;
    let mut bytes = Vec::with_capacity(expected.min(limit) as usize);
    match source.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit {
        true => Ok(bytes),
        false => Err(io::Error::other(format!("it is over {MAX_MEBIBYTES} MiB"))),
    }
}
