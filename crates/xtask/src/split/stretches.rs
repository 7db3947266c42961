//! The stretches of a function that one `unreachable` can stand in for.

use std::ops::Range;

use anyhow::Result;
use wasmparser::{BinaryReader, FunctionBody, Operator};

/// Each starts where control may or may not arrive, and goes to the end of its block. Wasm cannot
/// jump into a block, so none of a stretch runs unless its start does. In the order of their starts.
pub(super) fn of(body: &[u8]) -> Result<Vec<Range<usize>>> {
    let mut operators = FunctionBody::new(BinaryReader::new(body, 0)).get_operators_reader()?;
    let start = operators.original_position();
    let mut stretches = Vec::from_iter(std::iter::once(start..start));
    // For each open block, the stretches that end with it.
    let mut open = vec![vec![0]];
    while !operators.eof() {
        let (operator, at) = operators.read_with_offset()?;
        if matches!(operator, Operator::End | Operator::Else) {
            for ended in open.pop().unwrap_or_default() {
                stretches[ended].end = at;
            }
        }
        let branches = matches!(operator, Operator::If { .. } | Operator::Else);
        if branches || matches!(operator, Operator::Block { .. } | Operator::Loop { .. }) {
            open.push(Vec::new());
        }
        let may_leave = matches!(operator, Operator::BrIf { .. } | Operator::End);
        if let Some(block) = open.last_mut().filter(|_| branches || may_leave) {
            let next = operators.original_position();
            block.push(stretches.len());
            stretches.push(next..next);
        }
    }
    Ok(stretches)
}

#[cfg(test)]
mod tests {
    use wasm_encoder::{BlockType, InstructionSink};

    #[test]
    fn a_stretch_ends_with_its_block() {
        let mut body = vec![0];
        let mut code = InstructionSink::new(&mut body);
        code.block(BlockType::Empty).br_if(0).nop().end();
        code.if_(BlockType::Empty)
            .nop()
            .else_()
            .nop()
            .nop()
            .end()
            .nop()
            .end();
        let wanted = [1..15, 5..6, 7..15, 9..10, 11..13, 14..15];
        assert_eq!(super::of(&body).unwrap(), wanted);
    }
}
