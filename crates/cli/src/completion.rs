//! `xdslab completion`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Command, Failure, Printer};

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: &Args, out: &mut Printer) -> Result<bool, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Command::command(), "xdslab", &mut script);
    out.document(&String::from_utf8_lossy(&script));
    Ok(true)
}
