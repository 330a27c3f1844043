//! The text of a file that is being written or measured.

use core::fmt::{self, Write};

const LONGEST_LINE: usize = 70;

/// Counts every byte, and keeps those that fit.
pub struct Output<'a> {
    pub text: &'a mut [u8],
    pub length: usize,
    line_start: usize,
}

impl<'a> Output<'a> {
    pub fn at(text: &'a mut [u8], start: usize) -> Self {
        Self { text, length: start, line_start: start }
    }

    #[inline]
    pub fn push(&mut self, byte: u8) {
        if let Some(place) = self.text.get_mut(self.length) {
            *place = byte;
        }
        self.length += 1;
    }

    /// Writes `count` of a `tag` of one or two letters, on a new line if it would not fit this one.
    #[inline(always)]
    pub fn item(&mut self, count: i64, tag: &[u8]) {
        let digits = match count {
            ..=0 => return,
            1..10 => usize::from(count > 1),
            _ => count.ilog10() as usize + 1,
        };
        if self.length + digits + tag.len() - self.line_start > LONGEST_LINE {
            self.push(b'\n');
            self.line_start = self.length;
        }
        if count < 10 {
            // Whether a count is 1 cannot be predicted, so its digit is written and then taken back.
            self.push(b'0' + count as u8);
            self.length -= 1 - digits;
        } else {
            let _ = write!(self, "{count}");
        }
        if let [prefix, _] = *tag {
            self.push(prefix);
        }
        self.push(tag[tag.len() - 1]);
    }
}

impl Write for Output<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| self.push(byte));
        Ok(())
    }
}
