//! What each function and each piece of data refers to, as the linker's relocations tell.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Result, ensure};
use wasmparser::{
    ExternalKind, KnownCustom, Linking, LinkingSectionReader, Parser, Payload, RelocationType,
    SymbolInfo,
};

use super::module::Module;

pub(super) struct References<'a> {
    pub module: Module<'a>,
    pub symbols: Vec<Symbol>,
    /// By the place of a reference in the module, the number of its symbol.
    pub uses: BTreeMap<usize, usize>,
    /// Of functions: the name of each export, and its body.
    pub exports: Vec<(&'a str, Range<usize>)>,
}

#[derive(Default)]
pub(super) struct Symbol {
    /// In the module. Empty for an import, and for data that starts as zeros.
    pub bytes: Range<usize>,
    /// In memory. Empty for all but data.
    pub addresses: Range<usize>,
}

impl<'a> References<'a> {
    pub fn read(linked: &'a [u8]) -> Result<References<'a>> {
        let mut found = References {
            module: Module::read(linked)?,
            symbols: Vec::new(),
            uses: BTreeMap::new(),
            exports: Vec::new(),
        };
        let mut sections = Vec::new();
        for payload in Parser::new(0).parse_all(linked) {
            let payload = payload?;
            sections.extend(payload.as_section().map(|(_, range)| range.start));
            match payload {
                Payload::ExportSection(exports) => {
                    for export in exports {
                        let export = export?;
                        if export.kind == ExternalKind::Func {
                            found.exports.push((export.name, found.body(export.index)));
                        }
                    }
                }
                Payload::CustomSection(section) => found.take(section.as_known(), &sections)?,
                _ => {}
            }
        }
        ensure!(
            !found.uses.is_empty(),
            "the wasm was linked without its relocations"
        );
        Ok(found)
    }

    /// The numbers of all symbols that these bytes lead to, through those that `follows` accepts.
    pub fn reached(
        &self,
        mut due: Vec<Range<usize>>,
        follows: impl Fn(&Symbol) -> bool,
    ) -> BTreeSet<usize> {
        let mut reached = BTreeSet::new();
        while let Some(bytes) = due.pop() {
            for (_, &number) in self.uses.range(bytes) {
                if follows(&self.symbols[number]) && reached.insert(number) {
                    due.push(self.symbols[number].bytes.clone());
                }
            }
        }
        reached
    }

    fn body(&self, index: u32) -> Range<usize> {
        let place = (index as usize).checked_sub(self.module.imported);
        place.map_or(0..0, |place| self.module.functions[place].range.clone())
    }

    /// `sections` are where those so far start.
    fn take(&mut self, section: KnownCustom, sections: &[usize]) -> Result<()> {
        match section {
            KnownCustom::Linking(linking) => self.take_symbols(linking)?,
            KnownCustom::Reloc(relocations) => {
                let start = sections[relocations.section_index() as usize];
                for entry in relocations.entries() {
                    let entry = entry?;
                    if entry.ty != RelocationType::TypeIndexLeb {
                        self.uses
                            .insert(start + entry.offset as usize, entry.index as usize);
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn take_symbols(&mut self, linking: LinkingSectionReader) -> Result<()> {
        for subsection in linking {
            let Linking::SymbolTable(symbols) = subsection? else {
                continue;
            };
            for info in symbols {
                let mut symbol = Symbol::default();
                match info? {
                    SymbolInfo::Func { index, .. } => symbol.bytes = self.body(index),
                    SymbolInfo::Data {
                        symbol: Some(data), ..
                    } => {
                        if let Some(segment) = self.module.segments.get(data.index as usize) {
                            let (start, end) =
                                (data.offset as usize, (data.offset + data.size) as usize);
                            symbol.bytes = segment.bytes.start + start..segment.bytes.start + end;
                            symbol.addresses = segment.address + start..segment.address + end;
                        }
                    }
                    _ => {}
                }
                self.symbols.push(symbol);
            }
        }
        Ok(())
    }
}
