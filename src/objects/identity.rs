//! What a whole pattern is, and how to say so.

use super::orbit::Velocity;
use core::fmt;

/// What a pattern is or becomes. All but the last three are proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// No cell is left.
    Empty,
    /// Nothing changes.
    StillLife,
    /// It repeats in place.
    Oscillator,
    /// It repeats, moved.
    Spaceship,
    /// It has settled into objects of different velocities.
    Mixed,
    /// It was seen to grow steadily, from a mechanism that repeats in place.
    Gun,
    /// The same, from a mechanism that moves. So a rake is one too.
    Puffer,
    /// The limit came first.
    Unknown,
}

impl Kind {
    /// In lower case, as in `still life`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Mixed => "mixed",
            Self::Gun => "gun",
            Self::Puffer => "puffer",
            Self::Unknown => "unknown",
        }
    }
}

/// What [`crate::Grid::identify`] found. It displays as a person would say it.
#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    /// If it is [`Kind::Unknown`], the other fields are 0 or None.
    pub kind: Kind,
    /// The first generation, since the last edit, from which it is so.
    pub start: u64,
    /// The true period. For a gun or a puffer, it is that of the mechanism.
    pub period: u64,
    /// The rows and columns moved in a period. None if its objects move differently.
    pub motion: Option<(i64, i64)>,
    /// The least and the greatest, from `start` on. None if it grows.
    pub population: Option<(u64, u64)>,
    /// The mean number of cells that change in a generation. None if it grows.
    pub heat: Option<f64>,
    /// Its code in Catagolue, if it is one object and not too large.
    pub apgcode: Option<String>,
    /// What people call it, such as `beehive`.
    pub name: Option<&'static str>,
}

impl Identity {
    pub(super) const UNKNOWN: Self = Self {
        kind: Kind::Unknown,
        start: 0,
        period: 0,
        motion: None,
        population: None,
        heat: None,
        apgcode: None,
        name: None,
    };
}

impl fmt::Display for Identity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(motion) = self.motion.filter(|&motion| motion != (0, 0)) {
            let Velocity { motion: (rows, columns), generations } =
                Velocity::new(motion, self.period);
            let (far, near) = (rows.abs().max(columns.abs()), rows.abs().min(columns.abs()));
            let direction = if near == 0 {
                "orthogonal"
            } else if near == far {
                "diagonal"
            } else {
                "oblique"
            };
            match far {
                1 => write!(out, "c"),
                _ if near == 0 || near == far => write!(out, "{far}c"),
                _ => write!(out, "({far},{near})c"),
            }?;
            if generations > 1 {
                write!(out, "/{generations}")?;
            }
            write!(out, " {direction} ")?;
        }
        match self.kind {
            Kind::Empty | Kind::StillLife | Kind::Unknown => write!(out, "{}", self.kind.name()),
            Kind::Mixed => write!(out, "mixed objects of period {}", self.period),
            kind => write!(out, "{} of period {}", kind.name(), self.period),
        }?;
        if let Some(name) = self.name {
            write!(out, " ({name})")?;
        }
        if self.start > 0 {
            write!(out, " from generation {}", self.start)?;
        }
        Ok(())
    }
}
