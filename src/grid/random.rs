//! Random soups.

use super::{Grid, Painter, Progress};
use crate::cells::low_bits;
use crate::error::{Error, Result, require};

/// The most cells of an open grid's frame that are filled.
const LARGEST_FRAME: u128 = 1 << 34;

impl Grid {
    /// Replaces every cell. Each in the board or frame is alive with the chance `density`.
    ///
    /// The same size, density and seed give the same cells on every machine and in every release.
    pub fn randomize(&mut self, density: f64, seed: u64) -> Result {
        self.randomize_watched(density, seed, &mut Progress::none())
    }

    pub(crate) fn randomize_watched(
        &mut self,
        density: f64,
        seed: u64,
        progress: &mut Progress,
    ) -> Result {
        require((0.0..=1.0).contains(&density), Error::BadDensity)?;
        let (frame, threshold) = (self.frame(), (density * 2f64.powi(64)) as u64);
        require(!self.is_open() || frame.area() <= LARGEST_FRAME, Error::PatternTooLarge)?;
        let (mut painter, mut random) = (Painter::new(self, frame.n)?, SplitMix(seed));
        self.edit(false, progress, |grid| {
            grid.kill_all()?;
            for row in frame.rows().take_while(|_| frame.n > 0) {
                for column in frame.columns().step_by(64) {
                    let all = low_bits((frame.n - column).min(64) as usize);
                    // Each cell draws a number, a bit at a time from the top, until it is known to be
                    // below the threshold or not. That takes about eight draws for 64 cells.
                    let (mut alive, mut undecided, mut rest) = (0, all, threshold);
                    while undecided != 0 && rest != 0 {
                        let (draw, limit) = (random.next(), (rest as i64 >> 63) as u64);
                        alive |= undecided & limit & !draw;
                        undecided &= !(draw ^ limit);
                        rest <<= 1;
                    }
                    painter.paint(
                        grid,
                        row,
                        column,
                        if density == 1.0 { all } else { alive },
                        1,
                    )?;
                }
                grid.spend(frame.n as u64)?;
            }
            painter.finish(grid)
        })
    }
}

/// Steele, Lea and Flood's SplitMix64. A seed must give the same soup in every release, which no
/// crate's default generator promises.
struct SplitMix(u64);

impl SplitMix {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}
