//! The recorded cases on disk, and the command run on them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub struct Folder(PathBuf);

pub struct Case {
    pub name: String,
    pub path: PathBuf,
    /// Its `case.json`.
    pub spec: Value,
}

impl Folder {
    pub fn unpack(name: &str) -> Folder {
        Folder::unpack_under("conformance", name)
    }

    /// Tests run side by side, so each that reads the same archive has a `root` of its own.
    pub fn unpack_under(root: &str, name: &str) -> Folder {
        let here = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance");
        let packed = fs::read(here.join(format!("{name}.tar.xz"))).unwrap();
        let mut archive = Vec::new();
        lzma_rs::xz_decompress(&mut packed.as_slice(), &mut archive).unwrap();
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(root);
        let folder = root.join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder).unwrap();
        }
        tar::Archive::new(archive.as_slice()).unpack(root).unwrap();
        Folder(folder)
    }

    /// `glob` is a name, or the start of names and a `*`.
    pub fn cases(&self, glob: &str) -> Vec<Case> {
        let is_wanted = |name: &String| match glob.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == glob,
        };
        let entries = fs::read_dir(&self.0).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.filter(is_wanted).collect();
        names.sort();
        let case = |name: String| {
            let path = self.0.join(&name);
            let spec = read_json(&path.join("case.json"))?;
            Some(Case { name, path, spec })
        };
        names.into_iter().filter_map(case).collect()
    }
}

pub fn read_json(path: &Path) -> Option<Value> {
    Some(serde_json::from_slice(&fs::read(path).ok()?).unwrap())
}

/// The items of a list, or none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The entries of an object, or none.
pub fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

impl Case {
    pub fn is_whole_mesh(&self) -> bool {
        self.path.join("mesh.yaml").exists()
    }

    /// The input, in reading order.
    pub fn files(&self) -> Vec<PathBuf> {
        let worlds = match &self.spec["world"] {
            one @ Value::String(_) => std::slice::from_ref(one),
            several => items(several),
        };
        let worlds = worlds.iter().filter_map(Value::as_str);
        let worlds = worlds.map(|name| format!("../worlds/{name}.yaml"));
        let own = ["mesh.yaml", "envoy.yaml", "paste.txt"].map(String::from);
        let paths = worlds.chain(own).map(|name| self.path.join(name));
        paths.filter(|path| path.exists()).collect()
    }

    /// What the command prints for these arguments and the case's files.
    pub fn run(&self, args: &[&str]) -> String {
        let mut command = xdslab(args);
        for file in self.files() {
            command.arg("-f").arg(file);
        }
        stdout(command.args(self.is_whole_mesh().then_some("--no-assume")))
    }
}

pub fn xdslab(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xdslab"));
    command.args(args);
    command
}

pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    let has_run = matches!(output.status.code(), Some(0 | 1));
    assert!(has_run, "{command:?}: {complaint}");
    String::from_utf8(output.stdout).unwrap()
}
