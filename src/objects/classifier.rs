//! Naming the objects of one pattern after another, so that what recurs is worked out only once.
//!
//! It takes the steps of a census, and keeps their results.

use super::catalogue::{self, UNNAMED};
use super::cells::LiveCell;
use super::guess::{Guess, Setting};
use super::orbit::{Orbits, Part};
use super::pieces::Torus;
use super::survey::{Survey, Verdict};
use super::symmetry::Symmetry;
use crate::error::Result;
use crate::rule::Rule;
use crate::sys::memory::{Map, extend, insert, push, text};
use crate::sys::pace::Spend;

/// It knows an apgcode by a number, which is its index in `apgcodes`.
pub struct Classifier {
    pub orbits: Orbits,
    pub apgcodes: Vec<String>,
    numbers: Map<String, u32>,
    /// The objects of each orbit, by its index. It is empty until they are first needed.
    objects: Vec<Vec<u32>>,
    symmetries: Vec<Symmetry>,
}

impl Classifier {
    pub fn new(rule: &Rule) -> Result<Self> {
        Ok(Self {
            orbits: Orbits::new(rule, 0),
            apgcodes: Vec::new(),
            numbers: Map::default(),
            objects: Vec::new(),
            symmetries: Symmetry::all_of(rule)?,
        })
    }

    /// About the memory that it has taken.
    pub fn bytes(&self) -> usize {
        usize::MAX - self.orbits.spare_memory
            + self.apgcodes.iter().map(|code| 2 * code.len() + 128).sum::<usize>()
    }

    /// Whether some `cells` on a plane, at a `generation`, are settled parts. Any that is not known yet
    /// is run for the `longest_period` at most.
    pub fn survey(
        &mut self,
        cells: &[LiveCell],
        generation: u64,
        longest_period: u64,
        spend: Spend,
    ) -> Result<Verdict> {
        let setting = Setting { generation, longest_period, torus: Torus(None) };
        let guess = Guess::new(&mut self.orbits, cells, setting, spend)?;
        Survey::check(&self.orbits, guess, (cells, generation), spend)
    }

    /// Visits the number of each object of a `survey`.
    pub fn for_objects(
        &mut self,
        survey: &Survey,
        spend: Spend,
        mut visit: impl FnMut(u32) -> Result,
    ) -> Result {
        for cluster in catalogue::clusters(&mut self.orbits, survey, spend)? {
            if self.objects.get(cluster.orbit).is_none_or(Vec::is_empty) {
                self.learn(cluster, spend)?;
            }
            self.objects[cluster.orbit].iter().try_for_each(|&number| visit(number))?;
        }
        Ok(())
    }

    fn learn(&mut self, cluster: Part, spend: Spend) -> Result {
        let (objects, mut numbers) =
            (catalogue::objects(&mut self.orbits, &[cluster], spend)?, Vec::new());
        let new_orbits = self.objects.len()..self.orbits.all.len();
        extend(&mut self.objects, new_orbits.map(|_| Vec::new()))?;
        for object in objects {
            let number = match self.objects[object.orbit][..] {
                [known] => known,
                _ => {
                    let label = catalogue::label(&self.orbits, object, &self.symmetries, spend)?;
                    self.number(label.as_ref().map_or(UNNAMED, |label| &label.apgcode))?
                }
            };
            push(&mut numbers, number)?;
        }
        self.objects[cluster.orbit] = numbers;
        Ok(())
    }

    /// The number of an `apgcode`, or of any other word.
    pub fn number(&mut self, apgcode: &str) -> Result<u32> {
        if !self.numbers.contains_key(apgcode) {
            push(&mut self.apgcodes, text(apgcode)?)?;
            insert(&mut self.numbers, text(apgcode)?, self.apgcodes.len() as u32 - 1)?;
        }
        Ok(self.numbers[apgcode])
    }
}
