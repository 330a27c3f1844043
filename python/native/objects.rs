//! The fields of `liblife.Identity` and `liblife.Object`, in their order.

use crate::{Identity, Kind, PlacedObject, Region};

type Motion = Option<(i64, i64)>;
type Name = Option<&'static str>;

pub type IdentityFields = (
    &'static str,
    Option<u64>,
    Option<u64>,
    Motion,
    Option<(u64, u64)>,
    Option<f64>,
    Option<String>,
    Name,
    String,
);

pub type ObjectFields = (Option<String>, Name, Option<u64>, Motion, (i64, i64, i64, i64), u64);

pub fn identity_fields(found: Identity) -> IdentityFields {
    let description = found.to_string();
    let Identity { kind, start, period, motion, population, heat, apgcode, name } = found;
    let [start, period] = [start, period].map(|number| (kind != Kind::Unknown).then_some(number));
    (kind.name(), start, period, motion, population, heat, apgcode, name, description)
}

pub fn object_fields(object: PlacedObject) -> ObjectFields {
    let PlacedObject { apgcode, name, period, motion, bounds, population } = object;
    let Region { row, column, m, n } = bounds;
    (apgcode, name, period, period.map(|_| motion), (row, column, m, n), population)
}
