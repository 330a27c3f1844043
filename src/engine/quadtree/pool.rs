//! Interning: squares of one kind, and the hash table that finds them by their contents.
//!
//! A look-up waits for memory twice: for its bucket, and then for the square that the bucket lists.
//! So many are made together, in passes, each of which starts to fetch what the next will need.

use crate::cells::set_bits;
use crate::error::{Error, Result};
use crate::sys::hash::{Seed, mix};
use crate::sys::memory::{Usage, Zeroable, Zeroed};
use crate::sys::pace::Pace;
use crate::sys::simd::{baseline, prefetch};
use core::hint::select_unpredictable;
use fearless_simd::{SimdBase, SimdMask, u8x16};

/// The most look-ups that are in progress at once.
const AT_ONCE: usize = 256;
/// In word steps: about what it costs to empty a bucket, or to put a square in one.
const REHASH_COST: u64 = 16;
/// The squares that a bucket can list, and that the average one does when the pool is full.
const SLOTS: usize = 12;
const FULL_LOAD: usize = 8;

/// There is no room for another square until some is made.
#[derive(Debug)]
pub struct Full;

/// A node, or one layer of a leaf. `N` words tell it from others, and all zeroes is the empty one.
pub trait Item<const N: usize>: Zeroable {
    /// What is added to its number to make its id.
    const ID_BIT: u32;
    /// Whether a square has one for each layer.
    const IS_LAYER: bool;

    fn new(key: &[u32; N]) -> Self;
    fn key(&self) -> &[u32; N];
}

/// One cache line of the table. Once it is full, the next takes its place.
#[repr(C, align(64))]
struct Bucket {
    /// A byte of each square's hash. After those comes how many squares there are.
    tags: [u8; 16],
    numbers: [u32; SLOTS],
}

// SAFETY: integers, aligned to a cache line.
unsafe impl Zeroable for Bucket {}

impl Bucket {
    /// A bit for each slot that has the tag of `hash`. A free slot may, and then lists the empty
    /// square.
    #[inline(always)]
    fn matches(&self, hash: u64) -> u32 {
        let same = u8x16::load_array_ref(baseline(), &self.tags).simd_eq(hash as u8);
        same.to_bitmask() as u32 & ((1 << SLOTS) - 1)
    }

    /// False if it is full.
    #[inline(always)]
    fn add(&mut self, hash: u64, number: usize) -> bool {
        let slot = usize::from(self.tags[SLOTS]);
        if slot < SLOTS {
            (self.tags[slot], self.numbers[slot]) = (hash as u8, number as u32);
            self.tags[SLOTS] += 1;
        }
        slot < SLOTS
    }
}

pub struct Pool<T, const N: usize> {
    /// `width` for each square. The first square is the empty one, which is not in the table.
    pub items: Zeroed<T>,
    width: usize,
    pub used: usize,
    pub capacity: usize,
    table: Zeroed<Bucket>,
    /// While the table is being made anew: the buckets that have been emptied, and the next square to
    /// put in. Squares can be read meanwhile, but none interned.
    rehashing: Option<(usize, usize)>,
    seeds: [u64; 16],
    /// Those of the look-ups in progress.
    hashes: Zeroed<u64>,
}

impl<T: Item<N>, const N: usize> Pool<T, N> {
    /// A pool with no room yet.
    pub fn new(layers: usize) -> Result<Self> {
        let (Seed(seed), width) = (Seed::default(), if T::IS_LAYER { layers } else { 1 });
        Ok(Self {
            items: Zeroed::new(width, Usage::Growing)?,
            width,
            used: 1,
            capacity: 1,
            table: Zeroed::new(1, Usage::Growing)?,
            rehashing: None,
            seeds: core::array::from_fn(|index| mix(seed, index as u64)),
            hashes: Zeroed::new(AT_ONCE, Usage::Dense)?,
        })
    }

    /// The items of each square.
    #[inline(always)]
    pub fn width(&self) -> usize {
        if T::IS_LAYER { self.width } else { 1 }
    }

    /// The bytes for each square, with its share of the table.
    pub fn bytes_each(&self) -> usize {
        self.width() * size_of::<T>() + size_of::<Bucket>() / FULL_LOAD
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> &[T] {
        &self.items[(id & !T::ID_BIT) as usize * self.width()..][..self.width()]
    }

    /// Starts to fetch the first item of a square.
    #[inline(always)]
    pub fn prefetch(&self, id: u32) {
        let item = self.items.as_ptr().wrapping_add((id & !T::ID_BIT) as usize * self.width());
        for line in 0..size_of::<T>().div_ceil(64) {
            prefetch(item.wrapping_byte_add(64 * line));
        }
    }

    /// The id of the square with these `keys`, one for each item. It is added if it is new.
    #[inline]
    pub fn intern(&mut self, keys: &[[u32; N]]) -> Result<u32, Full> {
        if is_empty(keys) {
            Ok(0)
        } else {
            self.find_or_add(keys, Self::hash(&self.seeds, keys.iter()))
        }
    }

    /// [`Self::intern`] for many squares, whose keys follow each other. The `ids` must start as 0.
    #[inline(never)]
    pub fn intern_all(&mut self, keys: &[[u32; N]], ids: &mut [u32]) -> Result<(), Full> {
        let width = self.width();
        for (keys, ids) in keys.chunks(AT_ONCE * width).zip(ids.chunks_mut(AT_ONCE)) {
            let missed = self.find_most(keys, ids);
            for (word, &missed) in missed[..ids.len().div_ceil(64)].iter().enumerate() {
                for at in set_bits(missed).map(|bit| 64 * word + bit) {
                    ids[at] = self.find_or_add(&keys[at * width..][..width], self.hashes[at])?;
                }
            }
        }
        Ok(())
    }

    /// Finds the squares that are empty, or are the first in their buckets with their tags. That is
    /// nearly all that are not new, and takes no branch. Returns a bit for each of the others.
    #[inline(always)]
    fn find_most(&mut self, keys: &[[u32; N]], ids: &mut [u32]) -> [u64; AT_ONCE / 64] {
        let (width, count, mut all) = (self.width(), ids.len(), [0; _]);
        let (keys, hashes) = (&keys[..count * width], &mut self.hashes[..count]);
        let (table, seeds) = (&*self.table, &{ self.seeds });
        let wanted = &mut all[..count.div_ceil(64)];
        for (word, wanted) in wanted.iter_mut().enumerate() {
            let (first, mut bits) = (64 * word, 0);
            for (at, hash) in hashes[first..count.min(first + 64)].iter_mut().enumerate().rev() {
                let keys = &keys[(first + at) * width..][..width];
                (bits, *hash) =
                    (2 * bits + u64::from(!is_empty(keys)), Self::hash(seeds, keys.iter()));
                prefetch(table.as_ptr().wrapping_add(home(table, *hash)));
            }
            *wanted = bits;
        }
        let hashes = &self.hashes[..count];
        for (word, &wanted) in wanted.iter().enumerate() {
            for at in set_bits(wanted).map(|bit| 64 * word + bit) {
                let bucket = &table[home(table, hashes[at])];
                let slots = bucket.matches(hashes[at]);
                let first = bucket.numbers[(slots | 1 << (SLOTS - 1)).trailing_zeros() as usize];
                ids[at] = select_unpredictable(slots != 0, first, 0) | T::ID_BIT;
                self.prefetch(ids[at]);
            }
        }
        for (word, wanted) in wanted.iter_mut().enumerate() {
            let mut right = 0;
            for bit in set_bits(*wanted) {
                let at = 64 * word + bit;
                right |= u64::from(self.is(ids[at], &keys[at * width..][..width])) << bit;
            }
            *wanted ^= right;
        }
        all
    }

    #[inline(always)]
    fn find_or_add(&mut self, keys: &[[u32; N]], hash: u64) -> Result<u32, Full> {
        debug_assert!(self.rehashing.is_none());
        let mut place = home(&self.table, hash);
        loop {
            let bucket = &self.table[place];
            let mut slots = bucket.matches(hash);
            while slots != 0 {
                let id = bucket.numbers[slots.trailing_zeros() as usize] | T::ID_BIT;
                if self.is(id, keys) {
                    return Ok(id);
                }
                slots &= slots - 1;
            }
            if usize::from(bucket.tags[SLOTS]) < SLOTS {
                break;
            }
            place = self.after(place);
        }
        if self.used == self.capacity {
            return Err(Full);
        }
        let (number, width) = (self.used, self.width());
        self.table[place].add(hash, number);
        for (item, key) in self.items[number * width..][..width].iter_mut().zip(keys) {
            *item = T::new(key);
        }
        self.used += 1;
        Ok(number as u32 | T::ID_BIT)
    }

    #[inline(always)]
    fn is(&self, id: u32, keys: &[[u32; N]]) -> bool {
        let mut differences = 0;
        for (item, key) in self.get(id).iter().zip(keys) {
            for at in 0..N / 2 {
                differences |= pair(item.key(), at) ^ pair(key, at);
            }
        }
        differences == 0
    }

    #[inline(always)]
    fn hash<'a>(seeds: &[u64; 16], keys: impl Iterator<Item = &'a [u32; N]>) -> u64 {
        let mut hash = 0u64;
        for key in keys {
            let seeded = |at: usize| pair(key, at) ^ seeds[at];
            for at in 0..N / 4 {
                hash = hash.wrapping_add(mix(seeded(2 * at), seeded(2 * at + 1)));
            }
            // Without this, layers could change places.
            if T::IS_LAYER {
                hash = mix(hash, 0);
            }
        }
        hash
    }

    #[inline(always)]
    fn after(&self, place: usize) -> usize {
        if place + 1 < self.table.len() { place + 1 } else { 0 }
    }

    /// Starts to make the table anew, as it must be once the squares have been renumbered.
    pub fn invalidate(&mut self) {
        self.rehashing = Some((0, 1));
    }

    /// Goes on with that, which for a large pool takes long. False if the `pace` has it pause first.
    #[inline]
    pub fn rehash(&mut self, pace: &mut Pace) -> bool {
        while let Some((emptied, next)) = self.rehashing {
            self.rehash_some(emptied, next);
            pace.spend(AT_ONCE as u64 * REHASH_COST);
            if pace.is_due() {
                return false;
            }
        }
        true
    }

    #[inline(never)]
    fn rehash_some(&mut self, emptied: usize, next: usize) {
        if emptied < self.table.len() {
            let buckets = self.table[emptied..].iter_mut().take(AT_ONCE);
            buckets.for_each(|bucket| (bucket.tags, bucket.numbers) = ([0; _], [0; _]));
            self.rehashing = Some((emptied + AT_ONCE, next));
            return;
        }
        let numbers = next..self.used.min(next + AT_ONCE);
        self.rehashing = (numbers.end < self.used).then_some((emptied, numbers.end));
        for (search, number) in numbers.clone().enumerate() {
            let hash = Self::hash(&self.seeds, self.get(number as u32).iter().map(T::key));
            prefetch(self.table.as_ptr().wrapping_add(home(&self.table, hash)));
            self.hashes[search] = hash;
        }
        for (&hash, number) in self.hashes.iter().zip(numbers) {
            let mut place = home(&self.table, hash);
            while !self.table[place].add(hash, number) {
                place = self.after(place);
            }
        }
    }

    /// Changes the capacity, to no less than what is used.
    pub fn resize(&mut self, capacity: usize) -> Result {
        let capacity = capacity.clamp(self.used, i32::MAX as usize - 1);
        let length = capacity.checked_mul(self.width()).ok_or(Error::NoMemory)?;
        self.items.resize(length, self.used * self.width())?;
        self.capacity = self.capacity.min(capacity);
        self.table.resize(capacity.div_ceil(FULL_LOAD), 0)?;
        self.capacity = capacity;
        self.invalidate();
        Ok(())
    }
}

/// The first bucket to look in.
#[inline(always)]
fn home(table: &[Bucket], hash: u64) -> usize {
    (((hash >> 32) * table.len() as u64) >> 32) as usize
}

/// Two words of a key as one.
#[inline(always)]
pub fn pair<const N: usize>(key: &[u32; N], at: usize) -> u64 {
    u64::from(key[2 * at]) | u64::from(key[2 * at + 1]) << 32
}

#[inline(always)]
fn is_empty<const N: usize>(keys: &[[u32; N]]) -> bool {
    let mut any = 0;
    for key in keys {
        for at in 0..N / 2 {
            any |= pair(key, at);
        }
    }
    any == 0
}
