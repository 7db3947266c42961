//! A wasm module as the bodies of its functions, and the sections around them.

use std::ops::Range;

use anyhow::{Result, bail};
use wasm_encoder::{CodeSection, RawSection, SectionId};
use wasmparser::{Data, DataKind, KnownCustom, Name, Operator, Parser, Payload, TypeRef};

pub(super) struct Module<'a> {
    /// Without the custom ones, which nothing that runs needs.
    sections: Vec<RawSection<'a>>,
    /// How many functions are imported. Their indexes come before those of `functions`.
    pub imported: usize,
    pub functions: Vec<Function<'a>>,
    pub segments: Vec<Segment>,
}

/// Data that memory starts with.
pub(super) struct Segment {
    pub address: usize,
    /// In the module.
    pub bytes: Range<usize>,
}

pub(super) struct Function<'a> {
    /// Empty if it has none.
    pub name: &'a str,
    pub body: &'a [u8],
    /// Of the body in the module.
    pub range: Range<usize>,
}

impl<'a> Module<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Module<'a>> {
        let mut module = Module {
            sections: Vec::new(),
            imported: 0,
            functions: Vec::new(),
            segments: Vec::new(),
        };
        for payload in Parser::new(0).parse_all(bytes) {
            let payload = payload?;
            if let Some((id @ 1.., range)) = payload.as_section() {
                module.sections.push(RawSection {
                    id,
                    data: &bytes[range],
                });
            }
            match payload {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        module.imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::CodeSectionEntry(body) => module.functions.push(Function {
                    name: "",
                    body: body.as_bytes(),
                    range: body.range(),
                }),
                Payload::DataSection(segments) => {
                    for segment in segments {
                        module.segments.push(Segment::read(&segment?)?);
                    }
                }
                Payload::CustomSection(section) => module.take_names(section.as_known())?,
                _ => {}
            }
        }
        Ok(module)
    }

    fn take_names(&mut self, section: KnownCustom<'a>) -> Result<()> {
        let KnownCustom::Name(subsections) = section else {
            return Ok(());
        };
        for subsection in subsections {
            let Name::Function(names) = subsection? else {
                continue;
            };
            for naming in names {
                let naming = naming?;
                if let Some(place) = (naming.index as usize).checked_sub(self.imported) {
                    self.functions[place].name = naming.name;
                }
            }
        }
        Ok(())
    }

    pub fn with_bodies(&self, mut body: impl FnMut(usize, &Function) -> Vec<u8>) -> Vec<u8> {
        let (mut module, mut code) = (wasm_encoder::Module::new(), CodeSection::new());
        for (place, function) in self.functions.iter().enumerate() {
            code.raw(&body(place, function));
        }
        for section in &self.sections {
            match section.id == SectionId::Code as u8 {
                true => module.section(&code),
                false => module.section(section),
            };
        }
        module.finish()
    }
}

impl Segment {
    fn read(data: &Data) -> Result<Segment> {
        let DataKind::Active { offset_expr, .. } = &data.kind else {
            bail!("the wasm has data without an address");
        };
        let Operator::I32Const { value } = offset_expr.get_operators_reader().read()? else {
            bail!("the wasm has data at an address that is no constant");
        };
        let bytes = data.range.end - data.data.len()..data.range.end;
        Ok(Segment {
            address: value as usize,
            bytes,
        })
    }
}
