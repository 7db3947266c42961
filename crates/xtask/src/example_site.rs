//! Builds the example docs site as its author would: MkDocs, then a copy of `dist/`.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::site::DIST;
use crate::{files, tools};

const SOURCE: &str = "docs/example-site";

/// Into `site/` beside its sources, which is where MkDocs puts it.
pub(crate) fn build() -> Result<()> {
    let requirements = format!("{SOURCE}/requirements.txt");
    let mut python = tools::python_with(&requirements, ".tools/mkdocs")?;
    python.args(["-m", "mkdocs", "build", "--strict", "--config-file"]);
    tools::run(python.arg(format!("{SOURCE}/mkdocs.yml")))?;

    let copy = Path::new(SOURCE).join("site/xdslab");
    fs::create_dir_all(&copy)?;
    let built = files::list(DIST)?;
    built
        .iter()
        .try_for_each(|path| files::copy_into(path, &copy))
}
