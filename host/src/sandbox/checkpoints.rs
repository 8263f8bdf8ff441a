//! Makes long stretches of a guest's code interruptible.
//!
//! wasmtime looks at the clock where a function or a loop begins, but not where a call returns.
//! A guest that recurses deeply and does its work on the way back would run unchecked for as long
//! as it likes. So an empty loop is put wherever a path through a function has had none for a while.

use wasm_encoder::{BlockType, Encode, InstructionSink};
use wasmparser::{BinaryReader, CodeSectionReader, FunctionBody, Operator, Parser, Result};

/// Instructions between two checks. The stack holds some 16,000 frames, each with such a run at most.
pub const LONGEST_RUN: u32 = 512;
/// What a call counts as, since the host may be the one that is called.
const CALL: u32 = 16;

const HEADER_BYTES: usize = 8;
const MODULE_SECTION: u8 = 1;
const COMPONENT_SECTION: u8 = 4;
const CODE_SECTION: u8 = 10;

/// The component or module `wasm`, with checkpoints. It has not been validated, before or after.
pub fn insert(wasm: &[u8]) -> Result<Vec<u8>> {
    let mut reader = BinaryReader::new(wasm, 0);
    let mut rewritten = reader.read_bytes(HEADER_BYTES)?.to_vec();
    while !reader.eof() {
        let (id, mut section) = (reader.read_u8()?, reader.read_reader()?);
        let body = section.read_bytes(section.bytes_remaining())?;
        rewritten.push(id);
        match (Parser::is_core_wasm(wasm), id) {
            (false, MODULE_SECTION | COMPONENT_SECTION) => insert(body)?[..].encode(&mut rewritten),
            (true, CODE_SECTION) => in_code(body)?[..].encode(&mut rewritten),
            _ => body.encode(&mut rewritten),
        }
    }
    Ok(rewritten)
}

fn in_code(section: &[u8]) -> Result<Vec<u8>> {
    let (functions, mut rewritten) = (CodeSectionReader::new(BinaryReader::new(section, 0))?, Vec::new());
    functions.count().encode(&mut rewritten);
    for function in functions {
        in_function(function?.as_bytes())?[..].encode(&mut rewritten);
    }
    Ok(rewritten)
}

fn in_function(body: &[u8]) -> Result<Vec<u8>> {
    let mut operators = FunctionBody::new(BinaryReader::new(body, 0)).get_operators_reader()?;
    let (mut rewritten, mut copied, mut runs) = (Vec::new(), 0, Runs::default());
    while !operators.eof() {
        let (operator, at) = operators.read_with_offset()?;
        if runs.here >= LONGEST_RUN {
            rewritten.extend_from_slice(&body[copied..at]);
            InstructionSink::new(&mut rewritten).loop_(BlockType::Empty).end();
            (copied, runs.here) = (at, 0);
        }
        runs.follow(operator)?;
    }
    rewritten.extend_from_slice(&body[copied..]);
    Ok(rewritten)
}

/// The most instructions that any path has run since its last check. A branch may skip a checkpoint.
#[derive(Default)]
struct Runs {
    here: u32,
    /// For each open block, among the paths that jump to its end.
    at_ends: Vec<u32>,
}

impl Runs {
    fn follow(&mut self, operator: Operator) -> Result<()> {
        self.here += 1;
        match operator {
            Operator::Call { .. } | Operator::CallIndirect { .. } | Operator::CallRef { .. } => {
                self.here += CALL
            }
            Operator::Block { .. } => self.at_ends.push(0),
            Operator::If { .. } => self.at_ends.push(self.here),
            Operator::Loop { .. } => {
                self.at_ends.push(0);
                self.here = 0;
            }
            Operator::Else => {
                self.jump(0);
                self.here = self.at_ends.last().copied().unwrap_or_default();
            }
            Operator::End => self.here = self.here.max(self.at_ends.pop().unwrap_or_default()),
            Operator::Br { relative_depth }
            | Operator::BrIf { relative_depth }
            | Operator::BrOnNull { relative_depth }
            | Operator::BrOnNonNull { relative_depth }
            | Operator::BrOnCast { relative_depth, .. }
            | Operator::BrOnCastFail { relative_depth, .. } => self.jump(relative_depth),
            Operator::BrTable { targets } => {
                for depth in targets.targets().chain([Ok(targets.default())]) {
                    self.jump(depth?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn jump(&mut self, depth: u32) {
        if let Some(at_end) = self.at_ends.iter_mut().nth_back(depth as usize) {
            *at_end = self.here.max(*at_end);
        }
    }
}
