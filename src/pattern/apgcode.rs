//! Reading an apgcode, whose layers give a Generations rule's states.

use super::text::{bad, expected};
use super::{Parsed, Sink, Span};
use crate::objects::apgcode::{MOST_CODE_LAYERS, decode, layer_bits};
use crate::sys::memory::push;

/// Scans a `code` without its prefix, under a rule of so many `states`.
pub fn scan(code: &[u8], states: usize, sink: Sink) -> Parsed {
    let (mut cells, mut added) = (Vec::new(), Ok(()));
    for (layer, text) in code.split(|&byte| byte == b'_').enumerate() {
        if layer > 0 && (states == 2 || layer >= MOST_CODE_LAYERS) {
            return bad(
                text,
                format_args!("this apgcode needs its Generations rule: give that with it"),
            );
        }
        decode(text, &mut |row, column| match code.len() == text.len() {
            true => Span::report(row, column, 1, sink),
            false => added = added.and_then(|()| push(&mut cells, (row, column, 1 << layer))),
        })
        .or_else(|rest| expected("a digit or small letter of an apgcode", rest))?;
    }
    added?;
    cells.sort_unstable();
    for cell in cells.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let bits: usize = cell.iter().map(|layer| layer.2).sum();
        let mut all = (1..states).map(|state| state as u8);
        let Some(state) = all.find(|&state| layer_bits(state, states) == bits) else {
            return bad(
                code,
                format_args!("this apgcode has a state that a rule of {states} lacks"),
            );
        };
        Span::report_run(cell[0].0, cell[0].1, 1, state, sink);
    }
    Ok(())
}
