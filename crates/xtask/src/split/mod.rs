//! Splits the wasm into what a first visit runs and the rest, which is fetched on demand.
//!
//! In the first part, a function that is left out traps. A lab that traps starts again on the whole
//! module, but the app cannot, so it keeps all that it can reach. `web/js/parts.ts` joins the parts.

mod module;
mod reach;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use wasm_encoder::{CustomSection, Encode, InstructionSink, MemArg};

use self::module::Module;
use crate::tools::{self, run};

pub(crate) const FIRST: &str = "xdslab_bg.wasm";
pub(crate) const REST: &str = "xdslab_rest.wasm";

/// No locals, `unreachable`, `end`.
const STUB: [u8; 3] = [0x00, 0x00, 0x0b];
/// Where each function notes that it ran: the far end of the stack, which a rehearsal never reaches.
const NOTES: usize = 1024;

/// `linked` has the linker's relocations, and `bindings` is the folder of wasm-bindgen's output.
pub(crate) fn write(linked: &Path, bindings: &Path, folder: &Path) -> Result<()> {
    let bytes = fs::read(bindings.join(FIRST))?;
    let module = Module::read(&bytes)?;
    let only_the_labs: BTreeSet<_> = reach::only_the_labs(&fs::read(linked)?)?;
    let ran = rehearse(&module, bindings)?;
    let mut rest = Vec::new();
    let first = module.with_bodies(|place, function| {
        let is_left_out = ran[place] == 0 && only_the_labs.contains(function.name);
        if !is_left_out && function.body != STUB {
            return function.body.to_vec();
        }
        function.body.encode(&mut rest);
        STUB.to_vec()
    });
    ensure!(!rest.is_empty(), "no function could be left out of {FIRST}");
    // As a module of its own, it gets the type and the compression that hosts give to wasm.
    let mut wrapped = wasm_encoder::Module::new();
    wrapped.section(&CustomSection {
        name: "".into(),
        data: rest.into(),
    });
    fs::write(folder.join(FIRST), first)?;
    Ok(fs::write(folder.join(REST), wrapped.finish())?)
}

/// For each function, 1 if `web/rehearse.mjs` runs it.
fn rehearse(module: &Module, bindings: &Path) -> Result<Vec<u8>> {
    let noting = module.with_bodies(|place, function| {
        let (locals, code) = function.body.split_at(function.locals_length);
        let mut body = locals.to_vec();
        let at = MemArg {
            offset: 0,
            align: 0,
            memory_index: 0,
        };
        let mut note = InstructionSink::new(&mut body);
        note.i32_const((NOTES + place) as i32)
            .i32_const(1)
            .i32_store8(at);
        body.extend(code);
        body
    });
    let (wasm, memory) = (bindings.join("noting.wasm"), bindings.join("noting.memory"));
    fs::write(&wasm, noting)?;
    run(tools::node()?
        .arg("web/rehearse.mjs")
        .args([&wasm, &memory]))?;
    Ok(fs::read(memory)?[NOTES..][..module.functions.len()].to_vec())
}
