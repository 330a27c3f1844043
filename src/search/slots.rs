//! Where the soups of a batch lie on their plane. A soup's *slot* is its place in the batch.

use crate::engine::sparse::Field;
use crate::error::Result;
use crate::sys::memory::push;

/// The most soups in a batch.
pub const BATCH: usize = 32;
/// The columns from one soup to the next: whole blocks, whole tiles, and more than light can cross.
pub const SPACING: i64 = 3 << 20;

/// The slot of the soup that a `column` belongs to.
pub fn slot_of(column: i64) -> usize {
    ((column + SPACING / 2) / SPACING) as usize
}

/// The indices of each soup's tiles.
#[derive(Default)]
pub struct TileLists {
    lists: [Vec<u32>; BATCH],
    listed: usize,
}

impl TileLists {
    pub fn clear(&mut self) {
        self.lists.iter_mut().for_each(Vec::clear);
        self.listed = 0;
    }

    /// Those of the soup in a `slot`. The `field` must not have been cleared since this was.
    pub fn of(&mut self, field: &Field, slot: usize) -> Result<&[u32]> {
        for index in field.indices().skip(self.listed) {
            push(&mut self.lists[slot_of(field.tiles[index as usize].corner.1)], index)?;
            self.listed += 1;
        }
        Ok(&self.lists[slot])
    }
}
