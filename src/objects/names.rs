//! What people call the objects of Conway's Life that they meet most.

use crate::rule::is_spelled;
use core::ffi::CStr;

/// Each name with its apgcode. An object's usual name comes before any other.
const NAMES: &[(&CStr, &str)] = &[
    (c"block", "xs4_33"),
    (c"tub", "xs4_252"),
    (c"boat", "xs5_253"),
    (c"beehive", "xs6_696"),
    (c"ship", "xs6_356"),
    (c"barge", "xs6_25a4"),
    (c"snake", "xs6_bd"),
    (c"aircraft carrier", "xs6_39c"),
    (c"loaf", "xs7_2596"),
    (c"long boat", "xs7_25ac"),
    (c"eater 1", "xs7_178c"),
    (c"long snake", "xs7_3lo"),
    (c"pond", "xs8_6996"),
    (c"mango", "xs8_69ic"),
    (c"long barge", "xs8_25ak8"),
    (c"long ship", "xs8_35ac"),
    (c"shillelagh", "xs8_3pm"),
    (c"tub with tail", "xs8_178k8"),
    (c"canoe", "xs8_312ko"),
    (c"hook with tail", "xs8_32qk"),
    (c"hat", "xs9_4aar"),
    (c"integral sign", "xs9_31ego"),
    (c"very long boat", "xs9_25ako"),
    (c"trans-boat with tail", "xs9_178ko"),
    (c"cis-boat with tail", "xs9_178kc"),
    (c"boat-tie", "xs10_g8o652z01"),
    (c"loop", "xs10_69ar"),
    (c"boat tie ship", "xs11_g8o652z11"),
    (c"elevener", "xs11_g0s453z11"),
    (c"ship-tie", "xs12_g8o653z11"),
    (c"table on table", "xs12_raar"),
    (c"block on table", "xs10_32qr"),
    (c"half-bakery", "xs14_g88m952z121"),
    (c"paperclip", "xs14_69bqic"),
    (c"big S", "xs14_g88b96z123"),
    (c"moose antlers", "xs15_354cgc453"),
    (c"bipond", "xs16_g88m996z1221"),
    (c"scorpion", "xs16_69egmiczx1"),
    (c"dead spark coil", "xs18_rhe0ehr"),
    (c"blinker", "xp2_7"),
    (c"toad", "xp2_7e"),
    (c"beacon", "xp2_318c"),
    (c"clock", "xp2_2a54"),
    (c"bipole", "xp2_31ago"),
    (c"quadpole", "xp2_0g0k053z32"),
    (c"spark coil", "xp2_rhewehr"),
    (c"pulsar", "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"),
    (c"caterer", "xp3_4hh186z07"),
    (c"jam", "xp3_695qc8zx33"),
    (c"mold", "xp4_37bkic"),
    (c"mazing", "xp4_ssj3744zw3"),
    (c"octagon 2", "xp5_idiidiz01w1"),
    (c"unix", "xp6_ccb7w66z066"),
    (c"figure eight", "xp8_gk2gb3z11"),
    (c"blocker", "xp8_g3jgz1ut"),
    (c"Kok's galaxy", "xp8_4b23021eaz57840c4d2"),
    (c"tumbler", "xp14_j9d0d9j"),
    (c"pentadecathlon", "xp15_4r4z4r4"),
    (c"trans-queen bee shuttle", "xp30_w33z8kqrqk8zzzx33"),
    (c"cis-queen bee shuttle", "xp30_w33z8kqrqk8zzzw33"),
    (c"glider", "xq4_153"),
    (c"lightweight spaceship", "xq4_6frc"),
    (c"middleweight spaceship", "xq4_27dee6"),
    (c"heavyweight spaceship", "xq4_27deee6"),
    (c"loafer", "xq7_3nw17862z6952"),
    (c"copperhead", "xq10_o5995ozes88sezw33"),
    (c"eater", "xs7_178c"),
    (c"fishhook", "xs7_178c"),
    (c"carrier", "xs6_39c"),
    (c"LWSS", "xq4_6frc"),
    (c"MWSS", "xq4_27dee6"),
    (c"HWSS", "xq4_27deee6"),
];

/// The usual name of the object with this `apgcode`. A NUL follows it in memory, for C.
pub(super) fn name_of(apgcode: &str) -> Option<&'static str> {
    NAMES.iter().find(|(_, code)| *code == apgcode).and_then(|(name, _)| name.to_str().ok())
}

/// The apgcode of the object that `text` names, whatever its case, spaces and punctuation.
pub fn apgcode_of(text: &[u8]) -> Option<&'static [u8]> {
    let found = NAMES.iter().find(|(name, _)| is_spelled(name.to_bytes(), text));
    found.map(|(_, code)| code.as_bytes())
}

#[cfg(test)]
#[test]
fn each_name_is_that_of_a_canonical_code() {
    for &(name, code) in NAMES {
        let found = crate::Grid::parse(name.to_bytes()).unwrap().identify(1000).unwrap();
        assert_eq!((found.apgcode.as_deref(), found.name), (Some(code), name_of(code)), "{name:?}");
    }
}
