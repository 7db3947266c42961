//! Finds the functions that the app can never call. The linker's relocations tell what each function
//! and each piece of data refers to, so calls through pointers and vtables are followed too.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Result, ensure};
use wasmparser::{ExternalKind, KnownCustom, Linking, Parser, Payload, RelocationType, SymbolInfo};

use super::module::Module;

/// How the exports start that only a lab or the headless API calls.
const LABS_EXPORTS: [&str; 3] = ["labsession_", "__wbg_labsession_", "headless_"];

/// Each function and piece of data is known by its bytes in the module.
#[derive(Default)]
struct References {
    /// By the symbol's number. Empty for what is neither.
    symbols: Vec<Range<usize>>,
    /// By the place of a reference, the number of its symbol.
    uses: BTreeMap<usize, usize>,
    /// The indexes of the functions that the app's side exports.
    roots: Vec<usize>,
}

/// By name.
pub(super) fn only_the_labs(linked: &[u8]) -> Result<BTreeSet<String>> {
    let module = Module::read(linked)?;
    let references = References::read(linked, &module)?;
    ensure!(
        !references.uses.is_empty(),
        "the wasm was linked without its relocations"
    );
    let mut due: Vec<_> = (references.roots.iter())
        .map(|index| body(&module, *index))
        .collect();
    let mut reached = BTreeSet::new();
    while let Some(part) = due.pop() {
        if reached.insert((part.start, part.end)) {
            let used = references.uses.range(part);
            due.extend(used.map(|(_, symbol)| references.symbols[*symbol].clone()));
        }
    }
    // Two functions may share a name.
    let (mut labs, mut apps) = (BTreeSet::new(), BTreeSet::from([String::new()]));
    for function in &module.functions {
        match reached.contains(&(function.range.start, function.range.end)) {
            true => apps.insert(function.name.to_owned()),
            false => labs.insert(function.name.to_owned()),
        };
    }
    Ok(&labs - &apps)
}

fn body(module: &Module, index: usize) -> Range<usize> {
    let place = index.checked_sub(module.imported);
    place.map_or(0..0, |place| module.functions[place].range.clone())
}

impl References {
    fn read(linked: &[u8], module: &Module) -> Result<References> {
        let mut found = References::default();
        let (mut sections, mut segments) = (Vec::new(), Vec::new());
        for payload in Parser::new(0).parse_all(linked) {
            let payload = payload?;
            sections.extend(payload.as_section().map(|(_, range)| range.start));
            match payload {
                Payload::ExportSection(exports) => {
                    for export in exports {
                        let export = export?;
                        let is_labs = LABS_EXPORTS.iter().any(|it| export.name.starts_with(it));
                        if export.kind == ExternalKind::Func && !is_labs {
                            found.roots.push(export.index as usize);
                        }
                    }
                }
                Payload::DataSection(data) => {
                    for segment in data {
                        let segment = segment?;
                        segments.push(segment.range.end - segment.data.len());
                    }
                }
                Payload::CustomSection(section) => match section.as_known() {
                    KnownCustom::Linking(linking) => {
                        found.take_symbols(linking, module, &segments)?
                    }
                    KnownCustom::Reloc(relocations) => {
                        let start = sections[relocations.section_index() as usize];
                        for entry in relocations.entries() {
                            let entry = entry?;
                            if entry.ty != RelocationType::TypeIndexLeb {
                                found
                                    .uses
                                    .insert(start + entry.offset as usize, entry.index as usize);
                            }
                        }
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        Ok(found)
    }

    /// `segments` are where those of the data start in the module.
    fn take_symbols(
        &mut self,
        linking: wasmparser::LinkingSectionReader,
        module: &Module,
        segments: &[usize],
    ) -> Result<()> {
        for subsection in linking {
            let Linking::SymbolTable(symbols) = subsection? else {
                continue;
            };
            for symbol in symbols {
                self.symbols.push(match symbol? {
                    SymbolInfo::Func { index, .. } => body(module, index as usize),
                    // Data that starts as zeros is in no segment, and refers to nothing.
                    SymbolInfo::Data {
                        symbol: Some(data), ..
                    } => {
                        let start = segments
                            .get(data.index as usize)
                            .map(|it| it + data.offset as usize);
                        start.map_or(0..0, |start| start..start + data.size as usize)
                    }
                    _ => 0..0,
                });
            }
        }
        Ok(())
    }
}
