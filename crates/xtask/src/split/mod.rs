//! Splits the wasm into what a first visit runs and the rest, which is fetched on demand.
//!
//! In the first part, a stretch of code that is left out traps. A lab that traps starts again on the
//! whole module, but the app cannot, so it keeps all that it can reach. `web/js/parts.ts` joins them.

mod data;
mod module;
mod reach;
mod references;
mod stretches;

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use wasm_encoder::{CustomSection, Encode, InstructionSink, MemArg};

use self::module::Module;
use self::references::References;
use crate::site::Profile;
use crate::tools::{self, run};

/// For widgets and the headless API, whose first query is hardly ever the rehearsed one.
pub(crate) const WHOLE: &str = "xdslab_bg.wasm";
const FIRST: &str = "xdslab_first.wasm";
pub(crate) const REST: &str = "xdslab_rest.wasm";

const REHEARSAL: &str = "web/rehearse.mjs";
const UNREACHABLE: u8 = 0x00;
/// Leaving out fewer bytes saves nothing.
const SHORTEST_CUT: usize = 12;
/// Where each stretch notes that it ran: the far end of the 1 MB stack, which a rehearsal never uses.
const NOTES: Range<usize> = 1024..600_000;

/// For each function, ranges of its body.
type Stretches = Vec<Vec<Range<usize>>>;

/// `linked` has the linker's relocations, and `bindings` is the folder of wasm-bindgen's output.
pub(crate) fn write(profile: Profile, linked: &Path, bindings: &Path, folder: &Path) -> Result<()> {
    let bytes = fs::read(bindings.join(WHOLE))?;
    let module = Module::read(&bytes)?;
    let mut rest = Vec::new();
    let first = match profile {
        Profile::Dev => module.with_bodies(|_, function| cut(function.body, &[], &mut rest)),
        Profile::Release => {
            let linked = fs::read(linked)?;
            let references = References::read(&linked)?;
            let idle = idle_stretches(&module, &references, bindings)?;
            let mut first = module.with_bodies(|place, it| cut(it.body, &idle[place], &mut rest));
            data::blank(&mut first, &linked, &references, &mut rest)?;
            first
        }
    };
    rest.push(0);
    // As a module of its own, it gets the type and the compression that hosts give to wasm.
    let mut wrapped = wasm_encoder::Module::new();
    wrapped.section(&CustomSection {
        name: "".into(),
        data: rest.into(),
    });
    fs::write(
        folder.join(WHOLE),
        module.with_bodies(|_, it| it.body.to_vec()),
    )?;
    fs::write(folder.join(FIRST), first)?;
    fs::write(folder.join(REST), wrapped.finish())?;
    run(tools::node()?.arg(REHEARSAL).arg(folder.join(FIRST)))
}

/// Returns what stays. `rest` gets, for each cut, how far it lies past the last (from 1) and its
/// bytes, and then a 0.
fn cut(body: &[u8], idle: &[Range<usize>], rest: &mut Vec<u8>) -> Vec<u8> {
    let (mut kept, mut done) = (Vec::new(), 0);
    let is_whole = idle.first().is_some_and(|it| it.start == 0);
    for stretch in idle.iter().filter(|it| !it.is_empty()) {
        if stretch.start >= done && (stretch.len() >= SHORTEST_CUT || is_whole) {
            (stretch.start - done + 1).encode(rest);
            body[stretch.clone()].encode(rest);
            kept.extend(&body[done..stretch.start]);
            kept.push(UNREACHABLE);
            done = stretch.end;
        }
    }
    rest.push(0);
    [&kept, &body[done..]].concat()
}

/// Those that only a lab can reach, and that the rehearsal does not run.
fn idle_stretches(module: &Module, linked: &References, bindings: &Path) -> Result<Stretches> {
    let only_the_labs = reach::only_the_labs(linked);
    let mut all = Stretches::new();
    for function in &module.functions {
        all.push(match only_the_labs.contains(function.name) {
            true => stretches::of(function.body)?,
            false => Vec::new(),
        });
    }
    let mut next = NOTES.start;
    let noting = module.with_bodies(|place, function| {
        let (mut body, mut done) = (Vec::new(), 0);
        for stretch in &all[place] {
            body.extend(&function.body[done..stretch.start]);
            let at = MemArg {
                offset: 0,
                align: 0,
                memory_index: 0,
            };
            let mut note = InstructionSink::new(&mut body);
            note.i32_const(next as i32).i32_const(1).i32_store8(at);
            (done, next) = (stretch.start, next + 1);
        }
        [&body, &function.body[done..]].concat()
    });
    ensure!(next <= NOTES.end, "the wasm has too many branches to note");
    let (wasm, memory) = (bindings.join("noting.wasm"), bindings.join("noting.memory"));
    fs::write(&wasm, noting)?;
    run(tools::node()?.arg(REHEARSAL).args([&wasm, &memory]))?;
    let mut notes = fs::read(memory)?.into_iter().skip(NOTES.start);
    for stretches in &mut all {
        let code = stretches.first().cloned();
        stretches.retain(|_| notes.next() == Some(0));
        // A function that never runs needs no locals, and `unreachable` also spells "none".
        if let Some(code) = code.filter(|it| stretches.first() == Some(it)) {
            *stretches = vec![0..code.start, code];
        }
    }
    Ok(all)
}
