//! Alan Hensel's letters, which name the ways to arrange a count of live neighbours.
//! Arrangements that are rotations or reflections of each other have the same letter.
//! On a hexagonal grid the letters are Paul Callahan's `o`, `m` and `p`, for ortho, meta and para.

use super::{CENTRE, Neighbours};

/// One arrangement for each letter of 1 to 4 neighbours. Those of 7, 6 and 5 are the complements.
#[rustfmt::skip]
const EXAMPLES: [(u8, usize); 31] = [
    (b'c', 64), (b'e', 128),
    (b'a', 192), (b'c', 65), (b'e', 136), (b'i', 130), (b'k', 129), (b'n', 68),
    (b'a', 200), (b'c', 69), (b'e', 138), (b'i', 448), (b'j', 224), (b'k', 140), (b'n', 193),
    (b'q', 196), (b'r', 194), (b'y', 133),
    (b'a', 201), (b'c', 325), (b'e', 170), (b'i', 195), (b'j', 226), (b'k', 225), (b'n', 449),
    (b'q', 204), (b'r', 202), (b't', 450), (b'w', 228), (b'y', 197), (b'z', 198),
];

/// A set of letters, with `a` in bit 0.
pub type Letters = u32;

pub const fn letter(name: u8) -> Letters {
    1 << (name - b'a')
}

/// The letter of each arrangement. No neighbours, and all eight, have none.
static NAMES: [u8; 512] = {
    let (mut names, mut index) = ([0; 512], 0);
    while index < 8 * EXAMPLES.len() {
        let ((name, example), image) = (EXAMPLES[index / 8], index % 8);
        let (mut arrangement, mut bit) = (0, 0);
        while bit < 9 {
            let row = if image & 1 == 0 { bit / 3 } else { 2 - bit / 3 };
            let column = if image & 2 == 0 { bit % 3 } else { 2 - bit % 3 };
            let moved = if image & 4 == 0 { 3 * row + column } else { 3 * column + row };
            arrangement |= (example >> bit & 1) << moved;
            bit += 1;
        }
        names[arrangement] = name;
        if arrangement.count_ones() < 4 {
            names[arrangement ^ Neighbours::Moore as usize] = name;
        }
        index += 1;
    }
    names
};

/// The letter of a cell's surroundings, as a set of one, or of none.
pub fn letter_of(neighbours: Neighbours, surroundings: usize) -> Letters {
    let name = match neighbours {
        Neighbours::Moore => NAMES[surroundings & !CENTRE],
        Neighbours::Hexagonal => hexagonal_name(surroundings),
        Neighbours::VonNeumann => 0,
    };
    if name == 0 { 0 } else { letter(name) }
}

fn hexagonal_name(surroundings: usize) -> u8 {
    const CLOCKWISE: [usize; 6] = [256, 128, 8, 1, 2, 32];
    let is_alive = |side: usize| surroundings & CLOCKWISE[side % 6] != 0;
    let runs = (0..6).filter(|&side| is_alive(side) && !is_alive(side + 1)).count();
    match Neighbours::Hexagonal.count(surroundings) {
        ..2 | 5.. => 0,
        _ if runs == 1 => b'o',
        // The neighbours are spread evenly.
        _ if runs == 3 || (0..3).all(|side| is_alive(side) == is_alive(side + 3)) => b'p',
        _ => b'm',
    }
}

/// All the letters of a count.
pub fn letters_of_count(neighbours: Neighbours, count: u32) -> Letters {
    let arrangements = (0..512).filter(|&at| neighbours.count(at) == count);
    arrangements.fold(0, |all, at| all | letter_of(neighbours, at))
}
